// Where a view's table comes from, and how it is read: the inputs `file` and `reading`.
import "./source.css";
import { counted } from "../../charts/numbers.js";
import { checkHandheldLimit } from "../../engine/device.js";
import { Derivation } from "../../state/derivation.js";
import { pick, same } from "../../state/same.js";
import { openingBar, previousSettings } from "../files.js";
import { html } from "../html.js";
import { button, folded } from "../parts.js";
import { pasteBox } from "./paste.js";
import { createPreview } from "./preview.js";
import { ambiguityList, noteList, orderFields, readingFields } from "./reading.js";

/**
 * @typedef {import("./types.d.ts").Preview} Preview
 * @typedef {import("./types.d.ts").Reading} Reading
 * @typedef {import("../../engine/session.js").Session<Preview>} Table
 */

const ACCEPT = ".csv,.tsv,.tab,.txt,.dat,.xlsx,.xlsm,.xlsb,.xls,.ods,.parquet,.npy,.fvecs,.json";
const KEYS = ["file", "reading"];

/** @param {{name: string}} [file] */
export const isJson = (file) => /\.json$/i.test(file?.name ?? "");

/**
 * @param {object} options
 * @param {import("../../state/store.js").Store} options.store
 * @param {import("../../engine/session.js").Session} options.session
 * @param {Record<string, object>} options.samples the inputs of each, by its label
 * @param {string} options.noun what to drop
 * @param {(file: File) => void} [options.onPasted] takes pasted cells, in place of `openFile`
 * @param {boolean} [options.streams] whether the view can work from a sample of a very large file
 */
export function createTableSource({ store, session, samples, noun, streams, onPasted }) {
  /** @type {Derivation<Record<string, any>, Table>} */
  const job = new Derivation({
    inputs: () => store.values.file && !isJson(store.values.file) && pick(store.values, KEYS),
    async work({ file, reading: { settled: _, ...reading } }, how) {
      checkHandheldLimit(file);
      return session.next("source.load", { file, may_sample: streams, ...reading }, how);
    },
    onRefusal: (error) => store.retract(KEYS, error),
  });
  /** @param {Reading} reading */
  const change = (reading) => store.set({ reading });
  const openFile = (/** @type {File} */ file) => store.startOver({ file });
  const openText = (/** @type {string} */ text) =>
    (onPasted ?? openFile)(new File([text], "pasted cells.csv"));
  const [paste, preview] = [pasteBox(openText), createPreview()];

  function findings() {
    const { file, reading } = store.values;
    const table = same(job.result?.inputs.file, file) && job.result?.value.value;
    if (!table) return file && html`<p class="source-name">${file.name}</p>`;
    const size = `${counted(table.n_rows, "row")}, ${counted(table.columns.length, "column")}`;
    return [
      folded(
        html`<span class="source-summary" role="status"><b>${table.name}</b> <span
          class="muted">${size}</span></span><small>See how it was read</small>`,
        html`<div class="stack source-preview">
          ${preview(table, reading, change)}${!table.is_array && readingFields(table, reading, change)}
          ${orderFields(table, reading, change)}
        </div>`,
      ),
      html`<div class="source-findings">${[
        ambiguityList(table.ambiguities, reading, change),
        noteList(table.notes),
      ]}</div>`,
    ];
  }

  return {
    job,
    openFile,
    openText,
    /**
     * Whether results of this file may be shown: it is the present one, or its successor may yet
     * be refused.
     * @param {unknown} file
     */
    isOnShow: (file) => same(file, store.values.file) || job.phase === "running",

    /** A file that could not be read may yet be, with another separator or header. */
    remedies() {
      const { error, refused: { file, reading } = {} } = store.refusal.value ?? {};
      const mayHelp = Object(error).options?.length || Object.keys(reading ?? {}).length;
      if (!mayHelp || isJson(file) || same(file, store.values.file)) return;
      const fields = readingFields(null, reading, (next) =>
        store.startOver({ file, reading: next }),
      );
      return html`<div class="source-remedies">${fields}</div>`;
    },

    /** @param {...unknown} more */
    view: (...more) => html`<div class="stack source">
      ${openingBar(
        { noun, formats: "CSV, Excel, ODS, Parquet or .npy", accept: ACCEPT, name: "table" },
        paste.opener(),
        html`<span class="muted small">or try</span>`,
        Object.entries(samples).map(([label, inputs]) =>
          button(label, () => store.startOver(inputs)),
        ),
      )}
      ${paste.box()}${findings()}${previousSettings(store)}${more}
    </div>`,
  };
}
