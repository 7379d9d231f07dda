// Rows of the user's own table: the most typical of each segment, and the most unusual of all.

import { html } from "../../../controls/html.js";
import { remark } from "../../../controls/parts.js";
import { dataTable } from "../../../controls/table.js";
import { MOST_SHOWN, segmentLabel } from "../legend.js";

/** @param {Parameters<typeof dataTable>[0]} table */
const examples = (table) => html`<div class="examples">${dataTable(table)}</div>`;

/** @param {import("../result.js").Shown} segments */
export const typicalRows = ({ result: { findings }, legend }) => [
  remark("The rows nearest to each centre."),
  examples({
    label: "Typical rows",
    columns: ["Segment", "Row", ...findings.headings],
    rows: findings.typical
      .filter(({ cluster }) => cluster < MOST_SHOWN)
      .map(({ cluster, line, cells }) => [segmentLabel(legend, cluster), line, ...cells]),
  }),
];

/** @param {import("../result.js").Shown} segments */
export function unusualRows({ result: { findings }, legend }) {
  const hasOddest = findings.anomalies.some(({ oddest }) => oddest);
  return [
    remark(
      "The rows farthest from their own centre. Look here for typing errors and special cases.",
    ),
    examples({
      label: "The most unusual rows",
      columns: [
        "Segment",
        "Distance",
        ...(hasOddest ? ["Most unusual in"] : []),
        "Row",
        ...findings.headings,
      ],
      numeric: [1],
      rows: findings.anomalies.map(({ cluster, distance, oddest, line, cells }) => [
        segmentLabel(legend, cluster),
        distance.toLocaleString("en", { maximumSignificantDigits: 3 }),
        ...(hasOddest ? [oddest] : []),
        line,
        ...cells,
      ]),
    }),
  ];
}
