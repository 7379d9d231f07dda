// Zooming and panning a stage, by pointer and by keyboard.
import { select, zoom, zoomIdentity, zoomTransform } from "d3";

const [ZOOM_STEP, PAN_STEP] = [1.6, 60];

/**
 * @param {HTMLElement} element
 * @param {[number, number]} extent the least and the greatest scale
 * @param {(event: any) => boolean} isWanted whether a pointer's event is for the map
 * @param {() => void} draw called at most once a frame
 */
export function createZoom(element, extent, isWanted, draw) {
  let waiting = 0;
  const behavior = /** @type {import("d3").ZoomBehavior<HTMLElement, unknown>} */ (zoom())
    .scaleExtent(extent)
    .filter(isWanted)
    .on("zoom", () => {
      cancelAnimationFrame(waiting);
      waiting = requestAnimationFrame(draw);
    });
  const frame = select(element).attr("tabindex", 0).attr("role", "group").call(behavior);
  frame.attr("aria-label", "Map. Plus and minus zoom, and the arrow keys pan.");
  const view = () => zoomTransform(element);
  /** @type {(x: number, y: number) => () => void} */
  const pan = (x, y) => () =>
    behavior.translateBy(frame, (x * PAN_STEP) / view().k, (y * PAN_STEP) / view().k);
  const zoomIn = () => behavior.scaleBy(frame, ZOOM_STEP);
  const zoomOut = () => behavior.scaleBy(frame, 1 / ZOOM_STEP);
  const reset = () => behavior.transform(frame, zoomIdentity);
  /** @type {Record<string, () => void>} */
  const keys = {
    "+": zoomIn,
    "-": zoomOut,
    0: reset,
    ArrowLeft: pan(1, 0),
    ArrowRight: pan(-1, 0),
    ArrowUp: pan(0, 1),
    ArrowDown: pan(0, -1),
  };
  frame.on("keydown", (event) => {
    if (event.target !== element || event.ctrlKey || event.metaKey || !keys[event.key]) return;
    event.preventDefault();
    keys[event.key]();
  });
  return { behavior, view, zoomIn, zoomOut, reset };
}
