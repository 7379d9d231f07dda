import { html, show } from "./html.js";
import { button, QUIET, stack } from "./parts.js";

/**
 * Shows a modal dialog, which removes itself when it is closed.
 * @param {string} title
 * @param {...unknown} children
 */
export function showDialog(title, ...children) {
  const dialog = document.body.appendChild(document.createElement("dialog"));
  dialog.setAttribute("aria-label", title);
  dialog.setAttribute("closedby", "any");
  dialog.addEventListener("close", () => dialog.remove());
  const close = button("Close", () => dialog.close(), QUIET);
  show(dialog, () =>
    stack(html`<div class="dialog-head"><h2>${title}</h2>${close}</div>`, children),
  );
  dialog.showModal();
}
