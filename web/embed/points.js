// An author's own points, as text or as an array. What is not plainly pairs is refused.
import { EngineError } from "../engine/errors.js";

const MOST_POINTS = 5000;
const REMEDY = `Give two numbers, x and y, for each of at most ${MOST_POINTS} points.`;

/** @param {string} problem */
const refusal = (problem) => new EngineError("input", `${problem} ${REMEDY}`);

/**
 * The groups in which `text` has its numbers, be they points or one long list.
 * @param {string} text
 */
function rowsOf(text) {
  const lines = text.split(/[;\n[\]()]/).map((line) => line.trim());
  return lines
    .filter((line) => !/^,?$/.test(line))
    .flatMap((line) => {
      if (!line.includes(",")) return [line.split(/\s+/)];
      // In "1,2, 3,4" the commas before spaces part the points. In "1, 2" they part the numbers.
      const spaced = /\S,\S/.test(line)
        ? line.replace(/,\s+/g, " ")
        : line.replace(/\s*,\s*/g, ",");
      const rows = spaced.split(/\s+/).map((row) => row.split(","));
      const last = rows[rows.length - 1];
      if (last.length % 2 && !last.at(-1)) last.pop(); // a comma after the last pair
      return rows;
    });
}

/** @param {unknown} value */
const isNumber = (value) =>
  ["number", "bigint", "string"].includes(typeof value) &&
  `${value}`.trim() !== "" &&
  Number.isFinite(Number(value));

/**
 * @param {any} value
 * @returns {value is Iterable<unknown>}
 */
const isList = (value) => typeof value === "object" && Boolean(value?.[Symbol.iterator]);

/**
 * @param {unknown} points x, y, x, y and so on, or pairs
 * @returns {number[]} flat
 */
export function readPoints(points) {
  const isText = typeof points === "string";
  if (!isText && !isList(points)) throw refusal("points is not a list.");
  const rows = isText
    ? rowsOf(points)
    : Array.from(points, (item) => (isList(item) ? [...item] : [item]));
  const values = rows.flat();
  const bad = values.findIndex((value) => !isNumber(value));
  if (bad >= 0) {
    const value = values[bad];
    const isBlank = `${value ?? ""}`.trim() === "";
    const what =
      value instanceof Object ? "an object" : isBlank ? "blank" : `"${`${value}`.slice(0, 20)}"`;
    throw refusal(`Value ${bad + 1} of points is ${what}.`);
  }
  const isFlat = isText
    ? (rows.length === 1 && !/[[(]\s*[[(]/.test(points)) || rows.every((row) => row.length === 1)
    : !Array.from(points).some(isList);
  const odd = isFlat ? -1 : rows.findIndex((row) => row.length !== 2);
  if (odd >= 0) throw refusal(`Point ${odd + 1} of points is "${rows[odd].join().slice(0, 40)}".`);
  if (values.length % 2 || values.length > 2 * MOST_POINTS)
    throw refusal(`points has ${values.length} values.`);
  return values.map(Number);
}
