/** A recorded run, as `centroidal.reports.frames` writes it, and what each of its frames shows. */

/**
 * @typedef {object} Frame
 * @property {string} beat start, assign, move, escape, or any other word beside a `caption`
 * @property {ArrayLike<number>} centers flat x, y
 * @property {ArrayLike<number>} [labels] absent where the points keep the labels they had
 * @property {number} [iteration]
 * @property {number} [objective]
 * @property {number} [n_changed] among all rows, drawn or not
 * @property {string} [caption] replaces the beat's own
 * @property {ArrayLike<number>} [emphasis] 0 to 1 for each point, shown as its area
 * @property {ArrayLike<number>} [faded] 1 for each point that takes no part in this beat
 * @property {string[]} [colors] the clusters' own CSS colours
 *
 * @typedef {object} Recording
 * @property {ArrayLike<number>} points flat x, y
 * @property {Frame[]} frames
 * @property {string | null} [stop] settled, tolerance, max_iter, or a sentence
 *
 * @typedef {object} Nouns what a view calls things
 * @property {string} point
 * @property {string} center
 * @property {string} [middle] where a centre moves to: "mean" unless given
 */

/** Beats in which centres jump, so that their trails start afresh. */
const JUMPS = new Set(["start", "seed", "escape", "swap", "split"]);

/**
 * @param {Recording} recording
 * @param {number} index
 * @returns {import("./stage/stage.js").Picture}
 */
export function pictureAt({ frames }, index) {
  const frame = frames[index];
  const past = frames.slice(0, index + 1);
  const [latest, earlier] = past.filter((each) => each.labels).reverse();
  const lastJump = past.findLastIndex((each) => JUMPS.has(each.beat));
  const from = lastJump === index && frame.beat !== "split" ? index - 1 : lastJump;
  return {
    ...frame,
    labels: latest?.labels,
    previousLabels: frame.labels && frame.beat === "assign" ? earlier?.labels : undefined,
    trail: past.slice(Math.max(from, 0), -1).map((each) => each.centers),
  };
}

/**
 * The frame's name and its sentence.
 * @param {Recording} recording
 * @param {number} index
 * @param {Nouns} nouns
 */
export function captionAt({ frames }, index, { point, center, middle = "mean" }) {
  const { beat, caption, n_changed: changed } = frames[index];
  const isFirst = frames.findIndex((each) => each.labels) === index;
  const joins = `Each ${point} joins its nearest ${center}.`;
  const switched =
    changed === 0
      ? "None switched."
      : `${changed?.toLocaleString("en")} switched, and ${changed === 1 ? "is" : "are"} ringed.`;
  /** @type {Record<string, string>} */
  const sentences = {
    start: `The ${center}s take their starting places.`,
    assign: isFirst || changed === undefined ? joins : `${joins} ${switched}`,
    move: `Each ${center} moves to the ${middle} of its ${point}s.`,
    escape: `A ${center} leaves a place where it does little for one where it does more.`,
  };
  return { name: beat[0].toUpperCase() + beat.slice(1), text: caption ?? sentences[beat] ?? "" };
}

/**
 * @param {Recording} recording
 * @param {Nouns} nouns
 */
export function whyStopped({ stop }, { point, center }) {
  /** @type {Record<string, string>} */
  const reasons = {
    settled: `Stopped: no ${point} switched, so no ${center} can move again.`,
    tolerance: `Stopped: the ${center}s moved less than the tolerance.`,
    max_iter: "Stopped at the limit on rounds, before it had settled.",
  };
  return stop ? (reasons[stop] ?? stop) : "";
}
