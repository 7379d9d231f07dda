import { el } from "./element.js";
import { button, stack } from "./parts.js";

/**
 * Shows a modal dialog, which removes itself when it is closed.
 * @param {string} title
 * @param {...(import("./element.js").Child | import("./element.js").Child[])} children
 */
export function showDialog(title, ...children) {
  const close = button("Close", () => dialog.close(), "quiet");
  const head = el("div", { class: "dialog-head" }, el("h2", null, title), close);
  const dialog = el("dialog", { "aria-label": title, closedby: "any" }, stack(head, ...children));
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}
