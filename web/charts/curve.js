/** A line chart: the objective during a run, an elbow, a cost curve. */
import { axisBottom, axisLeft, create, extent, least, line, pointer, scaleLinear } from "d3";
import { formatNumber, formatTick } from "./numbers.js";
import { createNumbers } from "./numbers-table.js";

/**
 * @typedef {object} Series
 * @property {string} name
 * @property {ArrayLike<number>} x ascending
 * @property {ArrayLike<number | null>} y null or NaN where there is no value
 *
 * @typedef {object} Lines
 * @property {Series[]} series told apart by their dashes, since hue is kept for clusters
 * @property {number} [marked] the x of the marked point, or of the last one before it
 * @property {boolean} [dimsAhead] pales what lies beyond the mark
 * @property {string} [title] replaces the one given at first
 *
 * @typedef {[number, number]} Pair
 */

const DASHES = [null, "5 4", "1.5 3.5", "9 3 2 3"];
const MARGIN = { top: 10, right: 14, bottom: 36, left: 44 };

/**
 * @param {Series} series
 * @returns {Pair[]}
 */
const pairsOf = ({ x, y }) =>
  Array.from(x, (at, i) => /** @type {Pair} */ ([at, y[i] ?? NaN])).filter(([, value]) =>
    Number.isFinite(value),
  );

/**
 * @param {object} options
 * @param {string} options.title what y is
 * @param {string} options.xLabel
 * @param {number} [options.height]
 * @param {(value: number) => string} [options.format] of y, beside the title
 * @param {(x: number) => void} [options.onSelect] makes points selectable, by pointer and keys
 */
export function createCurve(options) {
  const { xLabel, height = 160, format = formatNumber, onSelect } = options;
  const figure = create("figure").attr("class", "chart curve");
  const element = /** @type {HTMLElement} */ (figure.node());
  const caption = figure.append("figcaption");
  const [heading, reading] = [caption.append("span"), caption.append("b")];
  const svg = figure.append("svg").attr("height", height).attr("role", "img");
  const axes = svg.append("g").attr("class", "chart-axes");
  const marks = svg.append("g");
  const legend = figure.append("div").attr("class", "curve-legend");
  const numbers = createNumbers();
  element.append(numbers.element);

  /** @type {Lines} */
  let lines = { series: [] };
  /** @type {Pair[][]} */
  let pairs = [];
  let width = 0;
  const [x, y] = [scaleLinear(), scaleLinear()];
  const markedPair = () => pairs[0]?.findLast(([at]) => at <= (lines.marked ?? -Infinity));

  function drawAxes() {
    axes.selectChildren().remove();
    const all = pairs.flat();
    const [first = 0, last = 1] = extent(all, ([at]) => at);
    const [low = 0, high = 1] = extent(all, ([, value]) => value);
    const [bottom, right] = [height - MARGIN.bottom, width - MARGIN.right];
    x.domain([first, last]).range([MARGIN.left + 8, right]);
    y.domain([Math.min(0, low), high || 1]).range([bottom, MARGIN.top]);
    const count = Math.max(2, Math.round(height / 50));
    y.nice(count);
    const ticks = x.ticks(Math.max(2, width / 60));
    const along = axisBottom(x).tickSize(4).tickSizeOuter(0);
    along.tickValues(last - first >= 1 ? ticks.filter(Number.isInteger) : ticks);
    along.tickFormat((value) => formatNumber(Number(value)));
    const up = axisLeft(y).ticks(count);
    if (high >= 1e3) up.tickFormat(formatTick);
    up.tickSize(MARGIN.left - right).tickPadding(6);
    axes
      .append("g")
      .attr("class", "is-grid")
      .attr("transform", `translate(${MARGIN.left})`)
      .call(up);
    axes.append("g").attr("transform", `translate(0,${bottom})`).call(along);
    const title = axes.append("text").attr("class", "chart-title").text(xLabel);
    title.attr("x", (MARGIN.left + right) / 2).attr("y", height - 3);
  }

  function drawMarks() {
    const current = markedPair();
    reading.text(current ? format(current[1]) : "");
    if (onSelect && current) {
      svg.attr("aria-valuenow", current[0]);
      svg.attr("aria-valuetext", `${xLabel} ${current[0]}: ${format(current[1])}`);
    }
    marks.selectChildren().remove();
    if (!width) return;
    const path = line(
      (/** @type {Pair} */ pair) => x(pair[0]),
      (pair) => y(pair[1]),
    );
    const dot = (/** @type {Pair} */ [at, value], /** @type {number} */ radius) =>
      marks.append("circle").attr("cx", x(at)).attr("cy", y(value)).attr("r", radius);
    pairs.forEach((all, i) => {
      const seen = lines.dimsAhead ? all.filter(([at]) => at <= (lines.marked ?? Infinity)) : all;
      if (lines.dimsAhead) marks.append("path").attr("class", "curve-ahead").attr("d", path(all));
      const drawn = marks.append("path").attr("class", "curve-line").attr("d", path(seen));
      drawn.attr("stroke-dasharray", DASHES[i % DASHES.length]);
      if (i === 0 && all.length <= width / 12) for (const pair of seen) dot(pair, 2.25);
    });
    if (current) dot(current, 5).attr("class", "curve-mark");
  }

  function drawLegend() {
    legend.selectChildren().remove();
    if (lines.series.length < 2) return;
    lines.series.forEach(({ name }, i) => {
      const entry = legend.append("span");
      const sample = entry.append("svg").attr("aria-hidden", true).append("path");
      sample.attr("class", "curve-line").attr("d", "M0 5H24");
      sample.attr("stroke-dasharray", DASHES[i % DASHES.length]);
      entry.append("span").text(name);
    });
  }

  function tabulate() {
    const places = [...new Set(pairs.flat().map(([at]) => at))].sort((a, b) => a - b);
    const values = pairs.map((each) => new Map(each));
    return {
      columns: [xLabel, ...lines.series.map(({ name }) => name)],
      rows: places.map((at) => [at, ...values.map((each) => each.get(at))]),
    };
  }

  if (onSelect) {
    svg.attr("role", "slider").attr("tabindex", 0).attr("aria-valuenow", 0);
    svg.on("click", (event) => {
      const near = least(pairs[0] ?? [], ([at]) => Math.abs(x(at) - pointer(event)[0]));
      if (near) onSelect(near[0]);
    });
    svg.on("keydown", (event) => {
      const offset = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1 }[`${event.key}`];
      if (!offset) return;
      event.preventDefault();
      const current = markedPair();
      const next = pairs[0]?.[current ? pairs[0].indexOf(current) + offset : 0];
      if (next) onSelect(next[0]);
    });
  }

  new ResizeObserver(([{ contentRect }]) => {
    if (contentRect.width === width) return;
    width = contentRect.width;
    if (width) drawAxes();
    drawMarks();
  }).observe(element);

  return {
    element,

    /** @param {Lines} next */
    update(next) {
      lines = next;
      pairs = next.series.map(pairsOf);
      const title = next.title ?? options.title;
      heading.text(title);
      svg.attr("aria-label", `${title}, by ${xLabel}`);
      if (onSelect) {
        svg.attr("aria-valuemin", pairs[0]?.[0]?.[0] ?? 0);
        svg.attr("aria-valuemax", pairs[0]?.at(-1)?.[0] ?? 0);
      }
      if (width) drawAxes();
      drawMarks();
      drawLegend();
      numbers.update(tabulate);
    },

    /** @param {number | undefined} at */
    mark(at) {
      lines = { ...lines, marked: at };
      drawMarks();
    },
  };
}
