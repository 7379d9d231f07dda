// The files that the user has asked for, made one after another.
import { signal } from "@preact/signals-core";
import { Progress } from "./job.js";

/** @typedef {(how: import("./job.js").How) => Promise<unknown>} Download makes and saves a file */

export class Downloads {
  #store;
  #waiting = signal(0);
  /** @type {import("@preact/signals-core").Signal<{error: unknown, download: Download, values: object} | undefined>} */
  #failure = signal();
  #progress = new Progress();
  #stopper = new AbortController();
  #last = Promise.resolve();

  /** @param {import("./store.js").Store} store any change to which ends the news of a failure */
  constructor(store) {
    this.#store = store;
  }

  /** @returns {import("./job.js").Phase} */
  get phase() {
    return this.#waiting.value ? "running" : this.error ? "failed" : "empty";
  }

  get status() {
    return this.#progress.shown.value;
  }

  get error() {
    const failure = this.#failure.value;
    return failure?.values === this.#store.values ? failure.error : undefined;
  }

  /** @param {Download} download */
  add(download) {
    const { signal } = this.#stopper;
    this.#failure.value = undefined;
    this.#waiting.value += 1;
    this.#progress.begin();
    this.#last = this.#last.then(async () => {
      try {
        if (!signal.aborted) await download(this.#progress.how(signal));
      } catch (error) {
        if (!signal.aborted) this.#failure.value = { error, download, values: this.#store.values };
      }
      if (!signal.aborted && --this.#waiting.value === 0) this.#progress.end();
    });
  }

  cancel() {
    this.#stopper.abort();
    [this.#stopper, this.#last] = [new AbortController(), Promise.resolve()];
    this.#waiting.value = 0;
    this.#progress.end();
  }

  retry() {
    const failure = this.#failure.value;
    if (failure && this.error) this.add(failure.download);
  }
}
