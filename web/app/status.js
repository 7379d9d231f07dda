// Says how Python is doing, in words, as a bar and as `<html data-engine>`; and what else is amiss.
import { signal } from "@preact/signals-core";
import { html, show } from "../controls/html.js";
import { errorNotice, framedError } from "../controls/job.js";
import { notice } from "../controls/parts.js";
import { engine } from "../engine/engine.js";
import { linkProblem } from "../state/address.js";
import { unkept } from "../state/keeping.js";

const NOT_KEPT =
  "The browser would not store your work: its space may be full, or this window private. " +
  "Download what you need before you leave.";

/** @type {(line: HTMLElement, problems: HTMLElement) => void} */
export function showStatus(line, problems) {
  const loading = signal({ state: engine.state, fraction: 0 });
  engine.addEventListener("change", () => {
    const { state, fraction, error } = engine;
    loading.value = { state, fraction };
    framedError.value = error;
    document.documentElement.dataset.engine = state;
  });
  show(line, () => {
    const { state, fraction } = loading.value;
    const words = {
      idle: "",
      loading: fraction < 1 ? "Loading Python…" : "Starting Python…",
      ready: "Python is ready",
      failed: "Python did not load",
    }[state];
    return html`<p role="status">${words}</p>
      <progress class="engine-bar" aria-hidden="true" value=${fraction}
        ?hidden=${state !== "loading"}></progress>`;
  });
  show(problems, () => [
    Boolean(framedError.value) && errorNotice(framedError.value, { again: () => engine.start() }),
    Boolean(linkProblem.value) && notice("error", linkProblem.value),
    unkept.value.length > 0 && notice("error", NOT_KEPT),
  ]);
}
