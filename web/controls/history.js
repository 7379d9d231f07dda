// Undo and redo, by button and by key.
import { button, icon } from "./parts.js";
import { endTyping } from "./typing.js";

/** @typedef {import("../state/store.js").Store} Store */

const ARROWS = {
  undo: "M8 3 2 8l6 5V9h4a3.5 3.5 0 0 1 0 7H9v2h3a5.5 5.5 0 0 0 0-11H8z",
  redo: "m12 3 6 5-6 5V9H8a3.5 3.5 0 0 0 0 7h3v2H8A5.5 5.5 0 0 1 8 7h4z",
};

/**
 * Whether `target` takes text.
 * @param {unknown} target
 * @returns {target is HTMLElement}
 */
export const isTextBox = (target) =>
  target instanceof HTMLElement && target.matches("textarea, [type=text], [type=number]");

/** @type {(store: Store | undefined, way: "undo" | "redo") => void} */
function go(store, way) {
  endTyping();
  store?.[way]();
}

/** @param {Store} [store] */
export function undoButtons(store) {
  /** @type {(way: "undo" | "redo", label: string, keys: string, can?: boolean) => unknown} */
  const one = (way, label, keys, can) =>
    button(icon(ARROWS[way]), () => go(store, way), {
      look: "quiet",
      label,
      title: `${label} (${keys})`,
      disabled: !can,
    });
  return [
    one("undo", "Undo", "Ctrl+Z", store?.canUndo),
    one("redo", "Redo", "Ctrl+Shift+Z", store?.canRedo),
  ];
}

/**
 * A box whose text is not yet an input, such as the one for pasting, keeps the browser's own undo.
 * @param {EventTarget} within
 * @param {() => Store | undefined} store
 */
export function undoByKeys(within, store) {
  within.addEventListener("keydown", (/** @type {any} */ event) => {
    const [key, target] = [event.key?.toLowerCase(), event.composedPath()[0]];
    const isAsked = (event.ctrlKey || event.metaKey) && !event.altKey;
    if (!isAsked || !(key === "z" || (key === "y" && event.ctrlKey))) return;
    if (isTextBox(target) && !("undoable" in target.dataset)) return;
    event.preventDefault();
    go(store(), key === "y" || event.shiftKey ? "redo" : "undo");
  });
}
