// What all work on the page has in common: progress that shows once it is slow, and cancelling.
import { signal } from "@preact/signals-core";

/**
 * @typedef {{message: string, fraction?: number | null}} Status
 * @typedef {{signal: AbortSignal, onStatus: (status: Status) => void}} How
 * @typedef {"empty" | "running" | "done" | "cancelled" | "failed"} Phase
 *
 * @typedef {object} Job
 * @property {Phase} phase
 * @property {Status | undefined} status
 * @property {unknown} error
 * @property {() => void} cancel
 * @property {() => void} retry
 */

// Work that ends sooner than this shows nothing, so that dragging a slider does not flicker.
const QUIET_MS = 250;
// Each update draws its whole view again.
const UPDATE_MS = 100;

export class Progress {
  /** @type {import("@preact/signals-core").Signal<Status | undefined>} */
  shown = signal();
  /** @type {Status} */
  #latest = { message: "Working" };
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;

  begin() {
    const update = () => {
      this.#timer = setTimeout(update, UPDATE_MS);
      this.shown.value = this.#latest;
    };
    this.#timer ??= setTimeout(update, QUIET_MS);
  }

  end() {
    clearTimeout(this.#timer);
    [this.#timer, this.#latest, this.shown.value] = [undefined, { message: "Working" }, undefined];
  }

  /**
   * What work needs in order to report here, until it is cancelled.
   * @param {AbortSignal} signal
   * @returns {How}
   */
  how(signal) {
    const onStatus = (/** @type {Status} */ status) => {
      if (!signal.aborted) this.#latest = status;
    };
    return { signal, onStatus };
  }
}
