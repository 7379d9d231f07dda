// Fields that write each keystroke to the store, and are left alone by redrawing meanwhile.
import { batch } from "@preact/signals-core";
import { noChange } from "lit-html";
import { Directive, directive } from "lit-html/directive.js";
import { during, isTyping } from "../state/gestures.js";

/** @typedef {HTMLInputElement | HTMLTextAreaElement} Box */

const PAUSE_MS = 450;

/** @type {{box: Box, before: string} | undefined} the run of keystrokes that is under way */
let typing;
let timer = 0;

function pause() {
  clearTimeout(timer);
  isTyping.value = false;
}

/** Lets the field that is being typed in follow the store again, as undo needs. */
export function endTyping() {
  typing = undefined;
  pause();
}

class Typed extends Directive {
  /** @type {string | undefined} */
  #text;
  #write = (/** @type {string} */ _text) => {};

  /** @type {(text: string, write: (text: string) => void) => unknown} */
  render(_text, _write) {
    return noChange;
  }

  /** @type {(part: any, given: any[]) => unknown} */
  update({ element: box }, [text, write]) {
    if (this.#text === undefined) this.#listen(box);
    const isNew = text !== this.#text;
    [this.#text, this.#write] = [text, write];
    if (typing?.box !== box && (isNew || box.validity.valid)) this.#reset(box);
    return noChange;
  }

  /** @param {Box} box */
  #listen(box) {
    box.dataset.undoable = "";
    box.addEventListener("input", () => {
      if (typing?.box !== box) typing = { box, before: this.#text ?? "" };
      const gesture = typing;
      clearTimeout(timer);
      timer = window.setTimeout(pause, PAUSE_MS);
      explain(box);
      batch(() => {
        isTyping.value = true;
        // On the way to a value that is not allowed, its first digits must not be left in force.
        during(gesture, () => this.#write(box.validity.valid ? box.value : gesture.before));
      });
    });
    for (const type of ["change", "blur"]) {
      box.addEventListener(type, () => {
        if (typing?.box !== box) return;
        // Not at once: the browser also ends the typing when a redraw removes the field.
        typing = undefined;
        queueMicrotask(() => typing || pause());
        if (box.validity.valid) this.#reset(box);
      });
    }
  }

  /** @param {Box} box */
  #reset(box) {
    if (box.value !== this.#text || !box.validity.valid) box.value = this.#text ?? "";
    explain(box);
  }
}

/**
 * Says why a value is not allowed, in the `.field-problem` beside it.
 * @param {Box} box
 */
function explain(box) {
  box.setAttribute("aria-invalid", `${!box.validity.valid}`);
  const note = box.parentElement?.querySelector(":scope > .field-problem");
  if (note && note.textContent !== box.validationMessage) note.textContent = box.validationMessage;
}

/** On an input or a textarea, after its other bindings: its text, and where changes go. */
export const typed = directive(Typed);
