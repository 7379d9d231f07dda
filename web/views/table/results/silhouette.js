// Every row's silhouette as a sliver, and each segment as a wedge of them.
import { area, axisLeft, create, curveStepAfter, mean, min, scaleLinear, sum } from "d3";
import { createNumbers } from "../../../charts/numbers-table.js";

const [HEIGHT, LEFT, TOP, BOTTOM] = [210, 34, 10, 24];

export function createSilhouettePlot() {
  const figure = create("figure").attr("class", "chart silhouettes");
  const element = /** @type {HTMLElement} */ (figure.node());
  const svg = figure.append("svg").attr("height", HEIGHT).attr("role", "img");
  svg.attr("aria-label", "The silhouette of each row, by segment");
  const numbers = createNumbers();
  element.append(numbers.element);
  /** @type {[import("../result.js").Silhouettes, import("../result.js").Legend] | undefined} */
  let shown;

  function draw() {
    svg.selectChildren().remove();
    const width = element.clientWidth;
    if (!shown || !width) return;
    const [{ values, score }, { colors, names }] = shown;
    const lowest = Math.min(-0.1, min(values, (each) => each.at(-1)) ?? 0);
    const y = scaleLinear([lowest, 1], [HEIGHT - BOTTOM, TOP]);
    const axis = svg.append("g").attr("class", "chart-axes").append("g").attr("class", "is-grid");
    axis.attr("transform", `translate(${LEFT})`).call(
      axisLeft(y)
        .ticks(4)
        .tickSize(LEFT - width),
    );
    const gap = Math.min(8, width / 4 / values.length);
    const step = (width - LEFT - gap * values.length) / sum(values, (each) => each.length);
    let left = LEFT + gap;
    values.forEach((each, segment) => {
      /** @type {[number, number][]} */
      const edge = [...each, 0].map((value, i) => [left + i * step, y(value)]);
      const wedge = svg.append("path").attr("d", area().curve(curveStepAfter).y0(y(0))(edge));
      wedge.style("fill", colors[segment]).append("title").text(names[segment]);
      const span = each.length * step;
      if (span >= 12)
        svg
          .append("text")
          .attr("x", left + span / 2)
          .attr("y", HEIGHT - 6)
          .text(segment);
      left += span + gap;
    });
    svg
      .append("path")
      .attr("class", "silhouettes-mean")
      .attr("d", `M${LEFT} ${y(score)}H${width}`);
  }
  new ResizeObserver(draw).observe(element);

  return {
    element,
    /**
     * @param {import("../result.js").Silhouettes} silhouettes
     * @param {import("../result.js").Legend} legend
     */
    update(silhouettes, legend) {
      shown = [silhouettes, legend];
      draw();
      numbers.update(() => ({
        columns: ["Segment", "Rows measured", "Mean silhouette", "Rows below 0"],
        rows: silhouettes.values.map((each, j) => [
          `${j} ${legend.names[j]}`,
          each.length,
          mean(each),
          each.filter((value) => value < 0).length,
        ]),
      }));
    },
  };
}
