// "Keep my work in this browser": each view's inputs, files included, in IndexedDB.
import { signal } from "@preact/signals-core";
import { clear, createStore, get, promisifyRequest } from "idb-keyval";
import { watch } from "./derivation.js";
import { preference, setPreference } from "./preferences.js";

/**
 * @typedef {import("./store.js").Values} Values
 * @typedef {{version: 1, values: Values, files: Record<string, string>}} Kept `files` has the key
 *   under which each file lies by itself, so that an edit does not copy it again
 */

// Several copies of the site may share an origin.
const NAME = `centroidal-work ${new URL(".", location.href).pathname}`;
const database = createStore(NAME, "work");
/** @type {WeakMap<Blob, string>} */
const fileKeys = new WeakMap();

export const isKeeping = signal(Boolean(preference(NAME)));
export const pendingWrites = signal(0);
/** The views whose latest inputs the browser would not store, or could not give back. */
export const unkept = signal(/** @type {string[]} */ ([]));

addEventListener("storage", () => {
  isKeeping.value = Boolean(preference(NAME));
});

/** @param {boolean} isOn turning it off forgets all that was kept */
export function setKeeping(isOn) {
  setPreference(NAME, isOn ? "yes" : null);
  isKeeping.value = isOn;
  unkept.value = [];
  if (!isOn) counted("", () => clear(database));
}

/**
 * Gives `store` what was kept for `view`, and says whether there was anything.
 * @param {string} view
 * @param {import("./store.js").Store} store
 */
export async function restore(view, store) {
  if (!isKeeping.value) return false;
  const values = await read(view).catch(() => {
    unkept.value = [...unkept.value, view];
  });
  if (values) store.amend(values);
  return Boolean(values);
}

/** @param {string} view */
async function read(view) {
  /** @type {Kept | undefined} */
  const kept = await get(view, database);
  if (!kept) return;
  for (const [name, key] of Object.entries(kept.files)) {
    const file = await get(key, database);
    if (!file) throw new Error(`${name} is gone`);
    fileKeys.set(file, key);
    kept.values[name] = file;
  }
  return kept.values;
}

/**
 * @param {string} view
 * @param {import("./store.js").Store} store
 */
export function keep(view, store) {
  let [isWriting, isOwed] = [false, false];
  // What could not be read may be there next time, so the defaults do not replace it.
  const unread = unkept.value.includes(view) && store.values;
  async function catchUp() {
    isWriting = true;
    try {
      while (isOwed && isKeeping.value) {
        isOwed = false;
        await write(view, store.values);
      }
    } finally {
      isWriting = false;
    }
  }
  watch(
    () => isKeeping.value && store.values,
    (values) => {
      isOwed = Boolean(values) && values !== unread;
      if (isOwed && !isWriting) counted(view, catchUp);
    },
  );
}

/** @type {(view: string, work: () => Promise<unknown>) => Promise<void>} */
async function counted(view, work) {
  pendingWrites.value += 1;
  const others = () => unkept.value.filter((each) => each !== view);
  unkept.value = await (async () => work())().then(others, () => [...others(), view]);
  pendingWrites.value -= 1;
}

/**
 * In one transaction, so that two tabs cannot leave half of each.
 * @param {string} view
 * @param {Values} inputs
 */
function write(view, { offer: _, ...inputs }) {
  /** @type {Kept} */
  const kept = { version: 1, values: {}, files: {} };
  for (const [name, value] of Object.entries(inputs)) {
    if (value instanceof Blob) {
      kept.files[name] = fileKeys.get(value) ?? `${view} ${Date.now()} ${Math.random()}`;
      fileKeys.set(value, kept.files[name]);
    } else kept.values[name] = value;
  }
  return database("readwrite", (table) => {
    const listing = table.getAllKeys(IDBKeyRange.bound(`${view} `, `${view}!`));
    listing.onsuccess = () => {
      const wanted = Object.values(kept.files);
      for (const key of listing.result) if (!wanted.includes(`${key}`)) table.delete(key);
      for (const [name, key] of Object.entries(kept.files)) {
        if (!listing.result.includes(key)) table.put(inputs[name], key);
      }
      table.put(kept, view);
    };
    return promisifyRequest(table.transaction);
  });
}
