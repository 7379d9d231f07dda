/** Sets the lessons' text on the page, and draws the figures that the build computed for it. */
import "./lessons.css";
import { unsafeHTML } from "lit-html/directives/unsafe-html.js";
import { pictureAt } from "../../../charts/recording.js";
import { curve } from "../../../charts/templated-curve.js";
import { thumbnail } from "../../../charts/thumbnail.js";
import { drawn, html, show } from "../../../controls/html.js";
import { jobView } from "../../../controls/job.js";
import { loadAsset } from "../../../engine/assets.js";
import { Derivation } from "../../../state/derivation.js";

/**
 * @typedef {import("../presets.js").Values} Values
 * @typedef {Pick<import("../presets.js").Watched, "recording" | "setting">} Moment
 * @typedef {Moment & {title: string, detail: string, values: Values}} Shot
 * @typedef {{title: string, xLabel: string} & import("../../../charts/curve.js").Lines} Chart
 * @typedef {{shots: Shot[], charts: Chart[]}} Illustration
 */

/**
 * @param {HTMLElement} place
 * @param {Illustration} illustration
 * @param {(values: Values) => void} load
 */
function illustrate(place, { shots, charts }, load) {
  const pictures = shots.map(({ recording, setting, title, detail, values }) => {
    const picture = pictureAt(recording, recording.frames.length - 1);
    const words = { title, detail, onPick: () => load(values) };
    return thumbnail({ ...setting, points: recording.points }, picture, words);
  });
  const curves = charts.map((chart) => curve(chart, chart));
  show(place, () => [pictures, curves]);
}

/** @param {(values: Values) => void} load puts a figure's run on the stage */
export function createLessons(load) {
  const job = new Derivation({
    inputs: () => "learn-lessons.json",
    work: async (name) => (await loadAsset(name)).json(),
  });
  const nearby = new IntersectionObserver(
    (entries) => {
      for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
        nearby.unobserve(target);
        const place = /** @type {HTMLElement} */ (target);
        illustrate(place, job.current.figures[`${place.dataset.figure}`], load);
      }
    },
    { rootMargin: "900px" },
  );
  /** @param {HTMLElement} section whose text is about to be set */
  const observe = (section) =>
    queueMicrotask(() => {
      for (const place of section.querySelectorAll("[data-figure]")) nearby.observe(place);
    });

  // Both texts are files of ours, and hold nothing from the address or the reader.
  return {
    job,
    text: () => html`<section class="section learn-lessons" ${drawn(job.current, observe)}>
      ${job.current ? unsafeHTML(job.current.lessons) : jobView([job])}
    </section>`,
    reference: () =>
      html`<section class="section learn-reference">${unsafeHTML(job.current?.reference)}</section>`,
  };
}
