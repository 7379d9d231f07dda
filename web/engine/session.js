// What Python holds for a view, as a tree: a table, the segments of that table, their names.
import { same } from "../state/same.js";
import { fileOf } from "./assets.js";
import { resultOf, engine as shared } from "./engine.js";

/** @typedef {import("./engine.js").CallOptions} CallOptions */

let stateCount = 0;

/**
 * The state that one call has left, and that no later call can change. So a download is always of
 * the result that it was asked of. A state that Python has dropped, or has lost with its worker, is
 * made again by repeating the calls that led to it.
 * @template [Value=any]
 */
export class Session {
  /** @type {Value} what the call returned */
  value = /** @type {any} */ (undefined);
  #engine;
  /** @type {{parent: Session, task: string, key: object, request: (how: any) => Promise<object>} | undefined} */
  #origin;
  /** @type {string | undefined} under which Python holds the state, if it does */
  #name;
  /** @type {Map<string, Session>} the latest from each task; earlier ones are released */
  #children = new Map();

  constructor(engine = shared) {
    this.#engine = engine;
  }

  /**
   * Runs a task on this state, and gives the state that it leaves.
   * @param {string} task
   * @param {object} options the same ones as last time give the same session at once
   * @param {CallOptions} [how]
   * @param {(how: any) => Promise<object>} [request] makes what is sent, if that is too large to keep
   * @returns {Promise<Session>}
   */
  async next(task, options, how = {}, request = () => withFiles(options)) {
    const latest = this.#children.get(task);
    if (latest && same(latest.#origin?.key, options)) return latest;
    const child = new Session(this.#engine);
    child.#origin = { parent: this, task, key: options, request };
    child.value = await child.#make(how);
    return child;
  }

  /**
   * Runs a task on this state, for its result alone.
   * @param {string} task
   * @param {object} [options]
   * @param {CallOptions} [how]
   */
  async call(task, options = {}, how = {}) {
    return this.#send(task, await withFiles(options), how, {});
  }

  /** @param {CallOptions} how */
  async #make(how) {
    if (!this.#origin) return;
    const { parent, task, request } = this.#origin;
    const [session, earlier] = [`state ${++stateCount}`, parent.#children.get(task)];
    const names = { session, replaces: earlier ? earlier.#name : undefined };
    const value = await parent.#send(task, await request(how), how, names).catch((error) => {
      this.#engine.release(session);
      throw error;
    });
    for (const old of [parent.#children.get(task), this]) if (old) old.#release();
    this.#name = session;
    parent.#children.set(task, this);
    if (parent.#origin && !parent.#name) this.#release(); // nothing else would
    return value;
  }

  /** @type {(task: string, options: object, how: CallOptions, names: object) => Promise<any>} */
  async #send(task, options, how, names) {
    let hasStepped = false;
    const onStep = (/** @type {unknown} */ step) => {
      hasStepped = true;
      how.onStep?.(step);
    };
    while (true) {
      if (this.#origin && !this.#name) {
        how.onStatus?.({ type: "status", message: "Restoring your work", fraction: null });
        await this.#make({ signal: how.signal });
        continue;
      }
      const after = this.#name;
      try {
        const events = this.#engine.events(task, options, { signal: how.signal, ...names, after });
        return await resultOf(events, { ...how, onStep });
      } catch (error) {
        // Steps may be parts of a file, which must not come twice.
        if (Object(error).kind !== "restart" || hasStepped) throw error;
        if (this.#name === after) this.#release();
      }
    }
  }

  #release() {
    if (this.#name) this.#engine.release(this.#name);
    this.#name = undefined;
    for (const child of this.#children.values()) child.#release();
    this.#children.clear();
  }
}

/** @param {object} options which may name files of the site's own */
async function withFiles(options) {
  const entries = Object.entries(options).map(async ([name, value]) => [
    name,
    value?.isAsset ? await fileOf(value) : value,
  ]);
  return Object.fromEntries(await Promise.all(entries));
}
