/** The live figure: settings in, a run on the stage. The view and the embed are both built on it. */
import "./figure.css";
import { createPlayback } from "../../charts/playback.js";
import { pictureAt } from "../../charts/recording.js";
import { boundsOf } from "../../charts/stage/plane.js";
import { html } from "../../controls/html.js";
import { jobView, marked } from "../../controls/job.js";
import { engine } from "../../engine/engine.js";
import { Derivation, watch } from "../../state/derivation.js";
import { changedKeys, same } from "../../state/same.js";
import { byHand } from "./edits.js";
import { grouped, rounded } from "./places.js";
import { DEFAULTS, experimentOf, OUTLIER, presetOf } from "./presets.js";

/**
 * @typedef {import("./presets.js").Watched} Watched
 * @typedef {import("./presets.js").Values} Values
 * @typedef {import("../../charts/stage/plane.js").Box} Box
 * @typedef {import("../../charts/player.js").Start & {keepsView?: boolean}} Showing
 * @typedef {ReturnType<typeof createFigure>} Figure
 */

/** After these change, the reader wants to see how the run goes. After any other, how it ends. */
const WATCHED = ["shape", "center", "start", "run", "method", "escape"];
const DRAWN = ["painted", "erased", "strays", "outliers", "centers"];
/** A run this young is let finish, so that a dragged control shows results as it goes. */
const PATIENCE_MS = 200;
/** @type {Box} */
const BLANK = [-6, -4, 6, 4];

/**
 * @param {import("../../state/store.js").Store} store with at least `OPTIONS`
 * @param {object} [hooks]
 * @param {(run: Watched, index: number) => void} [hooks.onFrame]
 * @param {(run: Watched, values: Values) => void} [hooks.onResult]
 * @param {() => void} [hooks.onLayout]
 * @param {import("../../charts/playback.js").Setting} [hooks.setting] overrides the run's own
 * @param {Showing} [hooks.opening] how the first run is shown
 */
export function createFigure(store, hooks = {}) {
  const label = "The points, and the centres that k-means gives them";
  const playback = createPlayback({ label, onFrame, onCenterMove, onLayout: hooks.onLayout });
  const { stage, player } = playback;
  /** @type {{inputs: Values, showing: Showing} | undefined} how a run that was asked for is to be shown */
  let asked = { inputs: experimentOf(store.values), showing: hooks.opening ?? { play: true } };
  /** @type {{inputs: Values, run: Watched} | undefined} */
  let presented;
  /** @type {number[] | undefined} the centres under the reader's hand, ahead of Python's answer */
  let held;
  let [bounds, isLoading, isDragging] = [BLANK, false, false];
  const askedFor = (/** @type {Values} */ inputs) =>
    same(asked?.inputs, inputs) ? asked?.showing : undefined;

  /** @type {Derivation<Values, {run: Watched, showing?: Showing}>} */
  const job = new Derivation({
    inputs: () => experimentOf(store.values),
    async work(inputs, how) {
      const showing = askedFor(inputs);
      return {
        showing,
        run: presetOf(inputs)?.runs[inputs.center] ?? (await engine.call("learn", inputs, how)),
      };
    },
    patience: () => PATIENCE_MS,
  });
  watch(() => job.result, receive);

  /** @param {typeof job.result} result */
  function receive(result) {
    if (!result) return;
    const { inputs, value } = result;
    const { points, frames } = value.run.recording;
    const wished = askedFor(inputs) ?? value.showing;
    const showing = wished ?? usualShowing(inputs, points);
    if (askedFor(inputs)) asked = undefined;
    if (!wished) held = undefined;
    if (!showing.keepsView)
      bounds = points.length > 4 ? boundsOf(points, frames[0].centers) : BLANK;
    presented = { inputs, run: value.run };
    present({
      ...showing,
      at: showing.at === Infinity ? value.run.n_frames_unaided - 1 : showing.at,
    });
    hooks.onResult?.(value.run, inputs);
  }

  /** @type {(inputs: Values, points: ArrayLike<number>) => Showing} */
  function usualShowing(inputs, points) {
    const changed = changedKeys(presented?.inputs ?? {}, inputs);
    if (changed.join() === "escape" && inputs.escape) return { at: Infinity, play: true };
    if (inputs.start === "hand" && !inputs.centers) return { at: 0 };
    if (changed.some((name) => WATCHED.includes(name))) return { play: true };
    // Undoing a stroke should not move the canvas.
    const isDrawing =
      changed.every((name) => DRAWN.includes(name)) && changed.join() !== "outliers";
    return { at: -1, keepsView: isDrawing && isInView(points) };
  }

  /** @param {ArrayLike<number>} points */
  function isInView(points) {
    const plane = stage.plane();
    if (!plane) return false;
    const [x0, y0, x1, y1] = boundsOf(points);
    const [[left, right], [bottom, top]] = [plane.x.domain(), plane.y.domain()];
    return x0 >= left && x1 <= right && y0 >= bottom && y1 <= top;
  }

  /** @type {(frame: unknown, index: number) => void} */
  function onFrame(_frame, index) {
    if (!isLoading && !isDragging) held = undefined;
    if (presented) hooks.onFrame?.(presented.run, index);
  }

  /** @param {number} index */
  function describe(index) {
    const frame = presented?.run.recording.frames[player.index()];
    const { top_chance: top } = /** @type {{top_chance?: number}} */ (frame);
    const chance = top && frame?.emphasis && 100 * top * frame.emphasis[index];
    if (chance !== undefined) return `Chance of coming next: ${chance.toPrecision(2)}%`;
    const group = Number(presented?.run.truth[index]);
    return group === OUTLIER ? "An outlier" : group < 0 ? "In no true group" : trueGroup(group);
  }

  /** @param {Showing} showing */
  function present(showing) {
    if (!presented) return;
    const { recording, setting } = presented.run;
    isLoading = true;
    playback.load(recording, { ...setting, bounds, describe, ...hooks.setting }, showing);
    isLoading = false;
    showHeld();
  }

  function showHeld() {
    if (!presented || !held) return;
    stage.show({ ...pictureAt(presented.run.recording, player.index()), centers: held, trail: [] });
  }

  /**
   * Changes settings, and says how the run that follows is shown.
   * @type {(changes: Values, showing: Showing) => void}
   */
  function apply(changes, showing) {
    store.set(changes);
    asked = { inputs: experimentOf(store.values), showing };
    job.retry();
    if (job.current) receive(job.result);
  }

  /** The centres on show. While they are still being seeded, those that the start ends with. */
  function centersOnShow() {
    const frames = presented?.run.recording.frames ?? [];
    const { length } = frames.at(-1)?.centers ?? [];
    return grouped(
      held ??
        frames.slice(player.index()).find((each) => each.centers.length === length)?.centers ??
        [],
    );
  }

  /**
   * The centres on show, with this one moved, become the start.
   * @type {(center: number, position: [number, number], done: boolean) => void}
   */
  function onCenterMove(center, position, done) {
    const plane = stage.plane();
    if (!plane) return;
    const places = centersOnShow().map((place, i) =>
      rounded(i === center ? position : place, plane),
    );
    // A key press is not followed by playing, which would carry the centre away from the next one.
    const isDropped = done && isDragging;
    isDragging = !done;
    player.pause();
    held = isDropped ? undefined : places.flat();
    showHeld();
    apply(byHand(store.values, places), { at: 1, play: isDropped, keepsView: true });
  }

  return {
    job,
    playback,
    apply,
    centersOnShow,
    /** The run on the stage, and the settings that it was made with. */
    presented: () => presented,
    view: () =>
      html`<div class="learn-figure" data-state=${job.phase}>${marked(job, playback.element)}${jobView([job])}</div>`,
    /**
     * Replaces every setting of the experiment.
     * @param {Values} values
     */
    load(values) {
      held = undefined;
      apply({ ...DEFAULTS, ...values }, { play: true });
    },
    /** @param {Box} box what the stage keeps in view, until the points are generated anew */
    look(box) {
      bounds = box;
      present({ at: player.index() });
    },
    dispose() {
      job.dispose();
      playback.dispose();
    },
  };
}

const trueGroup = (/** @type {number} */ group) => `True group ${String.fromCharCode(65 + group)}`;
