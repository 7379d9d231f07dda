// The sweep over k: its verdict, and five scores whose points can be picked.
import { format } from "d3";
import { curve } from "../../../charts/templated-curve.js";
import { html } from "../../../controls/html.js";
import { remark } from "../../../controls/parts.js";

/** @type {[keyof import("../result.js").Trial, string][]} */
const SCORES = [
  ["silhouette", "Silhouette: higher is better"],
  ["inertia", "Inertia per row: look for an elbow"],
  ["stability", "Stability: higher is better"],
  ["davies_bouldin", "Davies-Bouldin: lower is better"],
  ["calinski_harabasz", "Calinski-Harabasz: higher is better"],
];

/** @type {(result: import("../result.js").Result, onSelect: (k: number) => void) => unknown} */
export function choiceCurves({ choice, k }, onSelect) {
  if (!choice) return;
  const x = choice.trials.map((trial) => trial.k);
  /** @type {(name: string, score: keyof import("../result.js").Trial) => import("../../../charts/curve.js").Series} */
  const seriesOf = (name, score) => ({ name, x, y: choice.trials.map((trial) => trial[score]) });
  const isKnown = (/** @type {keyof import("../result.js").Trial} */ score) =>
    choice.trials[0]?.[score] != null;
  const curves = SCORES.filter(([score]) => isKnown(score)).map(([score, title]) => {
    const series = [seriesOf(title.split(":")[0], score)];
    if (score === "silhouette" && isKnown("chance"))
      series.push(seriesOf("Data without groups", "chance"));
    const options = { title, xLabel: "k", height: 150, format: format(",.3~r"), onSelect };
    return curve(options, { series, marked: x.includes(k) ? k : undefined });
  });
  return [
    html`<p class="prose">${choice.reason}</p>`,
    x.length > 0 && [
      html`<div class="choice-curves">${curves}</div>`,
      remark(`Pick a point to use that k. ${choice.sampling}`),
    ],
  ];
}
