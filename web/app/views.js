// Shows the view that the address names, hands it files, and says as `<html data-work>` if it is busy.
import { effect, signal } from "@preact/signals-core";
import { dropListeners } from "../controls/files.js";
import { isTextBox } from "../controls/history.js";
import { show } from "../controls/html.js";
import { errorNotice } from "../controls/job.js";
import { hashOf, link, viewInAddress, writeAddress } from "../state/address.js";
import { keep, pendingWrites, restore } from "../state/keeping.js";

/** @typedef {import("../views/view.js").View & {store: import("../state/store.js").Store}} Live */

const links = [...document.querySelectorAll("a")].filter((each) => each.dataset.view);
/** @type {Map<string, {root: HTMLElement, ready: Promise<unknown>}>} */
const mounted = new Map();
const live = signal(/** @type {Record<string, Live | undefined>} */ ({}));
const current = signal("");
/** How many views and files are on their way to a store. */
const arriving = signal(0);

export const currentStore = () => live.value[current.value]?.store;

/** @returns {[string, Live["store"]][]} */
export const stores = () =>
  Object.entries(live.value).flatMap(([name, view]) => (view ? [[name, view.store]] : []));

export function startViews() {
  addEventListener("hashchange", followAddress);
  followAddress();
  effect(() => {
    const isRunning = live.value[current.value]?.jobs.some((job) => job.phase === "running");
    const work = isRunning || arriving.value || pendingWrites.value ? "busy" : "idle";
    const { dataset } = document.documentElement;
    if (dataset.work !== work) dataset.work = work;
  });
  for (const [type, listener] of Object.entries(dropListeners(openFile))) {
    document.body.addEventListener(type, listener);
  }
  document.addEventListener("openfile", (event) => openFile(Object(event).detail));
  document.addEventListener("paste", paste);
  for (const each of links) {
    // A link leads back to its view as the user left it.
    for (const type of ["pointerenter", "focus", "click"]) {
      each.addEventListener(type, () => each.setAttribute("href", hashOf(`${each.dataset.view}`)));
    }
  }
}

/** @param {() => Promise<unknown>} work */
async function busyWith(work) {
  arriving.value += 1;
  await work().finally(() => {
    arriving.value -= 1;
  });
}

function followAddress() {
  const view = viewInAddress();
  const isKnown = links.some((each) => each.dataset.view === view);
  const [name, leaving] = [isKnown ? view : current.value || "learn", current.value];
  if (!isKnown) writeAddress(name);
  if (name === leaving) return;
  if (!mounted.has(name)) mount(name);
  current.value = name;
  for (const [each, { root }] of mounted) root.hidden = each !== name;
  for (const each of links.filter((one) => one.closest("nav"))) {
    each.removeAttribute("aria-current");
    if (each.dataset.view !== name) continue;
    each.setAttribute("aria-current", "page");
    document.title = `${each.text} · Centroidal`;
  }
  if (leaving) scrollTo(0, 0);
}

/** @param {string} name */
function mount(name) {
  const [root, hash] = [document.createElement("div"), location.hash];
  [root.className, root.dataset.view] = ["view", name];
  document.querySelector("main")?.append(root);
  const ready = busyWith(async () => {
    /** @type {import("../views/view.js").ViewModule} */
    const module = await import(`../views/${name}/index.js`);
    const store = module.createStore();
    link(name, store, await restore(name, store), hash);
    live.value = { ...live.value, [name]: { ...module.mount(root, store), store } };
    keep(name, store);
  });
  mounted.set(name, { root, ready: ready.catch((error) => show(root, () => errorNotice(error))) });
}

/**
 * The view that a file belongs to. One of no known kind stays where it is, to be explained there.
 * @param {File} file
 */
async function viewFor(file) {
  if (file.type.startsWith("image/")) return "image";
  if (/\.json$/i.test(file.name)) {
    const head = await file
      .slice(0, 200)
      .text()
      .catch(() => "");
    if (head.includes('"centroidal-plan"')) return "depots";
    if (head.includes('"centroidal-model"')) return "table";
  }
  const [isTable, here] = [/\.([ct]sv|xls.?|ods|npy)$/i.test(file.name), current.value];
  return here === "learn" || (here === "image" && isTable) ? "table" : here;
}

/** Files are handed over in the order in which they came. */
let handing = Promise.resolve();

/** @param {File} file */
function openFile(file) {
  const earlier = handing;
  handing = busyWith(async () => {
    await earlier.catch(() => {});
    const view = await viewFor(file);
    if (view !== current.value) {
      writeAddress(view, "pushState");
      followAddress();
    }
    await mounted.get(view)?.ready;
    live.value[view]?.openFile?.(file);
  });
}

/** @param {ClipboardEvent} event */
function paste({ target, clipboardData, defaultPrevented }) {
  const [text, file] = [clipboardData?.getData("text/plain"), clipboardData?.files[0]];
  const isCells = /[\t\n]/.test(text?.trim() ?? "") && Object(target).type === "number";
  if (defaultPrevented || (text && isTextBox(target) && !isCells)) return;
  const view = live.value[current.value];
  // Spreadsheets copy a picture of the cells beside their text.
  if (text && view?.openText && (!file || file.type.startsWith("image/"))) view.openText(text);
  else if (file) openFile(file);
}
