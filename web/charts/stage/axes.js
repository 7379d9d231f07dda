/** The stage's axes, marked in the plane's own units or at places that the scene names. */
import { axisBottom, axisLeft } from "d3";
import { formatTick } from "../numbers.js";

/** @typedef {{at: number, text: string}} Tick */

/** @typedef {{origin: number, step: number}} Units of the data, at 0 and for each 1 in the plane */

/** @type {(value: number, units?: Units) => number} */
export const inUnits = (value, units) => (units ? units.origin + units.step * value : value);

const LETTER_WIDTH = 6.5;
const MOST_LETTERS = 12;

/** @param {Tick} tick */
const shortText = ({ text }) =>
  text.length > MOST_LETTERS ? `${text.slice(0, MOST_LETTERS - 1)}…` : text;

/** @param {Tick[]} ticks */
const widest = (ticks) =>
  LETTER_WIDTH * Math.max(0, ...ticks.map((tick) => shortText(tick).length));

/**
 * The pixels that the axes need at the left and at the bottom.
 * @param {import("./stage.js").Scene} scene
 */
export const marginsOf = ({ axes = true, xLabel, yLabel, yTicks = [], units }) =>
  axes
    ? [Math.max(units ? 44 : 32, widest(yTicks) + 8) + (yLabel ? 24 : 0), xLabel ? 42 : 22]
    : [0, 0];

/**
 * @param {typeof axisBottom} side
 * @param {import("./plane.js").Scale} scale
 * @param {number} spacing in pixels, of the ticks that d3 chooses
 * @param {Tick[]} ticks in place of those
 * @param {number} room the pixels that the text of one takes
 */
function axisOf(side, scale, spacing, ticks, room) {
  const [[low, high], [from, to]] = [scale.domain(), scale.range()];
  const axis = side(scale).tickSize(4).tickSizeOuter(0);
  if (!ticks.length) {
    axis.ticks(Math.abs(to - from) / spacing);
    return Math.max(-low, high) >= 1e4 ? axis.tickFormat(formatTick) : axis;
  }
  /** @type {Tick[]} */
  const shown = [];
  for (const tick of ticks) {
    const isApart = shown.every(({ at }) => Math.abs(scale(at) - scale(tick.at)) >= room);
    if (isApart && tick.at >= low && tick.at <= high) shown.push(tick);
  }
  return axis.tickValues(shown.map(({ at }) => at)).tickFormat((_, i) => shortText(shown[i]));
}

/**
 * @param {import("./centers.js").Layer} layer
 * @param {import("./stage.js").Scene} scene
 * @param {import("./plane.js").Plane} plane
 */
export function drawAxes(layer, { xLabel, yLabel, xTicks = [], yTicks = [], units = [] }, plane) {
  const [left, top, right, bottom] = plane.box;
  const [x, y] = [plane.x, plane.y].map((scale, axis) =>
    scale.copy().domain(scale.domain().map((end) => inUnits(end, units[axis]))),
  );
  const along = axisOf(axisBottom, x, 110, xTicks, widest(xTicks) + 8);
  const up = axisOf(axisLeft, y, 90, yTicks, 16);
  layer.append("g").attr("transform", `translate(0,${bottom})`).call(along);
  layer.append("g").attr("transform", `translate(${left},0)`).call(up);
  const title = (/** @type {string | undefined} */ text, /** @type {string} */ place) =>
    text && layer.append("text").attr("class", "chart-title").attr("transform", place).text(text);
  title(xLabel, `translate(${(left + right) / 2},${bottom + 36})`);
  title(yLabel, `translate(12,${(top + bottom) / 2}) rotate(-90)`);
}
