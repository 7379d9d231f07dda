// The table view: from a dropped file to explained segments.
import "./table.css";
import { createPlayback } from "../../charts/playback.js";
import { el, fill } from "../../controls/element.js";
import { createJob } from "../../controls/job.js";
import { button, figures, folded, notice, stack, viewHead } from "../../controls/parts.js";
import { createTableSource } from "../../controls/source/index.js";
import { assetFile } from "../../engine/assets.js";
import { Session } from "../../engine/session.js";
import { legendOf, remark } from "./legend.js";
import { createPanel } from "./panel.js";
import { createResults } from "./results.js";
import { saveButtons } from "./saving.js";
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

  const [job, saving] = [createJob({ onCancel: () => setPhase("stopped") }), createJob()];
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
        scoring.forgetModel();
        panel.forget();
      }
      introduce = async () => panel.offer(await session.call("table.survey"), sample?.recipe);
      start(0);
    },
  });

  const save = saveButtons({ session, job: saving, task: "table.export", sourceName });
  const download = save("Download rows with their clusters", "csv", "primary");
  const again = button("Find the segments", () => start(0), "primary");
  const outcome = el("div", { class: "stack table-outcome" });
  const stage = stack(playback.element, playback.curve.element, playback.numbers.element);
  const controls = stack(outcome, panel.main, download, again, saving.element, panel.rare);
  const body = el(
    "div",
    { class: "table-body" },
    folded("Preview, and how the file is read", source.preview),
    el("div", { class: "workbench" }, el("div", { class: "table-stage" }, stage), controls),
    results.element,
  );
  const lead =
    "Drop a spreadsheet, and get named, explained segments and a model that scores next month’s file.";
  fill(root, viewHead("Segment a table", lead), source.element, body, scoring.element, job.element);
  job.element.classList.add("table-job");
  setPhase("empty");

  /** @param {"empty" | "running" | "stopped" | "done"} phase */
  function setPhase(phase) {
    root.dataset.phase = phase;
    body.hidden = phase === "empty";
    again.hidden = phase !== "stopped";
    download.hidden = phase === "stopped";
    download.disabled = phase !== "done";
    for (const part of [outcome, stage, results.element]) {
      part.hidden = !result;
      part.classList.toggle("is-stale", phase !== "done");
    }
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
      choice && el("p", { class: "verdict", role: "status" }, verdictOf(choice)),
      found.device !== "cpu" && remark(`Clustered on the ${found.device.replace("gpu", "GPU")}.`),
      found.warnings.map((warning) => notice("warning", warning)),
    );
    const scene = {
      cells: picture.has_cells,
      xLabel: picture.x_label,
      yLabel: picture.y_label,
      note: picture.note,
      colors: legendOf(found).colors,
      describe: (/** @type {number} */ point) => `Line ${picture.lines[point]}`,
    };
    playback.load(picture.recording, scene);
    playback.curve.element.hidden = picture.recording.frames.length < 2;
    panel.show(found);
    results.show(found);
  }

  return {
    openFile(file) {
      if (!isModel(file)) return source.openFile(file);
      scoring.element.scrollIntoView();
      scoring.openModel(file);
    },
    openText: source.openText,
  };
}

/** @param {import("./result.js").Choice} choice */
const verdictOf = ({ verdict, k }) =>
  verdict === "no clear groups"
    ? "There are no clear groups, so any k is only a handy cut."
    : `There are ${verdict}, and ${k} fit best.`;
