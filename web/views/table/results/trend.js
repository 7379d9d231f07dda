// How each topic's share of the texts goes over the months.

import { line, max, sum } from "d3";
import { formatPercent } from "../../../charts/numbers.js";
import { html } from "../../../controls/html.js";
import { remark } from "../../../controls/parts.js";
import { dataTable } from "../../../controls/table.js";
import { MOST_SHOWN, segmentLabel } from "../legend.js";

/** @type {(trend: import("../result.js").Trend, topic: number) => unknown} */
export function sparkline({ months, counts }, topic) {
  const shares = counts[topic].map((count, at) => count / sum(counts, (each) => each[at]));
  const top = max(shares) || 1;
  /** @type {[number, number][]} */
  const points = shares.map((share, at) => [
    (100 * at) / (months.length - 1),
    19 - (18 * share) / top,
  ]);
  const ends = [0, months.length - 1].map((at) => `${formatPercent(shares[at])} in ${months[at]}`);
  return html`<p class="segment-trend">
    <svg viewBox="0 0 100 20" preserveAspectRatio="none" aria-hidden="true"><path
      d=${line()(points.filter(([, y]) => Number.isFinite(y)))}></path></svg>${ends.join(", ")}</p>`;
}

/** @param {import("../result.js").Shown} segments */
export const trendTable = ({ result: { trend }, legend }) =>
  trend && [
    remark(`Texts in each month of ${trend.column}.`),
    dataTable({
      label: "Texts by month",
      columns: ["Topic", ...trend.months],
      rows: trend.counts
        .slice(0, MOST_SHOWN)
        .map((counts, j) => [segmentLabel(legend, j), ...counts]),
    }),
  ];
