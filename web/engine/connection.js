// One worker, from its start to its end. `Engine` replaces it when it stops.
import { assetBytes, assetSize } from "./assets.js";
import { deferred } from "./deferred.js";
import { WORKER_NAME } from "./device.js";
import { EngineError } from "./errors.js";
import { unpack } from "./messages.js";
import { Pool } from "./pool.js";

/** @typedef {import("./engine.js").TaskEvent} TaskEvent */

// Python starts on the first stage while the second is still on its way.
const STAGES = [
  ["pyodide.asm.wasm", "python_stdlib.zip"],
  ["libraries", "centroidal"],
];
const START_MS = 120_000;
const CANCEL_MS = 5_000;
const NO_START = "Python could not start. It needs a current browser, with WebAssembly on.";
const CRASHED = "Python stopped unexpectedly, and is starting again. Please repeat the last step.";

export class Connection {
  /** @type {Map<number, (event: TaskEvent | EngineError) => void>} */
  #listeners = new Map();
  /** @type {Map<number, ReturnType<typeof setTimeout>>} */
  #cancelling = new Map();
  /** @type {Map<string, Promise<Uint8Array>>} */
  #downloads = new Map();
  /** @type {Worker | undefined} */
  #worker;
  /** @type {import("./deferred.js").Deferred<void>} */
  #start = deferred();
  #pool = new Pool(this, (onStop) => new Connection(() => {}, onStop));
  #onStop;
  #lastId = 0;
  #isReady = false;
  /** @type {EngineError | undefined} why it stopped, once it has */
  failure;
  ready = this.#start.promise;

  /**
   * @param {(fraction: number) => void} onDownload
   * @param {(error: EngineError) => void} onStop
   */
  constructor(onDownload, onStop) {
    this.#onStop = onStop;
    this.ready.catch(() => {}); // `onStop` reports it
    this.#launch().catch((error) => this.#fail(error));
    this.#download(onDownload).catch((error) => this.#fail(error));
  }

  get isIdle() {
    return this.#listeners.size === 0;
  }

  /**
   * Start a call, once `ready`. The function returned cancels it, if it has not ended.
   * @param {ReturnType<typeof import("./messages.js").pack>} request
   * @param {(event: TaskEvent | EngineError) => void} listener
   */
  send(request, listener) {
    if (this.failure) throw this.failure;
    const id = ++this.#lastId;
    this.#worker?.postMessage({ type: "call", id, ...request });
    this.#listeners.set(id, listener);
    return () => {
      if (!this.#listeners.delete(id) || this.failure) return;
      this.#worker?.postMessage({ type: "cancel", id });
      // A call that does not heed its cancellation, such as a solver's, ends with the worker.
      const restart = () => this.stop(new EngineError("restart", CRASHED));
      this.#cancelling.set(id, setTimeout(restart, CANCEL_MS));
    };
  }

  /** @type {(message: object, transfer?: Transferable[]) => void} */
  post(message, transfer = []) {
    this.#worker?.postMessage(message, transfer);
  }

  /** End the worker, and with it every call. */
  stop(error = new EngineError("crash", CRASHED)) {
    if (this.failure) return;
    this.failure = error;
    this.#worker?.terminate();
    this.#pool.stop();
    this.#start.reject(error);
    for (const listener of this.#listeners.values()) listener(error);
    this.#onStop(error);
  }

  /** @param {any} cause */
  #fail(cause) {
    if (cause instanceof EngineError) this.stop(cause);
    else if (this.#isReady) this.stop(new EngineError("crash", CRASHED, String(cause)));
    else this.stop(new EngineError("load", NO_START, String(cause)));
  }

  async #launch() {
    const script = new Blob([await assetBytes("worker.js")], { type: "text/javascript" });
    if (this.failure) return;
    const url = URL.createObjectURL(script);
    this.#worker = new Worker(url, { name: WORKER_NAME });
    this.#worker.onmessage = ({ data }) => this.#receive(data);
    this.#worker.onerror = (event) => {
      event.preventDefault();
      this.#fail(event.message);
    };
    await this.ready.finally(() => URL.revokeObjectURL(url));
  }

  /** @param {(fraction: number) => void} onDownload */
  async #download(onDownload) {
    const names = STAGES.flat();
    const total = names.reduce((sum, name) => sum + assetSize(name), 0);
    const fractions = new Map();
    /** @type {(name: string, fraction: number) => void} */
    const report = (changed, fraction) => {
      fractions.set(changed, fraction);
      const done = names.reduce(
        (sum, name) => sum + assetSize(name) * (fractions.get(name) ?? 0),
        0,
      );
      if (!this.failure) onDownload(done / total);
    };
    /** @type {Promise<unknown>} */
    let earlier = Promise.resolve();
    for (const stage of STAGES) {
      for (const name of stage) {
        const start = () => assetBytes(name, (fraction) => report(name, fraction));
        this.#downloads.set(name, earlier.then(start));
      }
      earlier = Promise.all(stage.map((name) => this.#downloads.get(name)));
    }
    await earlier;
    setTimeout(() => this.#isReady || this.#fail("It took too long."), START_MS);
  }

  /** @param {any} data */
  #receive(data) {
    if (data.type === "event") {
      const event = unpack(data.text, data.arrays);
      const listener = this.#listeners.get(data.id);
      if (event.type === "result" || event.type === "error") this.#listeners.delete(data.id);
      listener?.(event);
    } else if (data.type === "cancelled") {
      clearTimeout(this.#cancelling.get(data.id));
      this.#cancelling.delete(data.id);
    } else if (data.type === "asset") {
      this.#supply(data.name);
    } else if (data.type === "helper") {
      this.#pool.receive(data);
    } else if (data.type === "ready") {
      this.#isReady = true;
      this.#start.resolve();
      if (data.lock) navigator.locks.request(data.lock, () => this.#fail("The worker ended."));
    } else {
      this.#fail(data.message ? new EngineError("load", data.message) : data.detail);
    }
  }

  /**
   * The worker cannot fetch for itself: on file:// it may not even read the page's blobs.
   * @param {string} name
   */
  async #supply(name) {
    const download = this.#downloads.get(name) ?? assetBytes(name);
    this.#downloads.delete(name);
    try {
      const bytes = (await download).buffer;
      this.#worker?.postMessage({ type: "asset", name, bytes }, [bytes]);
    } catch (error) {
      const { message } = /** @type {Error} */ (error);
      this.#worker?.postMessage({ type: "asset", name, message });
    }
  }
}
