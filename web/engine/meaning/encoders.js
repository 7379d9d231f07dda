// Inside Python's worker: the encoder's workers, as `segments/topics/embedding/page_runner.py` sees them.
import { device } from "../device.js";
import { fromHeap } from "../heap.js";

/** @typedef {{isDone: boolean, value?: unknown}} Reply */

export class Encoders {
  failure = "";
  /** Whether the failure is that of a download. */
  isMissing = false;
  size;
  #isClosed = false;
  /** @type {Promise<{worker: Worker, waiting: Reply[]}[]>} */
  #started;

  /**
   * @param {number} count
   * @param {Iterable<import("pyodide/ffi").PyBuffer>} buffers the network, the tokeniser, and the
   *   runtime or nothing
   * @param {import("../python.js").Load} load
   */
  constructor(count, buffers, load) {
    this.size = device.isHandheld ? 1 : count;
    this.#started = this.#start(Array.from(buffers, fromHeap), load).catch((error) => {
      [this.failure, this.isMissing] = [error.message, true];
      return [];
    });
  }

  /** @type {(files: any[], load: import("../python.js").Load) => Promise<{worker: Worker, waiting: Reply[]}[]>} */
  async #start([network, tokenizer, own], load) {
    const [script, runtime] = await Promise.all([
      load("encoder.js"),
      own.length ? own : load("onnxruntime.wasm"),
    ]);
    const url = URL.createObjectURL(new Blob([script], { type: "text/javascript" }));
    return Array.from({ length: this.#isClosed ? 0 : this.size }, () => {
      const [worker, waiting] = [new Worker(url), /** @type {Reply[]} */ ([])];
      worker.onmessage = ({ data }) => {
        this.failure ||= data.failure ?? "";
        Object.assign(waiting.shift() ?? {}, data, { isDone: true });
      };
      worker.onerror = (event) => {
        event.preventDefault();
        this.failure ||= event.message || "its worker did not start";
      };
      worker.postMessage({ network, tokenizer, runtime });
      return { worker, waiting };
    });
  }

  /**
   * @param {import("pyodide/ffi").PyBuffer} buffer
   * @param {number} nRows
   */
  ask(buffer, nRows) {
    const [values, reply] = [fromHeap(buffer), { isDone: false }];
    this.#started.then((all) => {
      const [idlest] = [...all].sort((a, b) => a.waiting.length - b.waiting.length);
      idlest?.waiting.push(reply);
      idlest?.worker.postMessage({ values, nRows });
    });
    return reply;
  }

  close() {
    this.#isClosed = true;
    this.#started.then((all) => all.map(({ worker }) => worker.terminate()));
  }
}
