/** The depot example's published figures, recomputed in this tab. */
import { el, fill } from "../../../controls/element.js";
import { createJob } from "../../../controls/job.js";
import { button, row } from "../../../controls/parts.js";
import { dataTable } from "../../../controls/table.js";
import { engine } from "../../../engine/engine.js";

/** @typedef {Record<"case" | "measure" | "published" | "ours" | "verdict", string>} Finding */

/** @type {Record<string, string>} */
const VERDICTS = {
  equal: "✓ equal",
  "last digit": "≈ last digit",
  differs: "✗ differs",
  ours: "ours alone",
};

export function createFindings() {
  const job = createJob();
  const table = el("div");
  const summary = el("p", { role: "status" });

  /** @param {Finding[]} findings */
  function show(findings) {
    const rows = findings.map((finding, i) => [
      finding.case === findings[i - 1]?.case ? "" : el("b", null, finding.case),
      finding.measure,
      finding.published || "–",
      finding.ours,
      VERDICTS[finding.verdict],
    ]);
    const columns = ["Case", "Measure", "Published", "Here", "Verdict"];
    fill(table, dataTable({ label: "Published figures", columns, rows, numeric: [2, 3, 4] }));
  }

  async function recompute() {
    /** @type {Finding[]} */
    const found = [];
    const onStep = (/** @type {Finding} */ finding) => found.push(finding) && show(found);
    fill(summary);
    if (!(await job.run((how) => engine.call("learn.findings", {}, { ...how, onStep })))) return;
    const count = (/** @type {string} */ verdict) =>
      found.filter((finding) => finding.verdict === verdict).length;
    fill(
      summary,
      `${count("equal")} of ${found.length - count("ours")} published figures are equal here.`,
      count("last digit") > 0 && ` ${count("last digit")} more is within its last digit.`,
    );
  }

  const about =
    "The depot scenario comes from Sebastian Hanisch’s article “k-Means für Depots verständlich " +
    "erklärt”. Your browser can repeat its thousands of runs and compare every figure. A series " +
    "is 40 sets of points, each clustered from 10 starts. The rows for FasterPAM are ours: with " +
    "10 outliers, the article’s medoids fail through their search, and swaps remove that failure.";
  return el(
    "section",
    { class: "section learn-findings" },
    el("h2", null, "Check the published figures yourself"),
    el("p", { class: "prose" }, about),
    row(button("Recompute the findings", recompute), summary),
    job.element,
    table,
  );
}
