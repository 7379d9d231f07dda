// Files coming in and going out. Neither way touches the network.
import { el } from "./element.js";
import { row } from "./parts.js";

/**
 * A place to drop a file, or to click and choose one.
 * @param {object} options
 * @param {string} options.label such as "Drop a table here, or choose a file"
 * @param {string} [options.hint] such as the formats taken
 * @param {string} [options.accept] as for `<input type="file">`
 * @param {string} [options.name]
 * @param {(file: File) => void} options.onFile
 */
export function fileDrop({ label, hint, accept, name, onFile }) {
  const input = el("input", { type: "file", accept, name });
  input.addEventListener("change", () => {
    const file = input.files?.[0];
    input.value = ""; // so that the same file can be chosen again after it is edited
    if (file) onFile(file);
  });
  const hintLine = el("span", { class: "field-hint" }, hint);
  const element = el("label", { class: "file-drop" }, input, el("b", null, label), hintLine);
  acceptDrops(element, onFile);
  return element;
}

/**
 * The bar under a view's title, where its file comes in. The app hears of the file, and hands it
 * to the view that it belongs to.
 * @param {{noun: string, formats: string, accept: string, name: string}} kind
 * @param {...(import("./element.js").Child | HTMLElement[])} offers other ways in, such as samples
 */
export function openingBar({ noun, formats, accept, name }, ...offers) {
  const drop = fileDrop({
    label: `Drop ${noun} here, or choose a file`,
    hint: `${formats}. It never leaves this tab.`,
    accept,
    name,
    onFile: (detail) => drop.dispatchEvent(new CustomEvent("openfile", { detail, bubbles: true })),
  });
  return el("div", { class: "opening" }, drop, row(...offers));
}

/**
 * Lets `target` take a dropped file. It has the class `is-over` while one hovers.
 * @param {HTMLElement} target
 * @param {(file: File) => void} onFile
 */
export function acceptDrops(target, onFile) {
  target.addEventListener("dragover", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    target.classList.toggle("is-over", !event.defaultPrevented);
    event.preventDefault();
  });
  target.addEventListener("dragleave", () => target.classList.remove("is-over"));
  target.addEventListener("drop", (event) => {
    target.classList.remove("is-over");
    const file = event.dataTransfer?.files[0];
    if (!file || event.defaultPrevented) return; // a target inside this one has taken it
    event.preventDefault();
    onFile(file);
  });
}

/**
 * Saves `content` to the user's downloads.
 * @param {string} name
 * @param {BlobPart} content
 */
export function download(name, content, type = "application/octet-stream") {
  const href = URL.createObjectURL(new Blob([content], { type }));
  el("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
