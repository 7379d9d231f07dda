// Saves a plan in each of its forms.
import { el } from "../../controls/element.js";
import { download } from "../../controls/files.js";
import { createJob } from "../../controls/job.js";
import { button, row } from "../../controls/parts.js";

const KINDS = [
  ["csv", "Assignments (CSV)", "depots.csv"],
  ["xlsx", "Assignments (Excel)", "depots.xlsx"],
  ["geojson", "GeoJSON", "depots.geojson"],
  ["report", "One-page report", "report.html"],
  ["plan", "Plan file", "plan.json"],
];

/**
 * @param {import("../../engine/session.js").Session} session
 * @param {() => string} sourceName
 */
export function createExports(session, sourceName) {
  const job = createJob();
  const buttons = KINDS.map(([kind, label, ending]) =>
    button(label, async () => {
      const name = `${sourceName().replace(/\.\w+$/, "")}-${ending}`;
      const bytes = await job.run((how) => session.call("depots.export", { kind }, how));
      if (bytes) download(name, bytes);
    }),
  );
  return el(
    "section",
    { class: "section" },
    el("h2", null, "Take the plan with you"),
    row(buttons),
    el(
      "p",
      { class: "muted small" },
      "A plan file holds the whole study. Drop it here to reopen it.",
    ),
    job.element,
  );
}
