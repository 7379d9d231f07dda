/** The front page: k-means to play with, then to read about. */
import "./learn.css";
import { formatPercent } from "../../charts/numbers.js";
import { pictureAt } from "../../charts/recording.js";
import { prefersStillness } from "../../charts/stage/stage.js";
import { el, fill } from "../../controls/element.js";
import { folded, viewHead } from "../../controls/parts.js";
import { linkedSettings } from "../../state/address.js";
import { CONTROLS, follow } from "./controls.js";
import { createFigure } from "./figure.js";
import { createFindings } from "./lessons/findings.js";
import { createLessons } from "./lessons/lessons.js";
import { createTakeaways } from "./lessons/takeaways.js";
import { createCloserLook, PANEL_OPTION } from "./panels/closer.js";
import { OPTIONS, PRESETS, presetOf } from "./presets.js";
import { thumbnail } from "./thumbnail.js";
import { createTools } from "./tools.js";

/**
 * @param {import("./figure.js").Figure} figure
 * @param {import("../../state/settings.js").Settings} settings
 */
function presetStrip(figure, settings) {
  const buttons = PRESETS.map(
    ({
      title,
      values,
      runs: {
        mean: { recording },
      },
    }) => {
      const { labels } = pictureAt(recording, recording.frames.length - 1);
      const onPick = () => figure.load(values);
      return thumbnail({ points: recording.points }, { centers: [], labels }, { title, onPick });
    },
  );
  follow(settings, (values) => {
    const current = presetOf(values);
    buttons.forEach((button, i) => {
      button.ariaCurrent = `${PRESETS[i] === current}`;
    });
  });
  const label = "Presets, from easy to treacherous";
  return el("div", { class: "learn-presets", role: "group", "aria-label": label }, buttons);
}

/**
 * @param {HTMLElement} root
 * @returns {import("../view.js").View}
 */
export function mount(root) {
  const settings = linkedSettings("learn", [...OPTIONS, PANEL_OPTION]);
  const figure = createFigure(settings, {
    opening: { play: true, repeat: !settings.spell().length },
    onLayout: () => tools.drawHandles(),
    onResult(run) {
      const wrong = run.misassigned;
      fill(
        verdict,
        wrong != null && ["Misassigned at the end", el("b", null, formatPercent(wrong))],
      );
      takeaways.update(run);
      closer.refresh();
    },
  });
  const tools = createTools(figure, settings);
  const takeaways = createTakeaways(figure);
  const verdict = el("p", { class: "learn-verdict" });
  const controls = (/** @type {string} */ names) =>
    names.split(" ").map((name) => CONTROLS[name](settings));
  /** @type {(name: string, title: string, ...children: (Node | Node[])[]) => HTMLElement} */
  const side = (name, title, ...children) =>
    el("div", { class: `learn-side ${name}` }, el("h2", { class: "eyebrow" }, title), ...children);

  const middle = el("div", { class: "learn-middle", tabindex: -1 }, tools.element, figure.element);
  const bench = el(
    "div",
    { class: "learn-bench" },
    middle,
    side(
      "learn-run",
      "The run",
      controls("k center start method"),
      el("div", { class: "learn-actions" }, controls("run escape")),
      el("div", null, verdict, figure.playback.curve.element, figure.playback.numbers.element),
    ),
    side(
      "learn-points",
      "The points",
      controls("shape n groups spread imbalance outliers seed"),
      folded("Columns", controls("unit noise")),
    ),
  );

  function reveal() {
    middle.focus({ preventScroll: true });
    middle.scrollIntoView({ behavior: prefersStillness() ? "auto" : "smooth", block: "nearest" });
  }
  const closer = createCloserLook(figure, settings, (changes) => {
    const plain = { method: null, escape: null, centers: null };
    const start = settings.values.start.replace("hand", "random");
    figure.apply({ ...plain, start, ...changes }, { play: true });
    if (!("k" in changes)) reveal();
  });
  const lessons = createLessons((values) => {
    figure.load(values);
    reveal();
  });

  const lead =
    "It splits points into k groups with two small steps. Watch it, then try to break it.";
  fill(
    root,
    viewHead("How k-means finds groups, and how it fails", lead),
    presetStrip(figure, settings),
    bench,
    takeaways.element,
    closer.element,
    lessons.lessons,
    createFindings(),
    lessons.reference,
  );
  return {};
}
