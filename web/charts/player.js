/** The transport under a stage. It knows frames only by their number. */
import { create } from "d3";
import { prefersStillness } from "./stage/stage.js";

const ICONS = {
  play: "M8 5v14l11-7z",
  pause: "M6.5 5h4v14h-4zm7 0h4v14h-4z",
  replay: "M12 5V1.5L7 6l5 4.5V7a6 6 0 1 1-6 6H4a8 8 0 1 0 8-8z",
  back: "M6 6h2v12H6zm12 0v12l-9-6z",
  forward: "M16 6h2v12h-2zM6 6v12l9-6z",
};
const SPEEDS = [1, 2, 4, 0.5];
const BEAT = 950;
const REST_BEFORE_REPEAT = 3500;

/**
 * @typedef {object} Caption
 * @property {string} name
 * @property {string} text
 * @property {string} [aside] why the run stopped
 * @property {string} [place] such as "Round 3"
 *
 * @typedef {object} Start
 * @property {number} [at] the first frame to show; negative counts from the end
 * @property {boolean} [play] ignored for readers who ask for reduced motion, who get the end
 * @property {boolean} [repeat] until the reader touches the transport
 */

/**
 * @param {object} options
 * @param {(index: number, duration: number) => Caption} options.onFrame shows a frame
 * @param {Element} [options.watched] playing waits while this is off screen
 */
export function createPlayer({ onFrame, watched }) {
  const root = create("div").attr("class", "chart player");
  const element = /** @type {HTMLElement} */ (root.node());
  const bar = root.append("div").attr("class", "player-bar").attr("role", "group");
  bar.attr("aria-label", "Playback");
  let [length, index, speed, timer] = [0, 0, 1, 0];
  let [isPlaying, repeats, isOnScreen] = [false, false, true];

  const addButton = (/** @type {string} */ name, /** @type {() => void} */ act) =>
    bar.append("button").attr("type", "button").attr("class", `player-${name}`).on("click", act);
  /**
   * @param {ReturnType<typeof addButton>} button
   * @param {keyof typeof ICONS} icon
   * @param {string} name
   */
  function dress(button, icon, name) {
    button.attr("aria-label", name).attr("title", name);
    const svg = button.selectAll("svg").data([0]).join("svg").attr("viewBox", "0 0 24 24");
    svg.attr("aria-hidden", true).selectAll("path").data([0]).join("path").attr("d", ICONS[icon]);
  }

  const toggle = addButton("toggle", () => (isPlaying ? pause() : play()));
  const back = addButton("back", () => seek(index - 1, true));
  const forward = addButton("forward", () => seek(index + 1, true));
  dress(back, "back", "Half a step back");
  dress(forward, "forward", "Half a step forward");
  const scrubber = bar
    .append("input")
    .attr("type", "range")
    .attr("aria-label", "Position in the run")
    .on("input", () => seek(Number(scrubber.property("value")), true))
    .on("keydown", (event) => {
      if (event.key !== " ") return;
      event.preventDefault();
      toggle.dispatch("click");
    });
  const place = bar.append("span").attr("class", "player-place");
  const pace = addButton("speed", () => setSpeed(SPEEDS[(SPEEDS.indexOf(speed) + 1) % 4]));
  const caption = root.append("p").attr("class", "player-caption").attr("aria-atomic", true);
  const [name, text, aside] = ["b", "span", "em"].map((tag) => caption.append(tag));

  /** @param {number} next */
  function setSpeed(next) {
    speed = next;
    pace.text(`${speed}×`).attr("aria-label", `Speed: ${speed}×`).attr("title", "Speed");
  }

  /** Late rounds change little, so they pass faster. */
  const beat = () => (BEAT / speed) * Math.max(0.25, 0.94 ** Math.max(0, index - 8));

  function refresh() {
    const isAtEnd = index >= length - 1;
    if (isAtEnd && !repeats) isPlaying = false;
    if (isPlaying) dress(toggle, "pause", "Pause");
    else if (isAtEnd && length > 1) dress(toggle, "replay", "Play again");
    else dress(toggle, "play", "Play");
    // Not `disabled`, which would drop the keyboard's focus at either end.
    back.attr("aria-disabled", index === 0);
    forward.attr("aria-disabled", isAtEnd);
    // A screen reader cannot keep up with a playing run.
    caption.attr("aria-live", isPlaying ? "off" : "polite");
    root.attr("data-state", isPlaying ? "playing" : isAtEnd ? "ended" : "paused");
    clearTimeout(timer);
    if (!isPlaying || !isOnScreen || document.hidden) return;
    const next = () => (isAtEnd ? go(0, 0) : go(index + 1, 0.8 * beat()));
    timer = window.setTimeout(next, isAtEnd ? REST_BEFORE_REPEAT : index ? beat() : beat() / 2);
  }

  /**
   * @param {number} target
   * @param {number} duration
   */
  function go(target, duration) {
    if (!length) return;
    index = Math.max(0, Math.min(target, length - 1));
    const said = onFrame(index, duration);
    name.text(said.name);
    text.text(` ${said.text} `);
    aside.text(said.aside ?? "");
    place.text(said.place ?? "");
    scrubber.attr("max", length - 1).property("value", index);
    scrubber.attr("aria-valuetext", [said.place, said.name].filter(Boolean).join(", "));
    scrubber.style("--played", `${(100 * index) / Math.max(length - 1, 1)}%`);
    refresh();
  }

  function play() {
    isPlaying = true;
    if (index >= length - 1) go(0, 0);
    else go(index + 1, 0.8 * beat());
  }

  function pause() {
    isPlaying = repeats = false;
    refresh();
  }

  /**
   * @param {number} target
   * @param {boolean} [glides]
   */
  function seek(target, glides = false) {
    isPlaying = repeats = false;
    go(target, glides && Math.abs(target - index) === 1 ? 450 : 0);
  }

  new IntersectionObserver((entries) => {
    isOnScreen = Boolean(entries.at(-1)?.isIntersecting);
    refresh();
  }).observe(watched ?? element);
  document.addEventListener("visibilitychange", refresh);
  setSpeed(1);
  refresh();

  return {
    element,
    play,
    pause,
    seek,
    index: () => index,

    /**
     * @param {number} frames
     * @param {Start} [start]
     */
    load(frames, { at = 0, play: plays = false, repeat = false } = {}) {
      length = frames;
      isPlaying = plays && !prefersStillness();
      repeats = repeat && isPlaying;
      const first = plays && !isPlaying ? -1 : at;
      go(first < 0 ? length + first : first, 0);
    },

    /** Call this before dropping a player for good. */
    dispose() {
      pause();
      document.removeEventListener("visibilitychange", refresh);
    },
  };
}
