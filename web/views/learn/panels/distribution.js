/** Where many runs ended: one dot a run, piled up along the objective, one row for each rule. */
import { axisBottom, create, extent, groups, mean, min, scaleLinear } from "d3";
import { formatNumber, formatTick } from "../../../charts/numbers.js";
import { createNumbers } from "../../../charts/numbers-table.js";
import { START_NAMES } from "../controls.js";

/** @typedef {{start: keyof typeof START_NAMES, run: number, objective: number, is_near_best: boolean}} Run */

const [DOT, ABREAST, ROW, EDGE, AXIS] = [7, 6, 98, 8, 40];

/**
 * @param {Run[]} runs
 * @param {string} objective its name
 * @param {(run: Run) => void} onPick
 */
export function distribution(runs, objective, onPick) {
  const rules = groups(runs, (run) => run.start);
  const [least = 0, most = 1] = extent(runs, (run) => run.objective);
  const nBest = (/** @type {Run[]} */ some) => some.filter((run) => run.is_near_best).length;
  const figure = create("figure").attr("class", "chart learn-distribution");
  const element = /** @type {HTMLElement} */ (figure.node());
  const svg = figure.append("svg").attr("role", "img");
  svg.attr("height", rules.length * ROW + AXIS).attr("aria-label", `${objective} of every run`);

  function draw() {
    svg.selectChildren().remove();
    const [width, pile] = [element.clientWidth, DOT * (ABREAST + 0.5)];
    const x = scaleLinear(
      [least, Math.max(most, least * 1.05)],
      [0.5 * pile + EDGE, width - pile - EDGE],
    );
    rules.forEach(([rule, own], index) => {
      const row = svg.append("g").attr("transform", `translate(0,${(index + 1) * ROW - 10})`);
      const band = row.append("rect").attr("width", width).attr("rx", 6);
      band.attr("y", 14 - ROW).attr("height", ROW - 6);
      const title = row
        .append("text")
        .attr("x", 10)
        .attr("y", 33 - ROW);
      title.append("tspan").attr("font-weight", 650).text(START_NAMES[rule]);
      title
        .append("tspan")
        .attr("dx", 8)
        .text(`${nBest(own)} of ${own.length} near the best`);
      const sorted = own.toSorted((a, b) => a.objective - b.objective);
      for (const [bin, members] of groups(sorted, (run) =>
        Math.floor((x(run.objective) - EDGE) / pile),
      )) {
        const abreast = Math.min(members.length, ABREAST);
        row
          .append("g")
          .selectAll("circle")
          .data(members)
          .join("circle")
          .attr(
            "cx",
            (_, i) => EDGE + (bin + 0.5) * pile + DOT * ((i % ABREAST) - (abreast - 1) / 2),
          )
          .attr("cy", (_, i) => -DOT * Math.floor(i / ABREAST))
          .attr("r", DOT / 2 - 0.4)
          .on("click", (_, run) => onPick(run))
          .append("title")
          .text((run) => `Start ${run.run}: ${formatNumber(run.objective)}`);
      }
    });
    const axes = svg.append("g").attr("class", "chart-axes");
    axes.attr("transform", `translate(0,${rules.length * ROW})`);
    const axis = axisBottom(x).tickSize(4).tickSizeOuter(0);
    axis.ticks(width / 90);
    if (most >= 1e5) axis.tickFormat(formatTick);
    axes.append("g").call(axis);
    const title = axes
      .append("text")
      .attr("class", "chart-title")
      .attr("x", width / 2);
    title.attr("y", AXIS - 4).text(`${objective} at the end (lower is better)`);
  }
  new ResizeObserver(draw).observe(element);

  const numbers = createNumbers();
  numbers.update(() => ({
    columns: ["Start", "Best", "Mean", "Worst", "Within 1% of the best"],
    rows: rules.map(([rule, own]) => {
      const values = own.map((run) => run.objective);
      return [START_NAMES[rule], min(values), mean(values), Math.max(...values), nBest(own)];
    }),
  }));
  element.append(numbers.element);
  return element;
}
