/** The depot example's published figures, recomputed in this tab. */
import { signal } from "@preact/signals-core";
import { html } from "../../../controls/html.js";
import { jobView } from "../../../controls/job.js";
import { button, row } from "../../../controls/parts.js";
import { dataTable } from "../../../controls/table.js";
import { engine } from "../../../engine/engine.js";
import { Derivation } from "../../../state/derivation.js";

/** @typedef {Record<"case" | "measure" | "published" | "ours" | "verdict", string>} Finding */

/** @type {Record<string, string>} */
const VERDICTS = {
  equal: "✓ equal",
  "last digit": "≈ last digit",
  differs: "✗ differs",
  ours: "ours alone",
};
const ABOUT =
  "The depot scenario comes from Sebastian Hanisch’s article “k-Means für Depots verständlich " +
  "erklärt”. Your browser can repeat its thousands of runs and compare every figure. A series " +
  "is 40 sets of points, each clustered from 10 starts. The rows for FasterPAM are ours: with " +
  "10 outliers, the article’s medoids fail through their search, and swaps remove that failure.";

export function createFindings() {
  const presses = signal(0);
  /** @type {Derivation<number, Finding[]>} */
  const job = new Derivation({
    inputs: () => presses.value,
    work(_, how) {
      /** @type {Finding[]} */
      const found = [];
      const onStep = (/** @type {Finding} */ finding) =>
        found.push(finding) && how.onDraft([...found]);
      return engine.call("learn.findings", {}, { ...how, onStep });
    },
  });
  const view = () => html`<section class="section learn-findings">
    <h2>Check the published figures yourself</h2>
    <p class="prose">${ABOUT}</p>
    ${row(
      button("Recompute the findings", () => presses.value++),
      html`<p role="status">${job.current && summary(job.current)}</p>`,
    )}
    ${jobView([job])}${job.result && table(job.result.value)}
  </section>`;
  return { job, view };
}

/** @param {Finding[]} findings */
function summary(findings) {
  const count = (/** @type {string} */ verdict) =>
    findings.filter((each) => each.verdict === verdict).length;
  return [
    `${count("equal")} of ${findings.length - count("ours")} published figures are equal here.`,
    count("last digit") > 0 && ` ${count("last digit")} more is within its last digit.`,
  ];
}

/** @param {Finding[]} findings */
function table(findings) {
  const rows = findings.map((finding, i) => [
    finding.case !== findings[i - 1]?.case && html`<b>${finding.case}</b>`,
    finding.measure,
    finding.published || "–",
    finding.ours,
    VERDICTS[finding.verdict],
  ]);
  const columns = ["Case", "Measure", "Published", "Here", "Verdict"];
  return dataTable({ label: "Published figures", columns, rows, numeric: [2, 3, 4] });
}
