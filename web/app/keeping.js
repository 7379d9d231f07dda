// Two guards against losing work: keeping it in the browser, or else asking before leaving.
import { checkbox } from "../controls/fields.js";
import { html } from "../controls/html.js";
import { button, QUIET } from "../controls/parts.js";
import { isKeeping, pendingWrites, setKeeping, unkept } from "../state/keeping.js";
import { stores } from "./views.js";

export const keepingTools = () =>
  html`<div class="row keeping">
    ${checkbox({
      label: "Keep my work in this browser",
      help: "Your files and edits are stored on this device, and come back after a reload.",
      value: isKeeping.value,
      onChange: setKeeping,
    })}
    ${isKeeping.value && button("Forget my work", () => setKeeping(false), QUIET)}
  </div>`;

export function guardWork() {
  addEventListener("beforeunload", (event) => {
    const isKept = (/** @type {string} */ view) =>
      isKeeping.value && !pendingWrites.value && !unkept.value.includes(view);
    if (stores().some(([view, store]) => store.isUnsaved && !isKept(view))) {
      event.preventDefault();
      event.returnValue = true; // what Chrome heeds before version 119
    }
  });
}
