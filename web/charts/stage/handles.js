/** Lets a marker on the stage be moved by pointer or by arrow keys. */
import { pointer } from "d3";

/** @type {Record<string, [number, number] | undefined>} */
export const ARROWS = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

/**
 * @template Datum
 * @param {import("d3").Selection<any, Datum, any, any>} markers
 * @param {object} how
 * @param {(datum: Datum) => string} how.name
 * @param {(datum: Datum) => [number, number]} how.position in pixels
 * @param {() => import("./plane.js").Box} how.box which a marker cannot leave
 * @param {(datum: Datum, position: [number, number], done: boolean) => void} how.onMove
 */
export function makeMovable(markers, { name, position, box, onMove }) {
  const move = (/** @type {Datum} */ datum, /** @type {number[]} */ [x, y], done = false) => {
    const [left, top, right, bottom] = box();
    const inside = (/** @type {number[]} */ ...values) => values.sort((a, b) => a - b)[1];
    onMove(datum, [inside(left + 8, x, right - 8), inside(top + 8, y, bottom - 8)], done);
  };
  markers
    .classed("is-movable", true)
    .attr("tabindex", 0)
    .attr("role", "application")
    .attr("aria-label", (datum) => `${name(datum)}. Arrow keys move it; with Shift, further.`)
    .on("pointerdown.move", function (event) {
      event.stopPropagation();
      this.setPointerCapture(event.pointerId);
    })
    .on("pointermove.move pointerup.move", function (event, datum) {
      if (!this.hasPointerCapture(event.pointerId)) return;
      const isDone = event.type === "pointerup";
      if (isDone && !this.classList.contains("is-dragged")) return;
      this.classList.toggle("is-dragged", !isDone);
      move(datum, pointer(event, this.ownerSVGElement), isDone);
    })
    // Browsers ignore `touch-action` on the parts of an SVG, and would scroll instead.
    .on("touchstart.move", (event) => event.preventDefault(), { passive: false })
    .on("keydown.move", (event, datum) => {
      const direction = ARROWS[event.key];
      if (!direction) return;
      event.preventDefault();
      const stride = event.shiftKey ? 48 : 12;
      const moved = position(datum).map((value, axis) => value + stride * direction[axis]);
      move(datum, moved, true);
    });
}
