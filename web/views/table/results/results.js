// Everything under the workbench: the reasons for the segments, and the ways to take them away.
import { signal } from "@preact/signals-core";
import { guard } from "lit-html/directives/guard.js";
import { select } from "../../../controls/fields.js";
import { html } from "../../../controls/html.js";
import { marked } from "../../../controls/job.js";
import { button, folded, lazilyFolded, remark, row } from "../../../controls/parts.js";
import { takeawaySection } from "../../../controls/saving.js";
import { choiceCurves } from "./choice.js";
import { typicalRows, unusualRows } from "./examples.js";
import { profileTables } from "./profiles.js";
import { createSilhouettePlot } from "./silhouette.js";
import { trendTable } from "./trend.js";

const FILES = [
  ["Rows as CSV", "csv", "clusters.csv"],
  ["Rows as XLSX", "xlsx", "clusters.xlsx"],
  ["Rows as Parquet", "parquet", "clusters.parquet"],
  ["Report", "report", "report.html"],
  ["Model", "model", "model.json"],
  ["SQL", "sql", "model.sql"],
];
const DATABASES = {
  sqlite: "SQLite",
  postgres: "PostgreSQL",
  mysql: "MySQL and MariaDB",
  duckdb: "DuckDB",
  tsql: "SQL Server",
  bigquery: "BigQuery",
  snowflake: "Snowflake",
};
const ROWS = "Your rows come back in order, with each one’s cluster, its name and its distance.";
const CUSTOMERS = "You get one row for each customer, with its three figures and its cluster.";
const GUARD =
  "In CSV, a cell that a spreadsheet would run as a formula, such as =A1 or +1 (555), gets an " +
  "apostrophe in front. XLSX and Parquet need no such guard.";
const NO_CENTRES = "This needs a method with centres among the table’s own columns.";

/**
 * Returns their template.
 * @param {object} options
 * @param {import("../../../state/store.js").Store} options.store
 * @param {{value: import("../result.js").Shown | undefined}} options.shown
 * @param {{matches: boolean}} options.freshness
 * @param {import("../../../charts/playback.js").Playback} options.playback
 * @param {() => unknown} options.comparison
 * @param {(kind: string, ending: string) => void} options.save
 */
export function createResults({ store, shown, freshness, save, playback, comparison }) {
  const [plot, open] = [createSilhouettePlot(), signal(/** @type {string[]} */ ([]))];

  /** @param {import("../result.js").Shown} segments */
  function reasons(segments) {
    const { result, legend } = segments;
    const { silhouettes, anomalies } = result.findings;
    function fit() {
      if (!silhouettes) return;
      plot.update(silhouettes, legend);
      const meaning =
        "Near 1, a row is deep inside its segment; below 0, it is nearer to another. The dashed " +
        `line is the mean silhouette, ${silhouettes.score.toFixed(2)}. ${silhouettes.note}`;
      return [remark(meaning), plot.element];
    }
    const hasRounds = (result.picture?.recording.frames.length ?? 0) > 1;
    /** @type {[unknown, string, () => unknown][]} */
    const folds = [
      [result.profiles.length, "What sets them apart", () => profileTables(result, legend)],
      [result.trend, "By month", () => trendTable(segments)],
      [result.choice, "How many segments?", () => choiceCurves(result, (k) => store.set({ k }))],
      [silhouettes, "How well each row fits", fit],
      [true, "Typical rows", () => typicalRows(segments)],
      [anomalies.length, "The most unusual rows", () => unusualRows(segments)],
      [
        result.picture,
        "How the run went",
        () => [hasRounds && playback.curve.element, playback.numbers.element],
      ],
    ];
    return html`<div class="diagnostics">${folds.map(
      ([exists, title, content]) => Boolean(exists) && lazilyFolded(title, open, content),
    )}</div>`;
  }

  return (/** @type {boolean} */ canSave) => {
    const segments = shown.value;
    if (!segments) return;
    const { result } = segments;
    const buttons = FILES.map(([text, kind, ending]) => {
      const isOffered = result.exports.includes(kind) || !freshness.matches;
      return button(text, () => save(kind, ending), {
        disabled: !canSave || !isOffered,
        title: !isOffered && NO_CENTRES,
      });
    });
    return [
      marked(
        freshness,
        guard([segments, open.value], () => reasons(segments)),
      ),
      result.can_compare && comparison(),
      takeawaySection(
        `${result.formula ? CUSTOMERS : ROWS} ${GUARD}`,
        buttons,
        result.exports.includes("sql") &&
          row(
            select({
              name: "sql_dialect",
              label: "The SQL is for",
              value: store.values.sql_dialect,
              choices: Object.keys(DATABASES),
              labels: DATABASES,
              onChange: (next) => store.set({ sql_dialect: next }),
            }),
          ),
        folded(
          "The methods, in a paragraph",
          marked(freshness, html`<p class="prose methods">${result.methods}</p>`),
        ),
      ),
    ];
  };
}
