// Shows the view that the address names. A view is mounted once, and keeps its work while hidden.
import { el, fill } from "../controls/element.js";
import { acceptDrops } from "../controls/files.js";
import { errorNotice } from "../controls/job.js";
import { hashOf, readAddress, writeAddress } from "../state/address.js";

/** @typedef {import("../views/view.js").View} View */

const links = [...document.querySelectorAll("a")].filter((link) => link.dataset.view);
/** @type {Map<string, {root: HTMLElement, view: Promise<View | undefined>}>} */
const mounted = new Map();
let current = "";

export function startViews() {
  addEventListener("hashchange", followAddress);
  followAddress();
  acceptDrops(document.body, openFile);
  document.addEventListener("openfile", (event) => openFile(Object(event).detail));
  document.addEventListener("paste", paste);
  for (const link of links) {
    // A link leads back to its view as the user left it.
    for (const type of ["pointerenter", "focus", "click"]) {
      link.addEventListener(type, () => link.setAttribute("href", hashOf(`${link.dataset.view}`)));
    }
  }
}

function followAddress() {
  const { view } = readAddress();
  const isKnown = links.some((link) => link.dataset.view === view);
  const name = isKnown ? view : current || "learn";
  if (!isKnown) writeAddress(name);
  if (name === current) return;
  const [leaving, returning] = [mounted.get(current), mounted.get(name)];
  current = name;
  leaving?.view.then((view) => view?.hide?.());
  returning?.view.then((view) => view?.show?.());
  if (!returning) mount(name);
  for (const [each, { root }] of mounted) root.hidden = each !== name;
  for (const link of links.filter((each) => each.closest("nav"))) {
    link.ariaCurrent = link.dataset.view === name ? "page" : null;
    if (link.ariaCurrent) document.title = `${link.text} · Centroidal`;
  }
  if (leaving) scrollTo(0, 0);
}

/** @param {string} name */
function mount(name) {
  const root = el("div", { class: "view", "data-view": name });
  document.querySelector("main")?.append(root);
  const view = (async () => (await import(`../views/${name}/index.js`)).mount(root))();
  mounted.set(name, { root, view: view.catch((error) => fill(root, errorNotice(error))) });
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
  const isTable = /\.([ct]sv|xls.?|ods|npy)$/i.test(file.name);
  return current === "learn" || (current === "image" && isTable) ? "table" : current;
}

/** @param {File} file */
async function openFile(file) {
  const view = await viewFor(file);
  if (view !== current) {
    writeAddress(view, "pushState");
    followAddress();
  }
  (await mounted.get(current)?.view)?.openFile?.(file);
}

/** @param {ClipboardEvent} event */
async function paste({ target, clipboardData, defaultPrevented }) {
  if (defaultPrevented || (target instanceof Element && target.closest("input, textarea"))) return;
  const [text, file] = [clipboardData?.getData("text/plain"), clipboardData?.files[0]];
  const view = await mounted.get(current)?.view;
  // Spreadsheets copy a picture of the cells beside their text.
  if (text && view?.openText && (!file || file.type.startsWith("image/"))) view.openText(text);
  else if (file) openFile(file);
}
