// One piece of work at a time, with its progress, a way to cancel it, and its failure.
import { EngineError } from "../engine/errors.js";
import { el, fill } from "./element.js";
import { button, notice } from "./parts.js";

/** @typedef {{message: string, fraction?: number | null}} Status */
/** @typedef {{signal: AbortSignal, onStatus: (status: Status) => void}} How */

// Work that ends sooner than this shows nothing, so that dragging a slider does not flicker.
const QUIET_MS = 250;
const UNEXPECTED = "Centroidal met a fault of its own, and could not finish.";

/**
 * @param {object} [options]
 * @param {() => void} [options.onCancel] called when the user presses Cancel
 * @param {boolean} [options.floats] stays in sight: for a view's main work, as its last child
 */
export function createJob({ onCancel, floats } = {}) {
  const message = el("span", { role: "status" });
  const bar = el("progress", { "aria-label": "Progress" });
  const stop = button("Cancel", () => {
    cancel();
    onCancel?.();
  });
  const progress = el("div", { class: "job-progress", hidden: true }, message, bar, stop);
  const problem = el("div");
  const element = el("div", { class: "job", "data-state": "idle" }, progress, problem);
  element.classList.toggle("is-floating", Boolean(floats));
  /** @type {AbortController | undefined} */
  let current;
  let timer = 0;

  /** @param {Status} status */
  function onStatus(status) {
    if (message.textContent !== status.message) message.textContent = status.message;
    if (status.fraction == null) bar.removeAttribute("value");
    else bar.value = status.fraction;
  }

  /** @param {"done" | "cancelled" | "failed"} state */
  function end(state) {
    clearTimeout(timer);
    current = undefined;
    progress.hidden = true;
    element.dataset.state = state;
  }

  /** Ends the work, or takes back the news of its failure. */
  function cancel() {
    fill(problem);
    if (!current) return;
    current.abort();
    end("cancelled");
  }

  /**
   * Cancels the work before, and starts this: `job.run((how) => session.call(task, options, how))`.
   * Gives undefined if the work fails, which is shown, or is cancelled or replaced.
   * @template Result
   * @param {(how: How) => Promise<Result>} work
   * @returns {Promise<Result | undefined>}
   */
  async function run(work) {
    if (!current) timer = window.setTimeout(() => progress.removeAttribute("hidden"), QUIET_MS);
    current?.abort();
    current = new AbortController();
    const { signal } = current;
    element.dataset.state = "running";
    fill(problem);
    onStatus({ message: "Working" });
    try {
      const result = await work({
        signal,
        onStatus: (status) => signal.aborted || onStatus(status),
      });
      if (signal.aborted) return undefined;
      end("done");
      return result;
    } catch (error) {
      if (signal.aborted) return undefined;
      end("failed");
      fill(problem, errorNotice(error, element.closest(".view")));
    }
  }

  return { element, run, cancel };
}

/**
 * Only an `EngineError` speaks to users. Anything else is our fault, and goes to the console.
 * @param {unknown} error
 * @param {Element | null} [view] where the controls of its options are
 */
export function errorNotice(error, view) {
  const isWorded = error instanceof EngineError;
  if (!isWorded) console.error(error);
  const detail = isWorded ? error.detail : String(error);
  const summary = el("summary", null, "Details for a bug report");
  const [text, ...ways] = isWorded ? withControls(error, view) : [UNEXPECTED];
  return notice(
    "error",
    text,
    ...ways,
    detail && el("details", null, summary, el("pre", { tabindex: 0 }, detail)),
  );
}

/**
 * The message in the words of the page's labels, and a button that leads to each control.
 * @param {EngineError} error
 * @param {Element | null | undefined} view
 */
function withControls({ message, options }, view) {
  const ways = options.flatMap((name) => {
    const input = view?.querySelector(`[name="${name}"]`);
    const label = input?.closest(".field")?.querySelector("label")?.textContent;
    if (!(input instanceof HTMLElement) || !label || input.closest("[hidden]")) return [];
    if (message.startsWith(`${name} `)) message = label + message.slice(name.length);
    return button(`Go to “${label}”`, () => {
      for (const fold of view?.querySelectorAll("details") ?? [])
        fold.open ||= fold.contains(input);
      input.focus();
    });
  });
  return [message, ...ways];
}
