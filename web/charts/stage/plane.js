/** Scales that give both axes the same unit, without which nearest would not look nearest. */
import { scaleLinear } from "d3";

/**
 * @typedef {[number, number, number, number]} Box least x, least y, greatest x, greatest y
 * @typedef {import("d3").ScaleLinear<number, number>} Scale
 * @typedef {{x: Scale, y: Scale, box: Box}} Plane `box` is in pixels
 */

/**
 * @param {ArrayLike<number>[]} lists each flat x, y
 * @returns {Box}
 */
export function boundsOf(...lists) {
  /** @type {Box} */
  const bounds = [Infinity, Infinity, -Infinity, -Infinity];
  for (const list of lists) {
    for (let i = 0; i < list.length; i++) {
      const axis = i & 1;
      if (list[i] < bounds[axis]) bounds[axis] = list[i];
      if (list[i] > bounds[axis + 2]) bounds[axis + 2] = list[i];
    }
  }
  return bounds[0] <= bounds[2] ? bounds : [-1, -1, 1, 1];
}

/**
 * Centres `bounds` in `box`, at least `padding` pixels from its edges, with y upwards.
 * @param {Box} bounds
 * @param {Box} box
 * @param {number} padding
 * @returns {Plane}
 */
export function fitPlane([x0, y0, x1, y1], box, padding) {
  const [left, top, right, bottom] = box;
  const [width, height] = [right - left, bottom - top];
  const perPixel =
    Math.max(
      (x1 - x0) / Math.max(width - 2 * padding, 1),
      (y1 - y0) / Math.max(height - 2 * padding, 1),
    ) || Math.max(Math.abs(x0), Math.abs(y0), 1) / 1000;
  const around = (/** @type {number} */ middle, /** @type {number} */ pixels) => [
    middle - (perPixel * pixels) / 2,
    middle + (perPixel * pixels) / 2,
  ];
  return {
    x: scaleLinear(around((x0 + x1) / 2, width), [left, right]),
    y: scaleLinear(around((y0 + y1) / 2, height), [bottom, top]),
    box,
  };
}

/**
 * @param {ArrayLike<number>} flat x, y
 * @param {Plane} plane
 * @returns {[number, number][]}
 */
export function toPixels(flat, { x, y }) {
  return Array.from({ length: flat.length / 2 }, (_, i) => [x(flat[2 * i]), y(flat[2 * i + 1])]);
}

/** @type {(one: Box, other: Box) => boolean} */
export const overlap = (one, other) =>
  one[0] < other[2] && other[0] < one[2] && one[1] < other[3] && other[1] < one[3];
