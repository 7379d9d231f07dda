// Pasting works anywhere on the page; this box serves touch screens, and cells that are typed.
import { signal } from "@preact/signals-core";
import { createRef, ref } from "lit-html/directives/ref.js";
import { html } from "../html.js";
import { button } from "../parts.js";

/** @param {(text: string) => void} onText */
export function pasteBox(onText) {
  const isOpen = signal(false);
  /** @type {import("lit-html/directives/ref.js").Ref<HTMLTextAreaElement>[]} */
  const [area, opener] = [createRef(), createRef()];

  function toggle() {
    isOpen.value = !isOpen.value;
    (isOpen.value ? area : opener).value?.focus();
  }

  /** @param {string} text */
  function take(text) {
    toggle();
    onText(text);
  }

  /**
   * A large paste would freeze the box, so whole tables go straight to the reader.
   * @param {ClipboardEvent} event
   */
  function paste(event) {
    const text = event.clipboardData?.getData("text/plain") ?? "";
    if (area.value?.value || !text.trim().includes("\n")) return;
    event.preventDefault();
    take(text);
  }

  return {
    opener: () => html`<button type="button" aria-expanded=${`${isOpen.value}`} @click=${toggle}
      ${ref(opener)}>Paste cells</button>`,
    box: () => html`<div class="source-paste" ?hidden=${!isOpen.value}>
      <textarea rows="5" wrap="off" spellcheck="false" aria-label="Cells, with their header row"
        placeholder="Paste cells, with their header" @paste=${paste} ${ref(area)}></textarea>
      ${button("Read these cells", () => take(area.value?.value ?? ""))}
    </div>`,
  };
}
