/** A stage, its player and the objective's curve, wired together to show a recording. */
import { createCurve } from "./curve.js";
import { createNumbers } from "./numbers-table.js";
import { createPlayer } from "./player.js";
import { captionAt, pictureAt, whyStopped } from "./recording.js";
import { inUnits } from "./stage/axes.js";
import { createStage } from "./stage/stage.js";

/**
 * @typedef {import("./recording.js").Recording} Recording
 * @typedef {import("./recording.js").Frame} Frame
 * @typedef {import("./recording.js").Nouns} Nouns
 *
 * @typedef {object} Wording
 * @property {Nouns} [nouns] point and centre, unless given
 * @property {string} [objective] the curve's title
 *
 * @typedef {Omit<import("./stage/stage.js").Scene, "points"> & Wording} Setting
 * @typedef {ReturnType<typeof createPlayback>} Playback
 */

/**
 * Where each frame lies along the curve: the nth assignment at n, and its move half a round later.
 * @param {Frame[]} frames
 */
function roundsOf(frames) {
  let round = 0;
  return frames.map(({ beat, labels }) => {
    if (labels && beat !== "seed") round += 1;
    return labels || !round ? round : round + 0.5;
  });
}

/**
 * An axis with ticks of its own is marked in other units than the centres are given in.
 * @type {(label: string, ticks?: unknown[]) => string}
 */
const heading = (label, ticks) => (ticks?.length ? `${label}, as clustered` : label);

/**
 * `element` holds the stage and the player. Put `curve.element` and `numbers.element` (the
 * centres as a table) wherever they suit.
 * @param {import("./stage/stage.js").StageOptions & Wording &
 *   {onFrame?: (frame: Frame, index: number) => void}} options
 */
export function createPlayback(options) {
  /** @type {Recording} */
  let recording = { points: [], frames: [] };
  /** @type {Setting} */
  let setting = {};
  /** @type {number[]} */
  let rounds = [];
  let isNew = false;

  const stage = createStage(options);
  const numbers = createNumbers("Show the centres");
  const player = createPlayer({ watched: stage.element, onFrame: showFrame });
  const curve = createCurve({
    title: "Inertia",
    xLabel: "Round",
    onSelect: (round) => player.seek(rounds.indexOf(round), true),
  });
  const element = document.createElement("div");
  element.className = "playback";
  element.append(stage.element, player.element);

  /** @param {import("./stage/stage.js").Picture} picture */
  function tabulate({ centers, labels = [] }) {
    const counts = new Array(centers.length / 2).fill(0);
    for (let i = 0; i < labels.length; i++) if (labels[i] in counts) counts[labels[i]] += 1;
    return {
      columns: [
        "Centre",
        heading(setting.xLabel ?? "x", setting.xTicks),
        heading(setting.yLabel ?? "y", setting.yTicks),
        "Points shown",
      ],
      rows: counts.map((count, label) => [
        label + (setting.firstNumber ?? 0),
        inUnits(centers[2 * label], setting.units?.[0]),
        inUnits(centers[2 * label + 1], setting.units?.[1]),
        count,
      ]),
    };
  }

  /**
   * @param {number} index
   * @param {number} duration
   */
  function showFrame(index, duration) {
    const picture = pictureAt(recording, index);
    if (isNew) stage.setScene({ ...setting, points: recording.points }, picture);
    else stage.show(picture, duration);
    isNew = false;
    curve.mark(rounds[index]);
    numbers.update(() => tabulate(picture));
    options.onFrame?.(recording.frames[index], index);
    const nouns = setting.nouns ?? options.nouns ?? { point: "point", center: "centre" };
    const [round, last] = [rounds[index], rounds[rounds.length - 1]].map(Math.floor);
    return {
      ...captionAt(recording, index, nouns),
      aside: index === recording.frames.length - 1 ? whyStopped(recording, nouns) : "",
      place: rounds.length < 2 ? "" : round ? `Round ${round} of ${last}` : "Start",
    };
  }

  return {
    element,
    stage,
    player,
    curve,
    numbers,

    /**
     * @param {Recording} next
     * @param {Setting} [nextSetting]
     * @param {import("./player.js").Start} [start] plays from the beginning, unless given
     */
    load(next, nextSetting = {}, start = { play: true }) {
      [recording, setting, rounds, isNew] = [next, nextSetting, roundsOf(next.frames), true];
      const name = setting.objective ?? "Inertia";
      const y = next.frames.map((frame) => frame.objective ?? null);
      curve.update({ series: [{ name, x: rounds, y }], title: name, dimsAhead: true });
      player.load(next.frames.length, start);
    },

    dispose: player.dispose,
  };
}
