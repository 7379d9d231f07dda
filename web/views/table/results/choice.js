// The sweep over k: its verdict, and five scores whose points can be picked.
import { format } from "d3";
import { createCurve } from "../../../charts/curve.js";
import { el } from "../../../controls/element.js";
import { remark, section } from "../../../controls/parts.js";

/** @type {[keyof import("../result.js").Trial, string][]} */
const SCORES = [
  ["silhouette", "Silhouette: higher is better"],
  ["inertia", "Inertia per row: look for an elbow"],
  ["stability", "Stability: higher is better"],
  ["davies_bouldin", "Davies-Bouldin: lower is better"],
  ["calinski_harabasz", "Calinski-Harabasz: higher is better"],
];

/** @param {(k: number) => void} onSelect */
export function createChoice(onSelect) {
  const curves = SCORES.map(([, title]) =>
    createCurve({ title, xLabel: "k", height: 150, format: format(",.3~r"), onSelect }),
  );
  const [reason, sampling] = [el("p", { class: "prose" }), remark()];
  const grid = el(
    "div",
    { class: "choice-curves" },
    curves.map((curve) => curve.element),
  );
  const element = section("How many segments?", reason, grid, sampling);

  /** @param {import("../result.js").Result} result */
  function update({ choice, k }) {
    element.hidden = !choice;
    if (!choice) return;
    const x = choice.trials.map((trial) => trial.k);
    reason.textContent = choice.reason;
    grid.hidden = sampling.hidden = !x.length;
    sampling.textContent = `Pick a point to use that k. ${choice.sampling}`;
    SCORES.forEach(([score, title], i) => {
      const series = [
        { name: title.split(":")[0], x, y: choice.trials.map((trial) => trial[score]) },
      ];
      if (score === "silhouette") {
        series.push({
          name: "Data without groups",
          x,
          y: choice.trials.map(({ chance }) => chance),
        });
      }
      curves[i].update({ series, marked: x.includes(k) ? k : undefined });
    });
  }

  return { element, update };
}
