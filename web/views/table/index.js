// The table view: from a dropped file to explained segments.
import "./table.css";
import { createPlayback } from "../../charts/playback.js";
import { el, fill } from "../../controls/element.js";
import { createJob } from "../../controls/job.js";
import {
  button,
  figures,
  markStale,
  notice,
  remark,
  stack,
  viewHead,
} from "../../controls/parts.js";
import { createSaving } from "../../controls/saving.js";
import { createTableSource } from "../../controls/source/index.js";
import { assetFile } from "../../engine/assets.js";
import { Session } from "../../engine/session.js";
import { legendOf } from "./legend.js";
import { createPanel } from "./panel/panel.js";
import { createResults } from "./results/results.js";
import { createScoring, isModel } from "./scoring.js";

/** @typedef {import("./result.js").Result} Result */

const SAMPLES = [
  { label: "Customers", file: () => assetFile("made-up-customers.csv") },
  { label: "Penguins", file: () => assetFile("penguins.csv") },
  { label: "Orders (RFM)", file: () => assetFile("made-up-orders.csv"), recipe: "rfm" },
];
/** Long enough to tick a few columns in a row without starting a run for each. */
const SETTLING_MS = 200;

/**
 * @param {HTMLElement} root
 * @returns {import("../view.js").View}
 */
export function mount(root) {
  const session = new Session();
  /** @type {Result | undefined} */
  let result;
  /** @type {(() => Promise<void>) | undefined} sets the controls up for a table that is new to them */
  let introduce;
  let tableName = "";
  let timer = 0;

  const job = createJob({ floats: true, onCancel: () => setPhase("stopped") });
  const sourceName = () => tableName;
  const panel = createPanel(() => tableName && start(SETTLING_MS));
  const playback = createPlayback({
    label: "The rows and their centres",
    nouns: { point: "row", center: "centre" },
  });
  const scoring = createScoring(session);
  const results = createResults({
    session,
    sourceName,
    onSelectK: (k) => panel.settings.set({ k }),
    onLegend: (legend) => scoring.follow(result && { result, legend }),
  });
  const source = createTableSource({
    session,
    samples: SAMPLES,
    streams: true,
    onStart() {
      clearTimeout(timer);
      job.cancel();
      if (root.dataset.phase === "running") setPhase("stopped");
    },
    onLoad(table, { isNewFile, sample }) {
      tableName = table.name;
      if (isNewFile) {
        result = undefined;
        scoring.forget();
        panel.forget();
      }
      introduce = async () => panel.offer(await session.call("table.survey"), sample?.recipe);
      start(0);
    },
  });

  const saving = createSaving(session, "table.export", sourceName);
  const download = saving.button(
    "Download rows with their clusters",
    "csv",
    "clusters.csv",
    "primary",
  );
  const again = button("Find the segments", () => start(0), "primary");
  const outcome = el("div", { class: "stack table-outcome" });
  const stage = stack(playback.element, playback.curve.element, playback.numbers.element);
  const controls = stack(outcome, panel.main, download, again, saving.element, panel.rare);
  const body = el(
    "div",
    { class: "table-body" },
    el(
      "div",
      { class: "workbench" },
      el("div", { class: "stage-place table-stage" }, stage),
      controls,
    ),
    results.element,
  );
  const lead =
    "Drop a spreadsheet, and get named, explained segments and a model that scores next month’s file.";
  fill(root, viewHead("Segment a table", lead), source.element, body, scoring.element, job.element);
  setPhase("empty");

  /** @param {"empty" | "running" | "stopped" | "done"} phase */
  function setPhase(phase) {
    root.dataset.phase = phase;
    body.hidden = phase === "empty";
    again.hidden = phase !== "stopped";
    download.hidden = phase === "stopped";
    download.disabled = phase !== "done";
    const parts = [outcome, stage, results.element];
    for (const part of parts) part.hidden = !result;
    markStale(parts, phase !== "done");
    results.lock(phase !== "done");
    if (phase !== "done") scoring.follow(undefined);
  }

  /** @param {number} delay in milliseconds */
  function start(delay) {
    clearTimeout(timer);
    job.cancel();
    setPhase("running");
    timer = window.setTimeout(run, delay);
  }

  async function run() {
    /** @type {Result | undefined} */
    const found = await job.run(async (how) => {
      const pending = introduce;
      introduce = undefined;
      await pending?.();
      return session.call("table.segment", panel.values(), how);
    });
    if (found) show(found);
    else if (job.element.dataset.state === "failed") setPhase("stopped");
  }

  /** @param {Result} found */
  function show(found) {
    result = found;
    setPhase("done");
    const { picture, choice, k, findings } = found;
    const rows = found.n_rows.toLocaleString("en");
    fill(
      outcome,
      figures([
        ["Segments", k],
        [
          "Rows",
          found.n_left_out
            ? `${rows} of ${(found.n_rows + found.n_left_out).toLocaleString("en")}`
            : rows,
        ],
        ["Silhouette", findings.silhouettes?.score.toFixed(2) ?? "–"],
      ]),
      // That there are no clear groups is said among the warnings.
      choice &&
        choice.verdict !== "no clear groups" &&
        el(
          "p",
          { class: "verdict", role: "status" },
          `There are ${choice.verdict}, and ${choice.k} fit best.`,
        ),
      found.device !== "cpu" && remark(`Clustered on the ${found.device.replace("gpu", "GPU")}.`),
      found.warnings.map((warning) => notice("warning", warning)),
    );
    const scene = {
      cells: picture.has_cells,
      xLabel: picture.x_label,
      yLabel: picture.y_label,
      xTicks: picture.x_ticks,
      yTicks: picture.y_ticks,
      note: picture.note,
      colors: legendOf(found).colors,
      describe: (/** @type {number} */ point) => `Row ${picture.lines[point]}`,
    };
    playback.load(picture.recording, scene);
    playback.curve.element.hidden = picture.recording.frames.length < 2;
    panel.show(found);
    results.show(found);
  }

  return {
    openFile(file) {
      if (!isModel(file)) return source.openFile(file);
      source.stop();
      scoring.openModel(file);
    },
    openText: source.openText,
  };
}
