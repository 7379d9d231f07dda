// Starts Pyodide inside a worker, from assets that the page hands over. It never uses the network.
import "./ios.js";
import loadHighs from "highs";
import { loadPyodide } from "pyodide";
// @ts-expect-error: Emscripten's half of Pyodide has no declarations.
import createPyodideModule from "pyodide/pyodide.asm.mjs";
import runtime from "#generated/runtime.json" with { type: "json" };
import { device } from "./device.js";
import { limitHeap, mendHighAddresses } from "./heap.js";

/** @typedef {import("pyodide").PyodideAPI} Pyodide */
/** @typedef {(name: string) => Promise<ArrayBuffer>} Load */

// Pyodide insists on absolute addresses. `.invalid` is reserved, and can never be a real host.
const NOWHERE = "https://worker.invalid/";
const HANDHELD_HEAP_BYTES = 640 << 20;
const SITE_PACKAGES = "/lib/python3.14/site-packages";

/** @param {Load} load */
export async function startPython(load) {
  const wasm = load("pyodide.asm.wasm").then((bytes) => WebAssembly.compile(bytes));
  const standardLibrary = load("python_stdlib.zip");
  const archives = Promise.all([load("libraries"), load("centroidal")]);
  archives.catch(() => {}); // reported where it is awaited
  // `loadPyodide` never settles if these fail inside it, so they are made sure of first.
  const [module, library] = await Promise.all([wasm, standardLibrary]);
  self.fetch = async (url) => new Response(String(url).endsWith(".zip") ? library : null);
  const pyodide = await new Promise((resolve, reject) => {
    WebAssembly.instantiateStreaming = (_response, imports = {}) =>
      new Promise((give) => {
        mendHighAddresses(imports.env);
        if (device.isHandheld) limitHeap(imports.env, HANDHELD_HEAP_BYTES);
        WebAssembly.instantiate(module, imports).then(
          (instance) => give({ instance, module }),
          reject,
        );
      });
    const places = { indexURL: NOWHERE, packageBaseUrl: NOWHERE };
    const lockFileContents = /** @type {any} */ (runtime.lock);
    loadPyodide({ ...places, createPyodideModule, lockFileContents }).then(resolve, reject);
  });
  for (const archive of await archives) extract(pyodide, archive);
  return /** @type {Pyodide} */ (pyodide);
}

/**
 * The optional parts to install, in order, for a module that Python could not import.
 * @param {string} module
 */
export function partsFor(module) {
  if (module === "highs_js") return ["highs.wasm"];
  if (module === "postcodes_js") return ["postcodes.zip"];
  if (runtime.archives.includes(module)) return [module];
  const wheels = Object.entries(runtime.wheels)
    .filter(([name]) => name.split(".")[0] === module)
    .map(([, wheel]) => wheel);
  return ["rare-libraries", ...(wheels.length ? [runtime.wheels.micropip, ...wheels] : [])];
}

/**
 * @param {Pyodide} pyodide
 * @param {string} part
 * @param {ArrayBuffer} bytes
 */
export async function installPart(pyodide, part, bytes) {
  if (part === "highs.wasm") {
    const code = await WebAssembly.compile(bytes);
    // Emscripten's own hook: this build ignores the `wasmBinary` that its declarations offer.
    /** @type {(imports: WebAssembly.Imports, receive: Function) => void} */
    const instantiateWasm = (imports, receive) => receive(new WebAssembly.Instance(code, imports));
    pyodide.registerJsModule("highs_js", await loadHighs(/** @type {any} */ ({ instantiateWasm })));
    return;
  }
  if (part === "postcodes.zip") {
    const folder = `${SITE_PACKAGES}/centroidal/depots/data`;
    pyodide.FS.mkdirTree(folder);
    pyodide.FS.writeFile(`${folder}/${part}`, new Uint8Array(bytes), { canOwn: true });
    return;
  }
  if (!part.endsWith(".whl")) {
    extract(pyodide, bytes);
  } else if (part === runtime.wheels.micropip) {
    pyodide.unpackArchive(bytes, "wheel", { extractDir: SITE_PACKAGES });
  } else {
    pyodide.FS.writeFile(`/tmp/${part}`, new Uint8Array(bytes));
    await pyodide.pyimport("micropip").install.callKwargs(`emfs:/tmp/${part}`, { deps: false });
  }
  // Not `importlib.invalidate_caches`, which imports some of the rare libraries.
  pyodide.pyimport("sys").path_importer_cache.clear();
}

/**
 * Unpack what `tooling/runtime/archives.py` packed. The files share the archive's memory.
 * @param {Pyodide} pyodide
 * @param {ArrayBuffer} archive
 */
function extract({ FS }, archive) {
  const indexSize = new DataView(archive).getUint32(0, true);
  const index = JSON.parse(new TextDecoder().decode(new Uint8Array(archive, 4, indexSize)));
  let offset = 4 + indexSize;
  for (const [name, size] of index) {
    const path = `${SITE_PACKAGES}/${name}`;
    FS.mkdirTree(path.slice(0, path.lastIndexOf("/")));
    FS.writeFile(path, new Uint8Array(archive, offset, size), { canOwn: true });
    offset += size;
  }
}
