// From iOS 18.3.1, WebKit accepts wasm-gc and then hangs or ends the tab (WebKit bug 293113).
// Pyodide has two small modules that use it, and falls back to JavaScript if they do not compile.
// It tries one as it is imported, so this must be imported first.
import { device } from "./device.js";

const EXPORTS = /trampoline_call|JsvError_Check/;
const LARGEST_BYTES = 4096;

/** @param {AllowSharedBufferSource} bytes */
function refuseWasmGc(bytes) {
  if (bytes.byteLength < LARGEST_BYTES && EXPORTS.test(new TextDecoder().decode(bytes))) {
    throw new WebAssembly.CompileError("wasm-gc is not safe here");
  }
}

if (device.isIos) {
  const { compile, Module } = WebAssembly;
  WebAssembly.compile = async (bytes) => {
    refuseWasmGc(bytes);
    return compile(bytes);
  };
  WebAssembly.Module = new Proxy(Module, {
    construct(_, [bytes]) {
      refuseWasmGc(bytes);
      return new Module(bytes);
    },
  });
}
