// The JavaScript peers, bundled for a page. kmeans-wasm leaves linking its module to the bundler.
import * as glue from "kmeans-wasm/kmeans_wasm_bg.js";
import binary from "kmeans-wasm/kmeans_wasm_bg.wasm";

const imports = { "./kmeans_wasm_bg.js": glue };
glue.__wbg_set_wasm(new WebAssembly.Instance(new WebAssembly.Module(binary), imports).exports);

export { kmeans as mlKmeans } from "ml-kmeans";
export const kmeansWasm = glue.kmeans;

/** Both take an array of rows, each an ordinary array. */
export const asRows = (flat, width) =>
  Array.from({ length: flat.length / width }, (_, i) => [
    ...flat.subarray(i * width, (i + 1) * width),
  ]);
