// Moves arrays on and off Pyodide's heap, on either side of the 2 GiB address line.

/** @typedef {import("pyodide/ffi").PyBuffer} PyBuffer */

/** @type {Record<string, string>} */
const DTYPES = {
  Int8Array: "i1",
  Uint8Array: "u1",
  Uint8ClampedArray: "u1",
  Int16Array: "i2",
  Uint16Array: "u2",
  Int32Array: "i4",
  Uint32Array: "u4",
  BigInt64Array: "i8",
  BigUint64Array: "u8",
  Float16Array: "f2",
  Float32Array: "f4",
  Float64Array: "f8",
};

/**
 * A NumPy copy of `array`, or undefined if there is no room for it.
 * @param {any} bridge
 * @param {ArrayBufferView} array
 * @returns {PyBuffer | undefined}
 */
export function toHeap(bridge, array) {
  const copy = bridge.allocate(array.byteLength, DTYPES[array.constructor.name] ?? "u1");
  if (copy) {
    const view = copy.getBuffer("u8");
    view.data.set(new Uint8Array(array.buffer, array.byteOffset, array.byteLength));
    view.release();
  }
  return copy;
}

/**
 * A typed array with its own memory: posting a view would clone the whole heap.
 * @param {PyBuffer} array
 */
export function fromHeap(array) {
  const view = array.getBuffer();
  const copy = view.data.slice();
  view.release();
  return copy;
}

// Pyodide's own functions that take an address as signed, and the position of that argument.
const SIGNED_ADDRESSES = {
  JsvBuffer_assignFromPtr: 1,
  JsvBuffer_assignToPtr: 1,
  _python2js_ascii: 0,
  _python2js_buffer_inner: 0,
  array_to_js: 0,
};

/**
 * Above the 2 GiB line, Pyodide would turn text and arrays into zeros without a word. This makes it
 * read their addresses as unsigned.
 * @param {Record<string, any>} imports what its WebAssembly is about to be linked with
 */
export function mendHighAddresses(imports) {
  for (const [name, position] of Object.entries(SIGNED_ADDRESSES)) {
    const original = imports[name];
    const mended = (/** @type {any[]} */ ...given) => {
      given[position] >>>= 0;
      return original(...given);
    };
    imports[name] = Object.assign(mended, { sig: original.sig });
  }
}

/**
 * Makes Python raise a MemoryError past `most` bytes, before the system would end the tab.
 * @param {Record<string, any>} imports
 * @param {number} most
 */
export function limitHeap(imports, most) {
  const resize = imports.emscripten_resize_heap;
  const limited = (/** @type {number} */ size) => size >>> 0 <= most && resize(size);
  imports.emscripten_resize_heap = Object.assign(limited, { sig: resize.sig });
}
