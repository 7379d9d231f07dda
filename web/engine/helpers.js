// Inside the workers: both ends of the line over which one shares a large fit with the others.
// The page starts and stops the helpers (pool.js), but rows and tallies do not pass through it.
import { fromHeap, toHeap } from "./heap.js";

/** @typedef {ReturnType<typeof fromHeap>[]} Arrays */

/** A helper's heap never shrinks, so it is ended when it has been idle this long. */
const IDLE_MS = 30_000;

/** @type {Map<number, Helper>} */
const hired = new Map();
let lastId = 0;

/** Another worker, as `centroidal.backends.browser.pool` sees it. */
class Helper {
  isReady = false;
  #id = ++lastId;
  #port;
  /** @type {((reply: Arrays | undefined) => void)[]} it answers in the order asked */
  #waiting = [];
  #timer = 0;

  constructor() {
    const { port1, port2 } = new MessageChannel();
    this.#port = port1;
    port1.onmessage = ({ data }) => {
      this.isReady = true;
      this.#waiting.shift()?.(data);
      this.keep();
    };
    hired.set(this.#id, this);
    postMessage({ type: "helper", id: this.#id, port: port2 }, { transfer: [port2] });
  }

  /**
   * The reply is undefined if the helper has failed or ended.
   * @param {Iterable<import("pyodide/ffi").PyBuffer>} buffers
   * @returns {Promise<Arrays | undefined>}
   */
  ask(buffers) {
    if (!this.isReady) return Promise.resolve(undefined);
    clearTimeout(this.#timer);
    send(this.#port, buffers);
    return new Promise((resolve) => this.#waiting.push(resolve));
  }

  /** Count its idle time from now. */
  keep() {
    clearTimeout(this.#timer);
    if (this.isReady && !this.#waiting.length) this.#timer = setTimeout(() => this.end(), IDLE_MS);
  }

  end() {
    this.isReady = false;
    clearTimeout(this.#timer);
    this.#port.close();
    hired.delete(this.#id);
    postMessage({ type: "helper", id: this.#id });
    for (const resolve of this.#waiting.splice(0)) resolve(undefined);
  }
}

/**
 * `count` helpers, some of which may still be starting.
 * @param {number} count
 */
export function hireHelpers(count) {
  while (hired.size < count) new Helper();
  const helpers = [...hired.values()].slice(0, count);
  for (const helper of helpers) helper.keep();
  return helpers;
}

/** @param {number} id */
export const helperEnded = (id) => hired.get(id)?.end();

/**
 * Be a helper: say so, then answer each request.
 * @param {MessagePort} port
 * @param {{pyodide: import("./python.js").Pyodide, bridge: any}} python
 */
export function serveAsHelper(port, { pyodide, bridge }) {
  const { answer } = pyodide.pyimport("centroidal.backends.browser.helper");
  port.onmessage = (/** @type {MessageEvent<Arrays>} */ { data }) => {
    const copies = data.map((array) => toHeap(bridge, array));
    const reply = answer(copies);
    send(port, reply);
    for (const proxy of [reply, ...copies]) proxy?.destroy();
  };
  port.postMessage([]);
}

/**
 * @param {MessagePort} port
 * @param {Iterable<import("pyodide/ffi").PyBuffer>} buffers
 */
function send(port, buffers) {
  const arrays = Array.from(buffers, fromHeap);
  port.postMessage(
    arrays,
    arrays.map((array) => array.buffer),
  );
}
