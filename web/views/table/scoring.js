// Labels another file, by the segments on screen or by a model that was saved earlier.

import { clusterColor } from "../../charts/colors.js";
import { counted, formatPercent } from "../../charts/numbers.js";
import { el, fill } from "../../controls/element.js";
import { fileDrop } from "../../controls/files.js";
import { createJob } from "../../controls/job.js";
import { columns, folded, notice, remark, row, section } from "../../controls/parts.js";
import { createSaving } from "../../controls/saving.js";
import { readingFields } from "../../controls/source/reading.js";
import { dataTable } from "../../controls/table.js";
import { MOST_SHOWN, segmentLabel } from "./legend.js";

/** @param {File} file */
export const isModel = (file) => /\.json$/i.test(file.name);

/** @param {import("../../engine/session.js").Session} session */
export function createScoring(session) {
  const job = createJob();
  /** @type {{result: import("./result.js").Result, legend: import("./result.js").Legend} | undefined} */
  let onScreen;
  let savedName = "";
  /** @type {File | undefined} */
  let file;
  /** @type {import("../../controls/source/types.js").Reading} */
  let reading = {};
  const readingPlace = el("div");
  const readingFold = folded("How that file is read", readingPlace);
  readingFold.hidden = true;
  const saving = createSaving(session, "table.export_scored", () => file?.name ?? "");
  const [basis, outcome] = [remark(), el("div", { class: "stack scored" })];
  const drops = columns(
    fileDrop({
      label: "Drop a file to score",
      hint: "With the same columns",
      name: "scored",
      onFile: take,
    }),
    fileDrop({
      label: "Drop a saved model",
      hint: "A .json file from this page or the command",
      accept: ".json",
      name: "model",
      onFile: openModel,
    }),
  );
  const element = section("Score another file", basis, drops, readingFold, job.element, outcome);
  describe();

  function describe() {
    basis.textContent = savedName
      ? `Rows are given the segments of ${savedName}.`
      : onScreen
        ? "Rows are prepared as this table’s were, and given the segments above."
        : "Saved a model earlier? Drop it here with next month’s file.";
  }

  /** @param {File} next */
  function take(next) {
    if (isModel(next)) return openModel(next);
    [file, reading] = [next, {}];
    showReading(null);
    return score();
  }

  /** @param {import("../../controls/source/types.js").Preview | null} table */
  function showReading(table) {
    readingFold.hidden = Boolean(table?.is_array);
    fill(
      readingPlace,
      readingFields(table, reading, (next) => {
        reading = next;
        score();
      }),
    );
  }

  /** @param {File} model */
  async function openModel(model) {
    fill(outcome);
    const opened = await job.run((how) => session.call("table.open_model", { file: model }, how));
    element.scrollIntoView({ block: "nearest" });
    if (!opened) return;
    savedName = model.name;
    describe();
    await score();
  }

  async function score() {
    fill(outcome);
    if (!file) return;
    const [name, earlier] = [file.name, savedName ? undefined : onScreen];
    if (!savedName && !onScreen)
      return fill(outcome, notice("note", `${name} waits for segments, or for a saved model.`));
    const options = { file, by_saved_model: Boolean(savedName), ...reading };
    /** @type {import("./result.js").Labelling | undefined} */
    const scored = await job.run((how) =>
      session.call("table.score", options, { ...how, onStep: showReading }),
    );
    if (!scored) return;
    const legend = {
      names: scored.names,
      colors: earlier?.legend.colors ?? [...scored.names.keys()].map(clusterColor),
    };
    const rows = scored.sizes
      .slice(0, MOST_SHOWN)
      .map((size, j) => [
        segmentLabel(legend, j),
        size,
        formatPercent(size / (scored.n_rows || 1)),
        ...(earlier ? [formatPercent(earlier.result.sizes[j] / earlier.result.n_rows)] : []),
      ]);
    const headings = ["Segment", "Rows", "Share", ...(earlier ? ["Share in the first table"] : [])];
    fill(
      outcome,
      el("p", { role: "status" }, `${counted(scored.n_rows, "row")} of ${name} scored.`),
      scored.warnings.map((warning) => notice("warning", warning)),
      dataTable({ label: "Scored rows by segment", columns: headings, rows, numeric: [2, 3] }),
      row(
        saving.button("Scored rows as CSV", "csv", "clusters.csv"),
        saving.button("Scored rows as XLSX", "xlsx", "clusters.xlsx"),
      ),
      saving.element,
    );
  }

  return {
    element,
    openModel,

    /**
     * Scores that were made by the segments on screen change with those.
     * @param {typeof onScreen} next
     */
    follow(next) {
      onScreen = next;
      if (!savedName) {
        job.cancel();
        score();
      }
      describe();
    },

    /** A new table takes over from a saved model, and from the file that was scored. */
    forget() {
      [savedName, file] = ["", undefined];
      readingFold.hidden = true;
    },
  };
}
