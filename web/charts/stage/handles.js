/** Lets a marker on the stage be moved by pointer or by arrow keys. */
import { during } from "../../state/gestures.js";

/** @type {Record<string, [number, number] | undefined>} */
export const ARROWS = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

/** A press that slips by fewer pixels than this is no drag. */
const SLIP = { mouse: 4, other: 8 };

/** @type {WeakMap<Element, {from: number[], start: number[]}>} where a pointer and its marker began */
const presses = new WeakMap();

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
    .on("pointerdown.move", function (event, datum) {
      if (event.button) return;
      event.stopPropagation();
      this.setPointerCapture(event.pointerId);
      presses.set(this, { from: [event.clientX, event.clientY], start: position(datum) });
    })
    .on("pointermove.move pointerup.move pointercancel.move", function (event, datum) {
      const press = presses.get(this);
      if (!press) return;
      const isDone = event.type !== "pointermove";
      if (isDone) presses.delete(this);
      const shift = [event.clientX - press.from[0], event.clientY - press.from[1]];
      const slip = event.pointerType === "mouse" ? SLIP.mouse : SLIP.other;
      const isDrag = this.classList.contains("is-dragged") || Math.hypot(...shift) >= slip;
      this.classList.toggle("is-dragged", isDrag && !isDone);
      if (!isDrag || event.type === "pointercancel") return;
      const moved = press.start.map((value, axis) => value + shift[axis]);
      during(press, () => move(datum, moved, isDone));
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
