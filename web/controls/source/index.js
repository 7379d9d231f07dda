// Where a view's table comes from, and how it is read. Python keeps it as `state["table"]`.
import "./source.css";
import { counted } from "../../charts/numbers.js";
import { el, fill, refill } from "../element.js";
import { openingBar } from "../files.js";
import { createJob } from "../job.js";
import { button, folded, stack } from "../parts.js";
import { columnPreview } from "./preview.js";
import { ambiguityList, noteList, readingFields } from "./reading.js";

/** @typedef {import("./types.d.ts").Preview} Preview */
/** @typedef {import("./types.d.ts").Reading} Reading */
/** @typedef {{label: string, file: () => Promise<File>}} Sample */

const ACCEPT = ".csv,.tsv,.tab,.txt,.dat,.xlsx,.xlsm,.xlsb,.xls,.ods,.npy,.fvecs,.json";

/**
 * @template {Sample} Offered
 * @param {object} options
 * @param {import("../../engine/session.js").Session} options.session
 * @param {(table: Preview, origin: {isNewFile: boolean, sample?: Offered}) => void} options.onLoad
 *   called for each new file, and whenever the user changes how it is read
 * @param {() => void} [options.onStart] called before that: stop what works on the old table
 * @param {Offered[]} [options.samples]
 * @param {string} [options.noun] what to drop
 * @param {boolean} [options.streams] whether the view can work from a sample of a very large file
 */
export function createTableSource({ session, onLoad, onStart, samples = [], noun, streams }) {
  const job = createJob();
  const summary = el("span", { class: "source-summary", role: "status" });
  const findings = el("div", { class: "source-findings" });
  const remedies = el("div", { class: "source-remedies" });
  const preview = el("div", { class: "stack source-preview" });
  const fold = folded(el("span", null, summary, el("small", null, "See how it was read")), preview);
  fold.hidden = true;
  /** @type {{file: File, reading: Reading, table: Preview, sample?: Offered} | undefined} */
  let loaded;
  /** @type {File | undefined} the file whose cells Python is known to hold */
  let held;
  /** @type {Map<string, import("./types.d.ts").Ambiguity>} settled ones stay, to be undone */
  const ambiguities = new Map();

  /**
   * @param {File | (() => Promise<File>)} origin
   * @param {Reading} reading
   * @param {Offered} [sample]
   */
  async function load(origin, reading, sample) {
    onStart?.();
    fill(remedies);
    const is_same_file = origin === held;
    if (!is_same_file) held = undefined;
    /** @type {string[] | undefined} the options that a failure names */
    let problem;
    const result = await job.run(async (how) => {
      const file = origin instanceof File ? origin : await origin();
      /** @type {Preview} */
      const table = await session
        .call("source.load", { file, is_same_file, may_sample: streams, ...reading }, how)
        .catch((error) => {
          if (!how.signal.aborted) problem = error.options ?? [];
          throw error;
        });
      return { file, reading, table, sample };
    });
    if (!result) {
      if (origin === loaded?.file) show();
      else if (problem && origin instanceof File) offerRemedies(origin, reading, problem);
      return;
    }
    const isNewFile = result.file !== loaded?.file;
    if (isNewFile || reading.sheet !== loaded?.reading.sheet) ambiguities.clear();
    for (const found of result.table.ambiguities) ambiguities.set(found.finding, found);
    loaded = result;
    held = result.file;
    show();
    onLoad(result.table, { isNewFile, sample });
  }

  /**
   * A file that could not be read may yet be, with another separator or header.
   * @param {File} file
   * @param {Reading} reading
   * @param {string[]} options those that would mend it
   */
  function offerRemedies(file, reading, options) {
    const isTried = Object.keys(reading).length > 0;
    if (!isTried && options.length === 0) return;
    fold.open = false; // its like fields belong to the table that stays
    fill(
      remedies,
      readingFields(null, reading, (next) => load(file, next)),
    );
  }

  function show() {
    if (!loaded) return;
    const { file, reading, table, sample } = loaded;
    /** @param {Reading} next */
    const change = (next) => load(file, next, sample);
    const size = `${counted(table.n_rows, "row")}, ${counted(table.columns.length, "column")}`;
    fill(summary, el("b", null, table.name), " ", el("span", { class: "muted" }, size));
    fold.hidden = false;
    refill(
      findings,
      ambiguityList([...ambiguities.values()], reading, change),
      noteList(table.notes),
    );
    refill(
      preview,
      columnPreview(table, reading, change),
      !table.is_array && readingFields(table, reading, change),
    );
  }

  /** @param {File} file */
  function openFile(file) {
    bar.scrollIntoView({ block: "nearest" });
    load(file, {});
  }

  /**
   * Opens a file of the view's own in place of the table, which stays if that fails.
   * @template Result
   * @param {File} file
   * @param {(how: import("../job.js").How) => Promise<Result>} read
   */
  async function openOther(file, read) {
    bar.scrollIntoView({ block: "nearest" });
    onStart?.();
    fill(remedies);
    const result = await job.run(read);
    if (result) {
      loaded = held = undefined;
      fold.hidden = true;
      fill(findings, el("p", null, el("b", null, file.name)));
    }
    return result;
  }
  /** @param {string} text */
  const openText = (text) => openFile(new File([text], "pasted cells.csv"));
  /** @param {Offered} sample */
  const openSample = (sample) => load(sample.file, {}, sample);

  const paste = pasteBox(openText);
  const bar = openingBar(
    { noun: noun ?? "a table", formats: "CSV, Excel, ODS or .npy", accept: ACCEPT, name: "table" },
    paste.opener,
    samples.length > 0 && el("span", { class: "muted small" }, "or try"),
    samples.map((sample) => button(sample.label, () => openSample(sample))),
  );
  const element = stack(bar, paste.element, job.element, remedies, fold, findings);
  element.classList.add("source");
  return { element, stop: job.cancel, openFile, openOther, openText, openSample };
}

/**
 * Pasting works anywhere on the page; this box serves touch screens, and cells that are typed.
 * @param {(text: string) => void} onText
 */
function pasteBox(onText) {
  const area = el("textarea", {
    rows: 5,
    wrap: "off",
    spellcheck: "false",
    "aria-label": "Cells, with their header row",
    placeholder: "Paste cells, with their header",
  });
  /** @param {boolean} isOpen */
  const toggle = (isOpen) => {
    element.hidden = !isOpen;
    opener.ariaExpanded = `${isOpen}`;
    (isOpen ? area : opener).focus();
  };
  /** @param {string} text */
  const take = (text) => {
    toggle(false);
    onText(text);
  };
  // A large paste would freeze the box, so whole tables go straight to the reader.
  area.addEventListener("paste", (event) => {
    const text = event.clipboardData?.getData("text/plain") ?? "";
    if (area.value || !text.trim().includes("\n")) return;
    event.preventDefault();
    take(text);
  });
  const read = button("Read these cells", () => take(area.value));
  const element = el("div", { class: "source-paste", hidden: true }, area, read);
  const opener = button("Paste cells", () => toggle(Boolean(element.hidden)));
  opener.ariaExpanded = "false";
  return { element, opener };
}
