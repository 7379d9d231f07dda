// The worker: it starts Python, and runs each call through `bridge.handle`, one event at a time.
import { deferred } from "./deferred.js";
import { device } from "./device.js";
import { EngineError } from "./errors.js";
import { fromHeap, toHeap } from "./heap.js";
import { helperEnded, hireHelpers, serveAsHelper } from "./helpers.js";
import { Encoders } from "./meaning/encoders.js";
import { installPart, partsFor, startPython } from "./python.js";

/** @typedef {ReturnType<typeof import("./messages.js").pack> & {id: number}} Call */

/** @type {Map<string, import("./deferred.js").Deferred<ArrayBuffer>>} */
const awaitedAssets = new Map();
/** @type {Set<number>} the calls that have been neither finished nor cancelled */
const wanted = new Set();
/** @type {Map<string, Promise<void>>} */
const parts = new Map();
// With JSPI, synchronous Python can wait for a GPU or for another worker. On iOS, every call in
// Python passes through JavaScript, across which it cannot.
const CAN_SUSPEND = "Suspending" in WebAssembly && !device.isIos;

/** Between two looks at work that other workers do. */
const WAIT_MS = 30;

const started = start();
started.then(async () => postMessage({ type: "ready", lock: await holdLock() }), stop);

self.onmessage = ({ data }) => {
  if (data.type === "call") run(data).catch(stop);
  else if (data.type === "cancel") cancel(data.id);
  else if (data.type === "release")
    started.then(({ bridge }) => bridge.release(data.session), stop);
  else if (data.type === "serve")
    started.then((python) => serveAsHelper(data.port, python)).catch(stop);
  else if (data.type === "helper ended") helperEnded(data.id);
  else if (data.bytes) awaitedAssets.get(data.name)?.resolve(data.bytes);
  else awaitedAssets.get(data.name)?.reject(new EngineError("load", data.message));
};

async function start() {
  const pyodide = await startPython(load);
  Object.assign(self, { pyodide }); // for the developer console and the tests
  // For centroidal.backends.browser.pool. Each helper holds a Python, too much for a phone.
  if (!device.isHandheld) Object.assign(self, { hireHelpers });
  /** @type {(count: number, buffers: any) => Encoders} */
  const openEncoders = (count, buffers) => new Encoders(count, buffers, load);
  Object.assign(self, { openEncoders });
  return { pyodide, bridge: pyodide.pyimport("centroidal.bridge") };
}

/** A lock that is freed only when this worker ends, which no event would tell the page. */
function holdLock() {
  const name = `centroidal ${location.href}`;
  return new Promise((resolve) => {
    const hold = () => new Promise(() => resolve(name));
    // Plain HTTP and sandboxed frames have no locks.
    (async () => navigator.locks.request(name, hold))().catch(() => resolve(null));
  });
}

/** @param {number} id */
function cancel(id) {
  wanted.delete(id);
  postMessage({ type: "cancelled", id });
}

/** @param {any} error */
function stop(error) {
  const message = error instanceof EngineError ? error.message : undefined;
  postMessage({ type: "stopped", message, detail: String(error?.stack ?? error) });
}

/** @param {string} name */
function load(name) {
  const asset = awaitedAssets.get(name) ?? deferred();
  if (!awaitedAssets.has(name)) postMessage({ type: "asset", name });
  awaitedAssets.set(name, asset);
  return asset.promise.finally(() => awaitedAssets.delete(name));
}

/** @param {Call} call */
async function run(call) {
  wanted.add(call.id);
  const { pyodide, bridge } = await started;
  for (const { folder, ...blob } of call.files) {
    if (pyodide.FS.analyzePath(folder).exists) continue;
    pyodide.FS.mkdirTree(folder);
    pyodide.FS.mount(pyodide.FS.filesystems.WORKERFS, { blobs: [blob] }, folder);
  }
  const tried = new Set();
  let missing = await forward(call, pyodide, bridge, tried);
  while (missing) {
    tried.add(missing);
    if (!(await install(call.id, pyodide, missing))) break;
    missing = await forward(call, pyodide, bridge, tried);
  }
  wanted.delete(call.id);
}

/**
 * Post a call's events until it ends or is cancelled. If it fails for want of a module that has not
 * been `tried`, that module's name is returned instead.
 * @param {Call} call
 * @param {import("./python.js").Pyodide} pyodide
 * @param {any} bridge
 * @param {Set<string>} tried
 * @returns {Promise<string | undefined>}
 */
async function forward({ id, text, arrays }, pyodide, bridge, tried) {
  const copies = arrays.map((array) => toHeap(bridge, array));
  const buffers = pyodide.toPy(copies);
  const events = bridge.handle(text, buffers);
  const advance = events.__next__;
  try {
    while (wanted.has(id)) {
      const event = CAN_SUSPEND ? await advance.callPromising() : advance();
      const { text, arrays, type, missing } = read(event);
      if (missing && !tried.has(missing)) return missing;
      const transfer = arrays.map((array) => array.buffer);
      postMessage({ type: "event", id, text, arrays }, { transfer });
      if (type === "result" || type === "error") break;
      await (type === "waiting"
        ? new Promise((resolve) => setTimeout(resolve, WAIT_MS))
        : letMessagesIn());
    }
  } finally {
    const close = events.close;
    CAN_SUSPEND ? await close.callPromising() : close();
    for (const proxy of [events, buffers, ...copies]) proxy?.destroy();
  }
}

/** @param {any} event a `bridge.Event` */
function read(event) {
  const { text, kind: type, missing } = event;
  const arrays = Array.from(event.arrays, fromHeap);
  event.destroy();
  return { text, arrays, type, missing };
}

/**
 * Whether the call should be run again. If a part fails to download, the next call tries anew.
 * @param {number} id
 * @param {import("./python.js").Pyodide} pyodide
 * @param {string} module
 */
async function install(id, pyodide, module) {
  /** @param {object} event */
  const post = (event) =>
    postMessage({ type: "event", id, text: JSON.stringify(event), arrays: [] });
  post({ type: "status", message: "Loading an optional part", fraction: null });
  try {
    for (const part of partsFor(module)) {
      const bytes = parts.has(part) ? null : await load(part);
      // Another call may have begun to install it meanwhile.
      if (bytes && !parts.has(part)) parts.set(part, installPart(pyodide, part, bytes));
      await parts.get(part);
    }
    return true;
  } catch (error) {
    if (!(error instanceof EngineError)) throw error;
    post({ type: "error", kind: error.kind, message: error.message });
    return false;
  }
}

/** A turn of the event loop, so that a cancellation can arrive. A timer would wait 4 ms. */
function letMessagesIn() {
  const { port1, port2 } = new MessageChannel();
  return new Promise((resolve) => {
    port1.onmessage = () => resolve(port1.close());
    port2.postMessage(null);
  });
}
