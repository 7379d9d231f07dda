// How work shows itself: its progress, a way to cancel it, its failure, and results that it outdates.
import { batch, signal } from "@preact/signals-core";
import { engine } from "../engine/engine.js";
import { EngineError } from "../engine/errors.js";
import { reconnect } from "../state/derivation.js";
import { html } from "./html.js";
import { button, notice, row } from "./parts.js";

/** @typedef {import("../state/job.js").Job} Job */

const UNEXPECTED = "Centroidal met a fault of its own, and could not finish.";
/** @type {import("../state/job.js").Phase[]} */
const URGENCY = ["running", "failed", "cancelled"];

/** A failure that the page's frame reports, so that the views need not. */
export const framedError = signal(/** @type {unknown} */ (undefined));

// Whoever starts Python again does so for all who were waiting for it.
engine.addEventListener(
  "change",
  () => engine.state === "loading" && !engine.fraction && reconnect(),
);

/**
 * @param {Job[]} jobs
 * @param {import("../state/store.js").Store} [store]
 */
export function runAgain(jobs, store) {
  batch(() => {
    if (store) store.refusal.value = undefined;
    for (const job of jobs) job.retry();
    reconnect();
  });
}

/**
 * @param {Job[]} jobs Cancel ends them all
 * @param {object} [how]
 * @param {HTMLElement} [how.view] for a view's main work, as its last child: it stays in sight
 * @param {import("../state/store.js").Store} [how.store] whose refusals are shown too
 * @param {unknown} [how.remedies] for such a refusal
 */
export function jobView(jobs, { view, store, remedies } = {}) {
  const state = URGENCY.find((phase) => jobs.some((job) => job.phase === phase)) ?? "done";
  const status = jobs.find((job) => job.status)?.status;
  const cancel = () => batch(() => jobs.map((job) => job.cancel()));
  const again = () => runAgain(jobs, store);
  const errors = new Set(jobs.map((job) => job.error).filter(Boolean));
  errors.delete(framedError.value);
  const refusal = store?.refusal.value;
  const notices = [
    refusal && errorNotice(refusal.error, { view, remedies }),
    [...errors].map((error) => errorNotice(error, { view, again })),
    state === "cancelled" && notice("note", "Cancelled.", row(button("Run again", again))),
  ];
  const isSilent = !status && !refusal && !errors.size && state !== "cancelled";
  return html`<div class=${view ? "job is-floating" : "job"} data-state=${state} ?hidden=${isSilent}>
    <div class="job-progress" ?hidden=${!status}>
      <span role="status">${status?.message}</span>
      <progress aria-label="Progress" value=${status?.fraction}></progress>
      ${button("Cancel", cancel)}
    </div>
    ${notices}
  </div>`;
}

/**
 * Dims a result that is not of the present inputs, and says so. A draft is only labelled.
 * @param {{matches: boolean, result?: {isDraft: boolean}}} derivation
 * @param {...unknown} content
 */
export function marked({ matches, result }, ...content) {
  const mark = !matches ? "Out of date" : result?.isDraft && "Draft";
  return html`<div class="outcome">
    <div class=${matches ? "stack" : "stack is-stale"}>${content}</div>
    ${mark && html`<b class="outcome-mark">${mark}</b>`}
  </div>`;
}

/** @type {WeakSet<object>} */
const logged = new WeakSet();

/**
 * Only an `EngineError` speaks to users. Anything else is our fault, and goes to the console.
 * @param {any} error
 * @param {{view?: HTMLElement, again?: () => void, remedies?: unknown}} [how] `view` holds the
 *   controls of its options
 */
export function errorNotice(error, { view, again, remedies } = {}) {
  const isWorded = error instanceof EngineError;
  if (!isWorded && !logged.has(error)) console.error(error);
  logged.add(Object(error));
  const detail = isWorded ? error.detail : String(error);
  const { message, ways } = isWorded
    ? withControls(error, view)
    : { message: UNEXPECTED, ways: [] };
  if (again && error.kind !== "input") ways.push(button("Try again", again));
  return notice(
    "error",
    message,
    ways.length > 0 && row(ways),
    remedies,
    detail &&
      html`<details>
        <summary>Details for a bug report</summary><pre tabindex="0">${detail}</pre>
      </details>`,
  );
}

/**
 * The message in the words of the page's labels, and a button that leads to each control.
 * @param {EngineError} error
 * @param {HTMLElement} [view]
 */
function withControls({ message, options }, view) {
  const ways = options.flatMap((name) => {
    const input = view?.querySelector(`[name="${name}"]`);
    const label = input?.closest(".field")?.querySelector("label")?.textContent;
    if (!(input instanceof HTMLElement) || !label || input.closest("[hidden], .job")) return [];
    if (message.startsWith(`${name} `)) message = label + message.slice(name.length);
    return button(`Go to “${label}”`, () => {
      for (const fold of view?.querySelectorAll("details") ?? [])
        fold.open ||= fold.contains(input);
      input.focus();
    });
  });
  return { message, ways };
}
