// Rows of the user's own table: the most typical of each segment, and the most unusual of all.
import { html } from "../../../controls/html.js";
import { folded, remark } from "../../../controls/parts.js";
import { dataTable } from "../../../controls/table.js";
import { MOST_SHOWN, segmentLabel } from "../legend.js";

/**
 * @param {import("../result.js").Result} result
 * @param {import("../result.js").Legend} legend
 */
export function exampleSections({ findings: { headings, typical, anomalies } }, legend) {
  const hasOddest = anomalies.some(({ oddest }) => oddest);
  /** @param {Parameters<typeof dataTable>[0]} table */
  const examples = (table) => html`<div class="examples">${dataTable(table)}</div>`;
  return [
    folded("Typical rows", [
      remark("The rows nearest to each centre."),
      examples({
        label: "Typical rows",
        columns: ["Segment", "Row", ...headings],
        rows: typical
          .filter(({ cluster }) => cluster < MOST_SHOWN)
          .map(({ cluster, line, cells }) => [segmentLabel(legend, cluster), line, ...cells]),
      }),
    ]),
    anomalies.length > 0 &&
      folded("The most unusual rows", [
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
            ...headings,
          ],
          numeric: [1],
          rows: anomalies.map(({ cluster, distance, oddest, line, cells }) => [
            segmentLabel(legend, cluster),
            distance.toLocaleString("en", { maximumSignificantDigits: 3 }),
            ...(hasOddest ? [oddest] : []),
            line,
            ...cells,
          ]),
        }),
      ]),
  ];
}
