// Says how Python is doing: in words, as a bar, and as `<html data-engine>`.
import { el, fill } from "../controls/element.js";
import { errorNotice } from "../controls/job.js";
import { button } from "../controls/parts.js";
import { engine } from "../engine/engine.js";

export function showEngineStatus() {
  const line = /** @type {HTMLElement} */ (document.querySelector("#engine-status"));
  const problem = /** @type {HTMLElement} */ (document.querySelector("#engine-problem"));
  const bar = el("progress", { class: "engine-bar", "aria-hidden": true });
  line.after(bar);

  engine.addEventListener("change", () => {
    const { state, fraction, error } = engine;
    bar.value = fraction;
    bar.hidden = state !== "loading";
    const words = {
      idle: "",
      loading: fraction < 1 ? "Loading Python…" : "Starting Python…",
      ready: "Python is ready",
      failed: "Python did not load",
    }[state];
    if (line.textContent === words) return;
    line.textContent = words;
    document.documentElement.dataset.engine = state;
    fill(problem, error && [errorNotice(error), button("Try again", () => engine.start())]);
  });
}
