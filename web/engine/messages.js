// The page's half of `centroidal/support/messages.py`: JSON, with typed arrays and files beside it.

/** @typedef {{folder: string, name: string, data: Blob}} Mount */

/** @type {WeakMap<Blob, Mount>} */
const mounts = new WeakMap();
let mountCount = 0;

/**
 * Each typed array becomes `{$array: index}`, and each file the path at which Python will find it.
 * @param {unknown} value
 */
export function pack(value) {
  /** @type {ArrayBufferView[]} */
  const arrays = [];
  /** @type {Mount[]} */
  const files = [];
  const text = JSON.stringify(value, (_key, item) => {
    if (item instanceof Blob) {
      const mount = mountOf(item);
      files.push(mount);
      return `${mount.folder}/${mount.name}`;
    }
    // JSON would write these as null, which Python takes for "use the default".
    if (typeof item === "number" && !Number.isFinite(item)) return { $number: String(item) };
    if (typeof item === "bigint") return Number(item);
    if (item instanceof ArrayBuffer) return { $array: arrays.push(new Uint8Array(item)) - 1 };
    return ArrayBuffer.isView(item) ? { $array: arrays.push(item) - 1 } : item;
  });
  return { text, arrays, files };
}

/**
 * @param {string} text
 * @param {ArrayBufferView[]} arrays
 */
export function unpack(text, arrays) {
  if (!arrays.length) return JSON.parse(text); // several times quicker than with a reviver
  return JSON.parse(text, (_key, item) => (isReference(item) ? arrays[item.$array] : item));
}

/** @param {any} item */
const isReference = (item) => Number.isInteger(item?.$array) && Object.keys(item).length === 1;

/** @param {Blob} data */
function mountOf(data) {
  const name = (data instanceof File && data.name.replaceAll("/", "_")) || "data";
  const mount = mounts.get(data) ?? { folder: `/files/${++mountCount}`, name, data };
  mounts.set(data, mount);
  return mount;
}
