// Python, as the rest of the page sees it: tasks that report events and can be cancelled.
import { Connection } from "./connection.js";
import { EngineError } from "./errors.js";
import { pack } from "./messages.js";

/** @typedef {{type: "status", message: string, fraction: number | null}} Status */
/** @typedef {{type: "step", value: any} | {type: "result", value: any}} Report */
/** @typedef {{type: "error", kind: EngineError["kind"], message: string, detail?: string, options?: string[], choices?: string[]}} Failure */
/** @typedef {Status | Report | Failure} TaskEvent */
/**
 * @typedef {object} CallOptions
 * @property {AbortSignal} [signal] cancels the call, which then rejects with its reason
 * @property {(status: Status) => void} [onStatus]
 * @property {(step: any) => void} [onStep]
 */

/** One worker, started on first use and replaced if it stops. Fires "change" with its `state`. */
export class Engine extends EventTarget {
  /** @type {"idle" | "loading" | "ready" | "failed"} */
  state = "idle";
  /** The share of Python downloaded so far. */
  fraction = 0;
  /** @type {EngineError | undefined} */
  error;
  /** @type {Connection | undefined} */
  #connection;

  /** Start Python, or try again after a failure. Calls do this themselves. */
  start() {
    if (!this.#connection) {
      this.#connection = new Connection(
        (fraction) => this.#change({ fraction }),
        (error) => this.#stopped(error),
      );
      this.#connection.ready.then(
        () => this.#change({ state: "ready" }),
        () => {},
      );
      this.#change({ state: "loading", fraction: 0, error: undefined });
    }
    return this.#connection;
  }

  /** End the worker and give its memory back. The next call starts another. */
  close() {
    const connection = this.#connection;
    this.#connection = undefined;
    connection?.stop();
    this.#change({ state: "idle" });
  }

  /**
   * Run a task, yielding its `status` and `step` events and then its `result`.
   * Leaving the loop early cancels it. A failure is thrown as an `EngineError`.
   * @param {string} task
   * @param {object} [options] may hold typed arrays and files, at any depth
   * @param {{signal?: AbortSignal, session?: string, after?: string, replaces?: string}} [how]
   *   the names are of states, as `bridge.py` takes them
   * @returns {AsyncGenerator<Status | Report, void, void>}
   */
  async *events(task, options = {}, { signal, ...states } = {}) {
    signal?.throwIfAborted();
    const request = pack({ task, options, ...states });
    /** @type {(TaskEvent | Error)[]} */
    const queue = [];
    let wake = () => {};
    let cancel = () => {};
    let isOver = false;
    /** @param {TaskEvent | Error} item */
    const push = (item) => {
      queue.push(item);
      wake();
    };
    const send = () => {
      const connection = this.start();
      const post = () => {
        if (!isOver) cancel = connection.send(request, push);
      };
      if (this.state === "ready") return post();
      push({ type: "status", message: "Starting Python", fraction: null });
      connection.ready.then(post).catch(push);
    };
    const abort = () => {
      cancel();
      wake();
    };
    signal?.addEventListener("abort", abort);
    try {
      send();
      while (true) {
        signal?.throwIfAborted();
        const item = queue.shift();
        if (!item)
          await new Promise((resolve) => {
            wake = () => resolve(null);
          });
        else if (item instanceof EngineError && item.kind === "restart" && !states.after) send();
        else if (item instanceof Error) throw item;
        else if (item.type === "error") throw this.#failure(item);
        else {
          yield item;
          if (item.type === "result") return;
        }
      }
    } finally {
      isOver = true;
      signal?.removeEventListener("abort", abort);
      cancel();
    }
  }

  /**
   * Run a task to its result.
   * @param {string} task
   * @param {object} [options]
   * @param {CallOptions} [how]
   */
  call(task, options, how = {}) {
    return resultOf(this.events(task, options, { signal: how.signal }), how);
  }

  /** @param {string} session whose state Python may forget */
  release(session) {
    this.#connection?.post({ type: "release", session });
  }

  /** @param {Failure} failure */
  #failure({ kind, message, detail, options, choices }) {
    // The heap never shrinks, so only a new worker gives back what the failed call took.
    if (kind === "memory" && this.#connection?.isIdle) this.#connection.stop();
    if (kind === "fault") console.error(detail);
    return new EngineError(kind, message, detail, options, choices);
  }

  /** @param {EngineError} error */
  #stopped(error) {
    if (!this.#connection) return;
    this.#connection = undefined;
    if (this.state === "ready") this.start();
    else this.#change({ state: "failed", error });
  }

  /** @param {Partial<Pick<Engine, "state" | "fraction" | "error">>} fields */
  #change(fields) {
    Object.assign(this, fields);
    this.dispatchEvent(new Event("change"));
  }
}

/**
 * @param {AsyncIterable<Status | Report>} events
 * @param {CallOptions} how
 * @returns {Promise<any>}
 */
export async function resultOf(events, { onStatus, onStep }) {
  for await (const event of events) {
    if (event.type === "status") onStatus?.(event);
    else if (event.type === "step") onStep?.(event.value);
    else return event.value;
  }
}

/** The engine that every view and element on a page shares. */
export const engine = new Engine();
