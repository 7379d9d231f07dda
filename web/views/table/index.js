// The table view: from a dropped file to explained segments.
import "./table.css";
import { computed } from "@preact/signals-core";
import { createPlayback } from "../../charts/playback.js";
import { html, show } from "../../controls/html.js";
import { jobView, marked, runAgain } from "../../controls/job.js";
import { button, figures, remark, stack, viewHead, warningList } from "../../controls/parts.js";
import { canSave, namedAfter, saveFrom } from "../../controls/saving.js";
import { createTableSource, isJson } from "../../controls/source/index.js";
import { asset } from "../../engine/assets.js";
import { Session } from "../../engine/session.js";
import { watch } from "../../state/derivation.js";
import { Downloads } from "../../state/downloads.js";
import { legendOf } from "./legend.js";
import { mainControls, rareControls } from "./panel/panel.js";
import { createResults } from "./results/results.js";
import { createScoring } from "./scoring.js";
import { createSegmenting } from "./segmenting.js";

export { createStore } from "./inputs.js";

/** @typedef {import("./result.js").Result} Result */

const LEAD =
  "Drop a spreadsheet, and get named, explained segments and a model that scores next month’s file.";
const SAMPLES = {
  Customers: { file: asset("made-up-customers.csv") },
  Penguins: { file: asset("penguins.csv") },
  "Orders (RFM)": { file: asset("made-up-orders.csv"), recipe: "rfm" },
};

/** @type {import("../view.js").ViewModule["mount"]} */
export function mount(root, store) {
  const [session, downloads] = [new Session(), new Downloads(store)];
  const source = createTableSource({
    store,
    session,
    samples: SAMPLES,
    noun: "a table",
    streams: true,
    onPasted: openFile,
  });
  const { survey, segments, naming, rename } = createSegmenting(store, source.job);

  /** The segments on show. They may be out of date, but are never those of another file. */
  const shown = computed(() => {
    const { inputs, value } = naming.result ?? {};
    if (!inputs || !value || !source.isOnShow(inputs.segments.file)) return;
    /** @type {Result} */
    const result = inputs.segments.session.value;
    return { result, legend: legendOf(value.value.names, result.colors) };
  });
  const freshness = {
    get matches() {
      return Boolean(segments.current) && segments.current?.session.value === shown.value?.result;
    },
  };
  const scoring = createScoring(store, session, naming, downloads, shown);
  const jobs = [source.job, survey, segments, naming, downloads, ...scoring.jobs];

  const playback = createPlayback({
    label: "The rows and their centres",
    nouns: { point: "row", center: "centre" },
  });
  const result = computed(() => shown.value?.result);
  watch(
    () => result.value,
    (found) => found && play(playback, found),
  );

  /** @type {(kind: string, ending: string) => void} */
  function save(kind, ending) {
    const [reserved, { values }] = [segments.reserve(), store];
    downloads.add(async (how) => {
      const named = await (await reserved(how))?.session.next(
        "table.recognise",
        { given: values.names },
        how,
      );
      if (!named) return;
      const options = { kind, sql_dialect: values.sql_dialect };
      await saveFrom(namedAfter(values.file.name, ending), named, "table.export", options, how);
      if (kind !== "sql") store.markSaved(values);
    });
  }

  const results = createResults({ store, shown, freshness, rename, save });

  function phase() {
    const phases = [source.job, survey, segments, naming].map((job) => job.phase);
    if (phases.includes("running")) return "running";
    return !store.values.file ? "empty" : naming.current ? "done" : "stopped";
  }

  show(root, () => {
    const [found, now] = [result.value, phase()];
    const offered = source.isOnShow(survey.result?.inputs.file) && survey.result?.value.value;
    const latest = freshness.matches ? found : undefined;
    root.dataset.phase = now;
    const action =
      now === "stopped"
        ? button("Find the segments", () => runAgain(jobs, store), { look: "primary" })
        : button("Download rows with their clusters", () => save("csv", "clusters.csv"), {
            look: "primary",
            disabled: !canSave(segments),
          });
    const stage = marked(
      freshness,
      playback.element,
      html`<div ?hidden=${(found?.picture.recording.frames.length ?? 0) < 2}>${playback.curve.element}</div>`,
      playback.numbers.element,
    );
    return html`${viewHead("Segment a table", LEAD)}${source.view(scoring.redirection())}
      <div class="table-body" ?hidden=${!offered}>
        <div class="workbench">
          <div class=${found ? "stage-place table-stage" : "stage-place is-vacant"}>
            <div ?hidden=${!found}>${stage}</div>
          </div>
          ${stack(
            found && marked(freshness, outcome(found)),
            offered && [
              mainControls(store, offered, latest),
              action,
              rareControls(store, offered, found),
            ],
          )}
        </div>
        ${results(canSave(segments))}
      </div>
      ${scoring.view()}${jobView(jobs, { view: root, store, remedies: source.remedies() })}`;
  });

  /** @param {File} file */
  function openFile(file) {
    if (isJson(file) || scoring.awaitsRows()) scoring.take(file);
    else source.openFile(file);
  }
  return { jobs, openFile, openText: source.openText };
}

/** @param {Result} result */
function outcome({ k, n_rows: nRows, n_left_out: nLeftOut, choice, findings, device, warnings }) {
  const rows = [nRows, ...(nLeftOut ? [nRows + nLeftOut] : [])];
  return html`<div class="stack table-outcome">
    ${figures([
      ["Segments", k],
      ["Rows", rows.map((count) => count.toLocaleString("en")).join(" of ")],
      ["Silhouette", findings.silhouettes?.score.toFixed(2) ?? "–"],
    ])}
    ${
      // That there are no clear groups is said among the warnings.
      choice &&
      choice.verdict !== "no clear groups" &&
      html`<p class="verdict" role="status">There are ${choice.verdict}, and ${choice.k} fit best.</p>`
    }
    ${device !== "cpu" && remark(`Clustered on the ${device.replace("gpu", "GPU")}.`)}
    ${warningList(warnings)}
  </div>`;
}

/** @type {(playback: import("../../charts/playback.js").Playback, result: Result) => void} */
function play(playback, { picture, names, colors }) {
  playback.load(picture.recording, {
    cells: picture.has_cells,
    xLabel: picture.x_label,
    yLabel: picture.y_label,
    xTicks: picture.x_ticks,
    yTicks: picture.y_ticks,
    note: picture.note,
    colors: legendOf(names, colors).colors,
    describe: (point) => `Row ${picture.lines[point]}`,
  });
}
