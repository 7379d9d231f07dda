/** Places on the stage as settings hold them: numbers between commas. */

/**
 * @param {string} text
 * @param {number} [width] numbers to a place
 * @returns {number[][]}
 */
export const readPlaces = (text, width = 2) =>
  grouped(text ? text.split(",").map(Number) : [], width);

/**
 * @param {ArrayLike<number>} flat
 * @param {number} [width]
 */
export const grouped = (flat, width = 2) =>
  Array.from({ length: flat.length / width }, (_, place) =>
    Array.from({ length: width }, (_, part) => flat[place * width + part]),
  );

/**
 * Rounded to less than a pixel, which keeps links short.
 * @param {number[]} place
 * @param {import("../../charts/stage/plane.js").Plane} plane
 */
export function rounded(place, { x }) {
  const decimals = Math.ceil(-Math.log10(x.invert(1) - x.invert(0)));
  return place.map((value) => Number(value.toFixed(Math.min(Math.max(decimals, 0), 20))));
}
