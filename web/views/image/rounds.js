// The colour cloud, with the palette's colours moving through it round by round.
import { range } from "d3";
import { createPlayback } from "../../charts/playback.js";
import { boundsOf } from "../../charts/stage/plane.js";
import { drawn, html } from "../../controls/html.js";
import { marked } from "../../controls/job.js";
import { stack } from "../../controls/parts.js";

/**
 * @typedef {import("../../charts/recording.js").Frame & {rgb: Uint8Array}} Frame
 * @typedef {{points: Float64Array, rgb: Uint8Array, frames: Frame[], hues: string[]}} Rounds
 */

const EXPLANATION = [
  "Each dot is one of a few thousand pixels, placed by its colour in OKLab: a space in which " +
    "equal distances look about equally different.",
  "k-means moves each centre to the mean of the colours nearest to it, and tries a centre " +
    "elsewhere when it is stuck. The centres end as the palette.",
];

/** @param {Frame} frame */
function withColours(frame) {
  const colors = range(0, frame.rgb.length, 3).map(
    (at) => `rgb(${frame.rgb.subarray(at, at + 3)})`,
  );
  return { ...frame, colors };
}

/** Returns its template. */
export function createRounds() {
  const playback = createPlayback({
    label: "The image's colours, and the centres that become its palette",
    nouns: { point: "colour", center: "centre" },
  });

  /** @param {Rounds} rounds */
  function load(rounds) {
    const setting = {
      bounds: boundsOf(rounds.points, ...rounds.frames.map((frame) => frame.centers)),
      xLabel: "Lightness",
      yLabel: `Hue: ${rounds.hues.join(" to ")}`,
      note: "A projection, which keeps the direction of hue in which the colours differ most.",
      firstNumber: 1,
      pointColors: rounds.rgb,
    };
    playback.load({ ...rounds, frames: rounds.frames.map(withColours) }, setting);
  }

  return (/** @type {Rounds | undefined} */ rounds, /** @type {boolean} */ matches) => {
    const prose = html`<div class="prose">${EXPLANATION.map((text) => html`<p>${text}</p>`)}</div>`;
    const bench = html`<div class="workbench">${playback.element}${stack(prose, playback.numbers.element)}</div>`;
    return html`<section class="section image-rounds" ?hidden=${!rounds} ${drawn(rounds, () => rounds && load(rounds))}>
      <h2>The palette settles where the pixels crowd</h2>
      ${marked({ matches }, bench)}
    </section>`;
  };
}
