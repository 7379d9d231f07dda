/** The front page: k-means to play with, then to read about. */
import "./learn.css";
import { signal } from "@preact/signals-core";
import { formatNumber, formatPercent } from "../../charts/numbers.js";
import { pictureAt } from "../../charts/recording.js";
import { prefersStillness } from "../../charts/stage/stage.js";
import { thumbnail } from "../../charts/thumbnail.js";
import { html, show } from "../../controls/html.js";
import { marked } from "../../controls/job.js";
import { folded, viewHead } from "../../controls/parts.js";
import { asNewEntry } from "../../state/address.js";
import { Store } from "../../state/store.js";
import { CONTROLS } from "./controls.js";
import { createFigure } from "./figure.js";
import { createFindings } from "./lessons/findings.js";
import { createLessons } from "./lessons/lessons.js";
import { createCloserLook, PANEL_OPTION } from "./panels/closer.js";
import { hasCenters, OPTIONS, PRESETS, presetOf } from "./presets.js";
import { takeaways } from "./takeaways.js";
import { createTools } from "./tools.js";

const TITLE = "How k-means finds groups, and how it fails";
const LEAD = "It splits points into k groups with two small steps. Watch it, then try to break it.";

export const createStore = () =>
  new Store([...OPTIONS, PANEL_OPTION], { handmade: ["painted", "erased", "strays"] });

const PICTURES = PRESETS.map(({ runs: { mean } }) => ({
  scene: { points: mean.recording.points },
  picture: {
    centers: [],
    labels: pictureAt(mean.recording, mean.recording.frames.length - 1).labels,
  },
}));

/** @type {import("../view.js").ViewModule["mount"]} */
export function mount(root, store) {
  const objective = signal("");
  const figure = createFigure(store, {
    opening: { play: true, repeat: !store.spell().length },
    onLayout: () => tools.drawHandles(),
    onFrame({ recording }, index) {
      const value = recording.frames[index].objective;
      objective.value = value === undefined ? "–" : formatNumber(value);
    },
  });
  const [tools, findings] = [createTools(figure, store), createFindings()];

  function reveal() {
    const middle = /** @type {HTMLElement} */ (root.querySelector(".learn-middle"));
    middle.focus({ preventScroll: true });
    middle.scrollIntoView({ behavior: prefersStillness() ? "auto" : "smooth", block: "nearest" });
  }

  const load = (/** @type {object} */ values) => asNewEntry("learn", () => figure.load(values));
  const closer = createCloserLook(figure, store, (changes) => {
    const plain = { method: null, escape: null, centers: null };
    const start = store.values.start.replace("hand", "random");
    figure.apply({ ...plain, start, ...changes }, { play: true });
    if (!("k" in changes)) reveal();
  });
  const lessons = createLessons((values) => {
    load(values);
    reveal();
  });
  const controls = (/** @type {string} */ names) =>
    names.split(" ").map((name) => CONTROLS[name](store));

  function presets() {
    const current = presetOf(store.values);
    return PRESETS.map((preset, i) =>
      thumbnail(PICTURES[i].scene, PICTURES[i].picture, {
        title: preset.title,
        isCurrent: preset === current,
        onPick: () => load(preset.values),
      }),
    );
  }

  function scores() {
    const { job, playback } = figure;
    const wrong = job.result?.value.run.misassigned;
    return marked(
      { matches: job.matches || !job.result },
      html`<div>
        <p class="learn-verdict">${wrong != null && html`Misassigned at the end <b>${formatPercent(wrong)}</b>`}</p>
        <div ?hidden=${!hasCenters(job.result?.inputs ?? store.values)}>
          ${playback.curve.element}${playback.numbers.element}
        </div>
      </div>`,
    );
  }

  // The objective changes with every frame, which is too often to draw the whole view for.
  const reading = document.createElement("p");
  reading.className = "learn-objective";
  show(
    reading,
    () =>
      html`${figure.job.result?.value.run.setting.objective} <b>${figure.job.matches ? objective.value : "–"}</b>`,
  );

  show(
    root,
    () => html`${viewHead(TITLE, LEAD, "learn")}
      <div class="learn-presets" role="group" aria-label="Presets, from easy to treacherous">${presets()}</div>
      <div class="learn-bench">
        <div class="learn-middle" tabindex="-1">
          ${figure.view()}
          <div class="learn-actions" @click=${showStage}>${reading}${controls("run escape")}</div>
          ${tools.view()}
        </div>
        <div class="learn-side learn-run">
          <h2 class="eyebrow">The run</h2>
          ${controls("k center start method")}${scores()}
        </div>
        <div class="learn-side learn-points">
          <h2 class="eyebrow">The points</h2>
          ${controls("shape n groups spread imbalance outliers seed")}
          ${folded("Columns", controls("unit noise"), store.differs(["unit", "noise"]))}
        </div>
      </div>
      ${takeaways(figure)}${closer.view()}${lessons.text()}${findings.view()}${lessons.reference()}`,
  );
  return { jobs: [figure.job, closer.job, lessons.job, findings.job] };
}

/**
 * What a button does must be seen, also on a phone that has scrolled the stage away.
 * @param {any} event
 */
function showStage({ target }) {
  if (!target.closest("button")) return;
  target.closest(".learn-middle").querySelector(".stage-plot").scrollIntoView({ block: "nearest" });
}
