/** What each panel under the stage makes of the answer of the task `learn.panel`. */

import { METHOD_NAMES } from "../../../charts/methods.js";
import { counted, formatNumber, formatPercent } from "../../../charts/numbers.js";
import { curve } from "../../../charts/templated-curve.js";
import { gallery, thumbnail } from "../../../charts/thumbnail.js";
import { html } from "../../../controls/html.js";
import { columns, notice, remark } from "../../../controls/parts.js";
import { dataTable } from "../../../controls/table.js";
import { distribution } from "./distribution.js";

/**
 * @typedef {object} Context
 * @property {number} k on the stage
 * @property {(changes: import("../presets.js").Values) => void} play loads a run into the stage
 *
 * @typedef {{title: string, draw: (answer: any, context: Context) => unknown[]}} Panel
 * @typedef {Record<string, any>} Entry
 */

/** @type {Record<string, string>} */
const NAMES = {
  mean: "Mean",
  medoid: "Medoid, alternating",
  fasterpam: "Medoid, FasterPAM",
  exact: "Medoid, p-median",
  ...METHOD_NAMES,
};
/** @type {Record<string, string>} */
const SEEKS = {
  "k-means": "Round groups of like width.",
  ensemble: "Any shape that many small k-means clusters keep together.",
  subspace: "Round groups in the columns that matter.",
  birch: "Round groups, from one pass over the points.",
  mixture: "Ellipses of any size and tilt.",
  dbscan: "Dense regions of any shape, at a radius tuned towards k of them.",
  ward: "Compact groups, merged from the bottom up.",
  spectral: "Groups that few neighbour links join.",
};

const lead = (/** @type {string} */ text) => html`<p>${text}</p>`;

/** @type {Panel["draw"]} */
function drawStarts({ points, runs, endings, n_endings: nEndings, setting }, { play }) {
  const onPick = (/** @type {Entry} */ { start, run }) => play({ start, run });
  const best = endings[0].objective;
  const cards = endings.map((/** @type {Entry} */ ending, /** @type {number} */ rank) => {
    const excess = formatPercent(ending.objective / best - 1);
    return thumbnail({ ...setting, points, spokes: false }, ending.sketch, {
      title: rank ? `${excess} worse` : "The best found",
      detail: `${formatNumber(ending.objective)}, from ${counted(ending.count, "start")}`,
      onPick: () => onPick(ending),
    });
  });
  return [
    lead(
      `${runs.length} starts on these points led to ${counted(nEndings, "distinct ending")}. ` +
        "Pick a picture or a dot to watch that run.",
    ),
    html`<div class="learn-halves">${gallery(cards)}${distribution(runs, setting.objective, onPick)}</div>`,
  ];
}

/** @type {Panel["draw"]} */
function drawCenters({ points, results, setting }, { play }) {
  const cards = results.map((/** @type {Entry} */ { name, sketch, run, start, gap }) => {
    const center = name === "mean" ? "mean" : "medoid";
    const isWatchable = name === center;
    const marker = name === "mean" ? "round" : "square";
    const exact = gap
      ? `Proven within ${formatPercent(Math.ceil(1000 * gap) / 1000)} of the optimum`
      : "Proven optimal";
    return thumbnail({ points, cells: setting.cells, marker }, sketch, {
      title: NAMES[name],
      detail: run ? `Best of 20 starts${isWatchable ? ". Watch it" : ""}` : exact,
      onPick: isWatchable ? () => play({ center, run, start }) : undefined,
    });
  });
  const table = dataTable({
    label: "The mean and the medoid, scored in both objectives",
    columns: ["Centre", "Inertia", "Sum of distances", "Shift", "Misassigned"],
    numeric: [1, 2, 3, 4],
    rows: results.map((/** @type {Entry} */ result) => [
      NAMES[result.name],
      result.inertia.toFixed(4),
      result.distances.toFixed(4),
      result.shift?.toFixed(4) ?? "–",
      formatPercent(result.misassigned),
    ]),
  });
  const note =
    "Shift is how far the outliers moved the centres, on average. Misassigned is the share of " +
    "points outside their true group's cluster. Half of the starts are by k-means++ and half " +
    "at random; a lucky start on the stage can still beat them all.";
  return [
    lead(
      "The mean seeks the least inertia, and the medoid the least sum of distances." +
        (results[0].shift === null ? " Add outliers to see them part ways." : ""),
    ),
    gallery(cards),
    table,
    remark(note),
  ];
}

/** @type {Panel["draw"]} */
function drawMethods({ points, results }) {
  const cards = results.map((/** @type {Entry} */ result) => {
    const { name, sketch, misassigned, refusal, most_rows: mostRows } = result;
    if (refusal) return notice("note", refusal);
    const facts = [
      misassigned != null && `${formatPercent(misassigned)} misassigned`,
      name === "dbscan" && `${counted(result.n_clusters, "cluster")}, ${result.n_noise} as noise`,
    ];
    const limit = mostRows ? ` Up to ${counted(mostRows, "point")}.` : "";
    return thumbnail({ points }, sketch, {
      title: NAMES[name],
      detail: facts.filter(Boolean).join("; "),
      more: SEEKS[name] + limit,
    });
  });
  const advice = "Try them on the moons, the rings, and the stretched and unequal groups.";
  return [lead(`The same points under eight methods. ${advice}`), gallery(cards)];
}

/** @type {Panel["draw"]} */
function drawK({ results, is_sampled: isSampled }, { play, k }) {
  const x = results.map((/** @type {Entry} */ result) => result.k);
  const onSelect = (/** @type {number} */ picked) =>
    play({ k: picked, center: "mean", escape: true });
  const curves = ["Inertia", "Silhouette"].map((name) => {
    const y = results.map((/** @type {Entry} */ result) => result[name.toLowerCase()]);
    return curve(
      { title: name, xLabel: "k", height: 240, onSelect },
      { series: [{ name, x, y }], marked: k },
    );
  });
  return [
    lead(
      "The best clustering found for each k. Look for a bend in the inertia and a peak in the " +
        `silhouette${isSampled ? " (of a sample)" : ""}, and pick a k to put it on the stage.`,
    ),
    columns(curves),
  ];
}

/** @type {Record<string, Panel>} */
export const PANELS = {
  starts: { title: "Other starts", draw: drawStarts },
  centers: { title: "Mean or medoid", draw: drawCenters },
  methods: { title: "When k-means is the wrong tool", draw: drawMethods },
  k: { title: "Choosing k", draw: drawK },
};
