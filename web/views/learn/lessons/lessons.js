/** Sets the lessons' text on the page, and draws the figures that the build computed for it. */
import "./lessons.css";
import { createCurve } from "../../../charts/curve.js";
import { pictureAt } from "../../../charts/recording.js";
import { el, fill } from "../../../controls/element.js";
import { errorNotice } from "../../../controls/job.js";
import { loadAsset } from "../../../engine/assets.js";
import { thumbnail } from "../thumbnail.js";

/**
 * @typedef {import("../presets.js").Values} Values
 * @typedef {Pick<import("../presets.js").Watched, "recording" | "setting">} Moment
 * @typedef {Moment & {title: string, detail: string, values: Values}} Shot
 * @typedef {{title: string, xLabel: string} & import("../../../charts/curve.js").Lines} Chart
 * @typedef {{shots: Shot[], charts: Chart[]}} Illustration
 */

/**
 * @param {Element} place
 * @param {Illustration} illustration
 * @param {(values: Values) => void} load
 */
function illustrate(place, { shots, charts }, load) {
  const pictures = shots.map(({ recording, setting, title, detail, values }) => {
    const picture = pictureAt(recording, recording.frames.length - 1);
    const words = { title, detail, onPick: () => load(values) };
    return thumbnail({ ...setting, points: recording.points }, picture, words);
  });
  const curves = charts.map((chart) => {
    const curve = createCurve(chart);
    curve.update(chart);
    return curve.element;
  });
  fill(place, pictures, curves);
}

/** @param {(values: Values) => void} load puts a figure's run on the stage */
export function createLessons(load) {
  const lessons = el("section", { class: "section learn-lessons" });
  const reference = el("section", { class: "section learn-reference" });

  async function write() {
    const written = await (await loadAsset("learn-lessons.json")).json();
    // Both texts are files of ours, and hold nothing from the address or the reader.
    lessons.innerHTML = written.lessons;
    reference.innerHTML = written.reference;
    const nearby = new IntersectionObserver(
      (entries) => {
        for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
          nearby.unobserve(target);
          illustrate(target, written.figures[`${target.getAttribute("data-figure")}`], load);
        }
      },
      { rootMargin: "900px" },
    );
    for (const place of lessons.querySelectorAll("[data-figure]")) nearby.observe(place);
  }
  write().catch((error) => fill(lessons, errorNotice(error)));
  return { lessons, reference };
}
