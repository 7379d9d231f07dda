/** The live figure: settings in, a run on the stage. The view and the embed are both built on it. */
import "./figure.css";
import { createPlayback } from "../../charts/playback.js";
import { pictureAt } from "../../charts/recording.js";
import { boundsOf } from "../../charts/stage/plane.js";
import { el } from "../../controls/element.js";
import { createJob } from "../../controls/job.js";
import { engine } from "../../engine/engine.js";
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
/** A run this young is let finish, so that a dragged control shows results as it goes. */
const PATIENCE_MS = 200;
/** @type {Box} */
const BLANK = [-6, -4, 6, 4];

/**
 * @param {import("../../state/settings.js").Settings} settings with at least `OPTIONS`
 * @param {object} [hooks]
 * @param {(frame: import("../../charts/recording.js").Frame, index: number) => void} [hooks.onFrame]
 * @param {(run: Watched) => void} [hooks.onResult]
 * @param {() => void} [hooks.onLayout]
 * @param {() => import("../../charts/playback.js").Setting} [hooks.setting] overrides the run's own
 * @param {Showing} [hooks.opening] how the first run is shown
 */
export function createFigure(settings, hooks = {}) {
  const label = "The points, and the centres that k-means gives them";
  const playback = createPlayback({ label, onFrame, onCenterMove, onLayout: hooks.onLayout });
  const { stage, player } = playback;
  const job = createJob();
  const element = el("div", { class: "learn-figure" }, playback.element, job.element);

  /** @type {Watched | undefined} */
  let run;
  /** @type {Showing | undefined} */
  let wanted = hooks.opening ?? { play: true };
  /** @type {number[] | undefined} the centres under the reader's hand, ahead of Python's answer */
  let held;
  let [bounds, isLoading, isDragging, isApplying] = [BLANK, false, false, false];
  let [began, timer] = [0, 0];

  /**
   * @param {import("../../charts/recording.js").Frame} frame
   * @param {number} index
   */
  function onFrame(frame, index) {
    if (!isLoading && !isDragging) held = undefined;
    hooks.onFrame?.(frame, index);
  }

  /** @param {number} index */
  function describe(index) {
    const frame = run?.recording.frames[player.index()];
    const { top_chance: top } = /** @type {{top_chance?: number}} */ (frame);
    const chance = top && frame?.emphasis && 100 * top * frame.emphasis[index];
    if (chance !== undefined) return `Chance of coming next: ${chance.toPrecision(2)}%`;
    const group = Number(run?.truth[index]);
    return group === OUTLIER ? "An outlier" : group < 0 ? "In no true group" : trueGroup(group);
  }

  /** @param {Showing} showing */
  function present(showing) {
    if (!run) return;
    const { recording, setting } = run;
    isLoading = true;
    playback.load(recording, { ...setting, bounds, describe, ...hooks.setting?.() }, showing);
    isLoading = false;
    showHeld();
  }

  function showHeld() {
    if (!run || !held) return;
    stage.show({ ...pictureAt(run.recording, player.index()), centers: held, trail: [] });
  }

  /**
   * @param {Watched} next
   * @param {Showing} showing
   */
  function receive(next, showing) {
    const { points, frames } = next.recording;
    const at = showing.at === Infinity ? next.n_frames_unaided - 1 : showing.at;
    if (!showing.keepsView)
      bounds = points.length > 4 ? boundsOf(points, frames[0].centers) : BLANK;
    run = next;
    present({ ...showing, at });
    hooks.onResult?.(next);
  }

  async function compute() {
    clearTimeout(timer);
    const [values, showing] = [experimentOf(settings.values), wanted ?? {}];
    const recorded = presetOf(values)?.runs[values.center];
    const started = performance.now();
    [began, timer, wanted] = [started, 0, undefined];
    element.dataset.state = "running";
    /** @type {Watched | undefined} */
    const next = await job.run(async (how) => recorded ?? engine.call("learn", values, how));
    if (began !== started) return;
    began = 0;
    if (next) receive(next, showing);
    if (timer) compute();
    else element.dataset.state = next ? "done" : "failed";
  }

  function request() {
    const age = performance.now() - began;
    if (!began || age > PATIENCE_MS) compute();
    else timer ||= window.setTimeout(compute, PATIENCE_MS - age);
  }

  /**
   * Changes settings, and says how the run that follows is shown.
   * @param {Values} changes
   * @param {Showing} showing
   */
  function apply(changes, showing) {
    isApplying = true;
    settings.set(changes);
    isApplying = false;
    wanted = showing;
    request();
  }

  /**
   * The centres on show, with this one moved, become the start.
   * @param {number} center
   * @param {[number, number]} position
   * @param {boolean} done
   */
  function onCenterMove(center, position, done) {
    const plane = stage.plane();
    if (!run || !plane) return;
    const shown = held ?? run.recording.frames[player.index()].centers;
    const places = grouped(shown).map((place, i) =>
      rounded(i === center ? position : place, plane),
    );
    // A key press is not followed by playing, which would carry the centre away from the next one.
    const isDropped = done && isDragging;
    isDragging = !done;
    player.pause();
    held = isDropped ? undefined : places.flat();
    showHeld();
    const method = settings.values.method.replace("bisecting", "lloyd");
    const changes = { start: "hand", centers: places.join(), method, escape: false };
    apply(changes, { at: 1, play: isDropped, keepsView: true });
  }

  settings.subscribe((values, changed) => {
    if (isApplying || !changed.some((name) => name in DEFAULTS)) return;
    held = undefined;
    if (changed.join() === "escape" && values.escape) wanted = { at: Infinity, play: true };
    else if (values.start === "hand" && !values.centers) wanted = { at: 0 };
    else wanted = changed.some((name) => WATCHED.includes(name)) ? { play: true } : { at: -1 };
    request();
  });
  queueMicrotask(compute);

  return {
    element,
    playback,
    apply,
    run: () => run,

    /**
     * Replaces every setting of the experiment.
     * @param {Values} values
     * @param {Showing} [showing]
     */
    load(values, showing = { play: true }) {
      held = undefined;
      apply({ ...DEFAULTS, ...values }, showing);
    },

    /** @param {Box} box what the stage keeps in view, until the points are generated anew */
    look(box) {
      bounds = box;
      present({ at: player.index() });
    },
  };
}

const trueGroup = (/** @type {number} */ group) => `True group ${String.fromCharCode(65 + group)}`;
