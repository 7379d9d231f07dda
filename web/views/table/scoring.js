// Labels another file, by the segments on screen or by a model that was saved earlier.

import { signal } from "@preact/signals-core";
import { counted, formatPercent } from "../../charts/numbers.js";
import { textField } from "../../controls/fields.js";
import { fileDrop } from "../../controls/files.js";
import { html } from "../../controls/html.js";
import { marked } from "../../controls/job.js";
import {
  button,
  columns,
  folded,
  notice,
  QUIET,
  remark,
  row,
  section,
  warningList,
} from "../../controls/parts.js";
import { canSave, namedAfter, saveFrom } from "../../controls/saving.js";
import { isJson } from "../../controls/source/index.js";
import { createPreview } from "../../controls/source/preview.js";
import { ambiguityList, readingFields } from "../../controls/source/reading.js";
import { dataTable } from "../../controls/table.js";
import { checkHandheldLimit } from "../../engine/device.js";
import { Derivation } from "../../state/derivation.js";
import { pick } from "../../state/same.js";
import { encoderFor } from "./encoder.js";
import { legendOf, MOST_SHOWN, segmentLabel } from "./legend.js";
import { ownSources } from "./panel/topics.js";

/**
 * @typedef {import("../../engine/session.js").Session} Session
 * @typedef {import("./result.js").Shown} Shown
 */

/**
 * @param {import("../../state/store.js").Store} store
 * @param {Session} root
 * @param {import("./segmenting.js").Naming} naming
 * @param {import("../../state/downloads.js").Downloads} downloads
 * @param {{value: Shown | undefined}} shown
 */
export function createScoring(store, root, naming, downloads, shown) {
  /** @type {Derivation<File, Session>} */
  const model = new Derivation({
    inputs: () => store.values.model,
    work: (file, how) => root.next("table.open_model", { file }, how),
    onRefusal: (error) => store.retract(["model"], error),
  });

  const isRfm = () =>
    store.values.model ? model.current?.value.is_rfm : Boolean(shown.value?.result.formula);
  /** How the scored file was read, which comes first so that a refusal can be mended. */
  const preview = signal(/** @type {{file?: File, table?: any}} */ ({}));

  /** @type {Derivation<Record<string, any>, Session>} */
  const scores = new Derivation({
    inputs() {
      const { model: saved, scored: file, scoredReading: reading } = store.values;
      const basis = saved ? model.current : naming.current;
      const day = (isRfm() && store.values.scoredAsOf) || null;
      const first = saved ? undefined : shown.value;
      const isByMeaning = saved ? model.current?.value.is_by_meaning : first?.result.is_by_meaning;
      const meaning = isByMeaning && pick(store.values, ["encoder", "scoredVectors"]);
      return file && basis && { basis, file, reading, day, saved, first, meaning };
    },
    async work({ basis, file, reading: { settled: _, ...reading }, day, saved, meaning }, how) {
      checkHandheldLimit(file);
      const onStep = (/** @type {unknown} */ table) => {
        preview.value = { file, table };
      };
      const options = { file, by_saved_model: Boolean(saved), as_of: day, ...reading };
      const vectors = meaning?.scoredVectors;
      const source =
        meaning && (vectors ? { vectors } : { model: await encoderFor(meaning.encoder, how) });
      return basis.next("table.score", { ...options, ...source }, { ...how, onStep });
    },
  });

  /** @param {File} file */
  const take = (file) =>
    store.set(
      isJson(file)
        ? { model: file }
        : { scored: file, scoredReading: {}, scoredAsOf: "", scoredVectors: null },
    );

  /** @param {string} kind */
  function save(kind) {
    const [reserved, name] = [
      scores.reserve(),
      namedAfter(store.values.scored.name, `clusters.${kind}`),
    ];
    downloads.add(async (how) => {
      const session = await reserved(how);
      if (session) await saveFrom(name, session, "table.export_scored", { kind }, how);
    });
  }

  function outcome() {
    const { scored: file, model: saved } = store.values;
    if (!file) return;
    if (!saved && !shown.value)
      return notice("note", `${file.name} waits for segments, or for a saved model.`);
    const { inputs, value } = scores.result ?? {};
    if (!value || inputs?.file !== file || inputs?.saved !== saved) return;
    return html`<div class="stack scored">
      ${marked(scores, scoreTable(file.name, value.value, inputs?.first))}
      ${row(
        ["CSV", "XLSX", "Parquet"].map((kind) =>
          button(`Scored rows as ${kind}`, () => save(kind.toLowerCase()), {
            disabled: !canSave(scores),
          }),
        ),
      )}
    </div>`;
  }

  const cells = createPreview();
  const change = (/** @type {object} */ next) => store.set({ scoredReading: next });

  function view() {
    const { model: saved, scored: file, scoredReading: reading } = store.values;
    const table = preview.value.file === file ? preview.value.table : null;
    const basis = saved
      ? `Rows are given the segments of ${saved.name}.`
      : shown.value
        ? "Rows are prepared as this table’s were, and given the segments above."
        : "Saved a model earlier? Drop it here with next month’s file.";
    return section(
      "Score another file",
      remark(basis),
      columns(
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
          onFile: take,
        }),
      ),
      (saved || file) &&
        row(
          file && button(`Remove ${file.name}`, () => store.set({ scored: null }), QUIET),
          saved && button("Remove the model", () => store.set({ model: null }), QUIET),
        ),
      file &&
        !table?.is_array &&
        folded(
          "How that file is read",
          [table && cells(table, reading, change), readingFields(table, reading, change)],
          Object.keys(reading).length > 0,
        ),
      file && table && ambiguityList(table.ambiguities, reading, change),
      file &&
        isRfm() &&
        columns(
          textField({
            type: "date",
            label: "Count that file’s recency up to (its last day, if blank)",
            name: "scored_as_of",
            value: store.values.scoredAsOf,
            onChange: (next) => store.set({ scoredAsOf: next }),
          }),
        ),
      file &&
        (saved ? model.current?.value.is_by_meaning : store.values.vectors) &&
        ownSources(store, "scoredVectors"),
      outcome(),
    );
  }

  /** Says under the main drop zone what becomes of a table while a saved model is open. */
  function redirection() {
    const { model: saved, scored: file } = store.values;
    if (!saved || !model.current) return;
    if (!file) return notice("note", `The next table will be scored by the model ${saved.name}.`);
    const toScores = (/** @type {any} */ { target }) =>
      target.closest(".view").querySelector("[name=scored]").scrollIntoView({ block: "center" });
    return notice(
      "note",
      `${file.name} goes to the model ${saved.name}.`,
      row(
        button("Show its scores", toScores),
        button("Segment it instead", () => store.startOver({ file })),
      ),
    );
  }

  const awaitsRows = () => Boolean(store.values.model && !store.values.scored);
  return { jobs: [model, scores], take, awaitsRows, view, redirection };
}

/** @type {(name: string, scored: import("./result.js").Labelling, first?: Shown) => unknown} */
function scoreTable(name, { names, sizes, n_rows: nRows, warnings, formula }, first) {
  const legend = legendOf(names, first?.result.colors);
  const rows = sizes
    .slice(0, MOST_SHOWN)
    .map((size, j) => [
      segmentLabel(legend, j),
      size,
      formatPercent(size / (nRows || 1)),
      ...(first ? [formatPercent(first.result.sizes[j] / first.result.n_rows)] : []),
    ]);
  const headings = ["Segment", "Rows", "Share", ...(first ? ["Share in the first table"] : [])];
  return [
    html`<p role="status">${counted(nRows, "row")} of ${name} scored.</p>`,
    formula && remark(formula),
    warningList(warnings),
    dataTable({ label: "Scored rows by segment", columns: headings, rows, numeric: [2, 3] }),
  ];
}
