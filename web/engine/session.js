// What Python keeps for one view, such as its table, and how that outlives a worker.
import { resultOf, engine as shared } from "./engine.js";
import { EngineError } from "./errors.js";

/** @typedef {import("./engine.js").CallOptions} CallOptions */

let sessionCount = 0;

/**
 * Calls whose tasks share one `state`. The calls that assigned to it are remembered with their
 * options, and are repeated on a new worker before anything else runs there.
 */
export class Session {
  #name = `session ${++sessionCount}`;
  #engine;
  /** @type {{task: string, options: object, changed: string[]}[]} */
  #journal = [];
  /** @type {import("./connection.js").Connection | undefined} the worker that holds the state */
  #connection;
  /** @type {Promise<void> | undefined} */
  #restoring;

  constructor(engine = shared) {
    this.#engine = engine;
  }

  /**
   * As `Engine.events`.
   * @param {string} task
   * @param {object} [options]
   * @param {{signal?: AbortSignal}} [how]
   * @returns {ReturnType<typeof shared.events>}
   */
  async *events(task, options = {}, { signal } = {}) {
    yield* this.#restore(signal);
    try {
      for await (const event of this.#engine.events(task, options, {
        signal,
        session: this.#name,
      })) {
        if (event.type === "result") this.#remember(task, options, event.changed);
        yield event;
      }
    } catch (error) {
      if (!(error instanceof EngineError && error.kind === "restart")) throw error;
      yield* this.events(task, options, { signal });
    }
  }

  /**
   * As `Engine.call`.
   * @param {string} task
   * @param {object} [options]
   * @param {CallOptions} [how]
   */
  call(task, options, how = {}) {
    return resultOf(this.events(task, options, how), how);
  }

  /** Let Python forget the state. The session can be used again. */
  release() {
    this.#journal = [];
    this.#connection?.release(this.#name);
  }

  /**
   * @param {string} task
   * @param {object} options
   * @param {string[]} changed the keys of `state` that the call set or removed
   */
  #remember(task, options, changed) {
    if (!changed.length) return;
    const stillNeeded = this.#journal.filter((entry) =>
      entry.changed.some((key) => !changed.includes(key)),
    );
    this.#journal = [...stillNeeded, { task, options: { ...options }, changed }];
  }

  /**
   * @param {AbortSignal} [signal]
   * @returns {ReturnType<typeof shared.events>}
   */
  async *#restore(signal) {
    const connection = this.#engine.start();
    if (connection !== this.#connection) {
      this.#connection = connection;
      this.#restoring = this.#journal.length ? this.#replay(connection) : undefined;
    }
    if (!this.#restoring) return;
    yield { type: "status", message: "Restoring your work", fraction: null };
    signal?.throwIfAborted();
    const cancelled = new Promise((resolve) => signal?.addEventListener("abort", resolve));
    await Promise.race([this.#restoring, cancelled]);
  }

  /** @param {import("./connection.js").Connection} connection */
  async #replay(connection) {
    for (const { task, options } of this.#journal) {
      if (connection.failure) return;
      // What cannot be restored is reported by the next task that needs it.
      await resultOf(this.#engine.events(task, options, { session: this.#name }), {}).catch(
        () => {},
      );
    }
    if (connection === this.#connection) this.#restoring = undefined;
  }
}
