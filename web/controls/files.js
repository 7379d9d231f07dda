// Files coming in and going out. Neither way touches the network.
import { html } from "./html.js";
import { button, notice, row } from "./parts.js";

/**
 * A place to drop a file, or to click and choose one.
 * @param {object} options
 * @param {string} options.label such as "Drop a table here, or choose a file"
 * @param {string} [options.hint] such as the formats taken
 * @param {string} [options.accept] as for `<input type="file">`
 * @param {string} [options.name]
 * @param {(file: File, place: Element) => void} options.onFile
 */
export function fileDrop({ label, hint, accept, name, onFile }) {
  const choose = (/** @type {any} */ { target }) => {
    const [file] = target.files;
    target.value = ""; // so that the same file can be chosen again after it is edited
    if (file) onFile(file, target);
  };
  const { dragover, dragleave, drop } = dropListeners(onFile);
  return html`<label class="file-drop" @dragover=${dragover} @dragleave=${dragleave} @drop=${drop}>
    <input type="file" accept=${accept} name=${name} @change=${choose}>
    <b>${label}</b><span class="field-hint">${hint}</span>
  </label>`;
}

/**
 * The bar under a view's title, where its file comes in. The app hears of the file, and hands it
 * to the view that it belongs to.
 * @param {{noun: string, formats: string, accept: string, name: string}} kind
 * @param {...unknown} offers other ways in, such as samples
 */
export function openingBar({ noun, formats, accept, name }, ...offers) {
  const drop = fileDrop({
    label: `Drop ${noun} here, or choose a file`,
    hint: `${formats}. It never leaves this tab.`,
    accept,
    name,
    onFile: (detail, place) =>
      place.dispatchEvent(new CustomEvent("openfile", { detail, bubbles: true })),
  });
  return html`<div class="opening">${drop}${offers.length > 0 && row(offers)}</div>`;
}

/**
 * What went with the file before, which the new one did not take over.
 * @param {import("../state/store.js").Store} store
 */
export const previousSettings = (store) =>
  store.values.offer &&
  notice(
    "note",
    `This file starts from the defaults. The last one had ${store.offered.join("; ")}.`,
    button("Use the previous settings", () => store.set({ ...store.values.offer, offer: null })),
  );

/**
 * By event, what lets an element take a dropped file. It has the class `is-over` while one hovers.
 * @param {(file: File, place: Element) => void} onFile
 * @returns {Record<"dragover" | "dragleave" | "drop", (event: any) => void>}
 */
export const dropListeners = (onFile) => ({
  dragover(event) {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.currentTarget.classList.toggle("is-over", !event.defaultPrevented);
    event.preventDefault();
  },
  dragleave: (event) => event.currentTarget.classList.remove("is-over"),
  drop(event) {
    event.currentTarget.classList.remove("is-over");
    const file = event.dataTransfer?.files[0];
    if (!file || event.defaultPrevented) return; // a target inside this one has taken it
    event.preventDefault();
    onFile(file, event.currentTarget);
  },
});

/**
 * Saves `content` to the user's downloads.
 * @param {string} name
 * @param {BlobPart} content
 */
export function download(name, content, type = "application/octet-stream") {
  const href = URL.createObjectURL(new Blob([content], { type }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
