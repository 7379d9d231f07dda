// The table view: from a dropped file to explained segments.
import "./bench.css";
import "./table.css";
import { computed } from "@preact/signals-core";
import { METHOD_NAMES } from "../../charts/methods.js";
import { html, show } from "../../controls/html.js";
import { jobView, marked, runAgain } from "../../controls/job.js";
import { button, figures, remark, viewHead, warningList } from "../../controls/parts.js";
import { canSave, namedAfter, saveFrom } from "../../controls/saving.js";
import { createTableSource, isJson } from "../../controls/source/index.js";
import { asset } from "../../engine/assets.js";
import { Session } from "../../engine/session.js";
import { watch } from "../../state/derivation.js";
import { Downloads } from "../../state/downloads.js";
import { createBrowsing } from "./browsing.js";
import { legendOf } from "./legend.js";
import { columnControls, mainControls, rareControls } from "./panel/panel.js";
import { createPicture } from "./picture.js";
import { segmentCards } from "./results/cards.js";
import { createComparing } from "./results/comparing.js";
import { cutList } from "./results/cuts.js";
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
  if (!store.values.file) store.amend(SAMPLES.Customers);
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
  const result = computed(() => shown.value?.result);
  const browsing = createBrowsing(root, segments, shown);
  const picture = createPicture(segments, shown, browsing.pick);
  const comparing = createComparing(store, segments);
  watch(() => store.values.file, picture.reset);
  /** @type {import("../../state/job.js").Job[]} */
  const jobs = [source.job, survey, segments, naming, downloads, ...picture.jobs];
  jobs.push(...browsing.jobs, ...comparing.jobs, ...scoring.jobs);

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

  const results = createResults({
    store,
    shown,
    freshness,
    save,
    playback: picture.playback,
    comparison: comparing.fold,
  });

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
            look: found?.picture || found?.is_by_meaning ? "primary" : undefined,
            disabled: !canSave(segments),
          });
    const edit = (/** @type {string} */ next) =>
      store.set({ edits: [...store.values.edits, next] });
    const actions = { rename, browse: browsing.browse, edit: freshness.matches ? edit : undefined };
    const cards =
      shown.value && segmentCards(shown.value, store.values.names, browsing.browsed(), actions);
    const cuts = shown.value && cutList(shown.value, (k) => store.set({ k, edits: [] }));
    return html`${viewHead("Segment a table", LEAD, "table")}${source.view(scoring.redirection())}
      <div class="table-body" ?hidden=${!offered}>
        <div class="table-bench">
          <div class="stack">
            ${offered && mainControls(store, offered, latest)}
            <div class=${found ? "stage-place" : "stage-place is-vacant"}>
              <div class="stack" ?hidden=${!found}>
                ${marked(freshness, picture.stage())}${browsing.point()}${picture.controls()}
              </div>
            </div>
          </div>
          <div class="stack table-cards">
            ${found && marked(freshness, outcome(found), comparing.advice(), cuts, cards, notes(found))}${action}
          </div>
          <div class="stack table-controls">
            ${offered && [columnControls(store, offered, latest), rareControls(store, offered, found)]}
          </div>
        </div>
        ${browsing.list()}${results(canSave(segments))}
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
function outcome({ k, method, n_rows: nRows, n_left_out: nLeftOut, choice, findings, outcome }) {
  const rows = [nRows, ...(nLeftOut ? [nRows + nLeftOut] : [])];
  const verdict = choice?.verdict === "no clear groups" ? "is only a handy cut" : "fit best";
  return html`<div class="table-outcome">
    ${figures([
      ["Segments", k],
      ["Rows", rows.map((count) => count.toLocaleString("en")).join(" of ")],
      ["Silhouette", findings.silhouettes?.score.toFixed(2) ?? "–"],
      ...(method === "k-means"
        ? []
        : [/** @type {[string, string]} */ (["Method", METHOD_NAMES[method]])]),
      ...(outcome ? [/** @type {[string, string]} */ (["In all rows", outcome.overall.text])] : []),
    ])}
    ${choice && html`<p class="verdict" role="status">There are ${choice.verdict}, and ${choice.k} ${verdict}.</p>`}
  </div>`;
}

/** @param {Result} result */
function notes({ device, formula, warnings }) {
  return html`<div class="stack table-notes" ?hidden=${!formula && device === "cpu" && !warnings.length}>
    ${formula && remark(formula)}
    ${device !== "cpu" && remark(`Clustered on the ${device.replace("gpu", "GPU")}.`)}
    ${warningList(warnings)}
  </div>`;
}
