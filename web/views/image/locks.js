// The control for locked colours: typed, or picked.
import { signal } from "@preact/signals-core";
import { html, withId } from "../../controls/html.js";
import { button, row, swatch } from "../../controls/parts.js";
import { lockedOf, readColours } from "./colours.js";

/** @typedef {import("../../state/store.js").Store} Store */

const HINT = "Brand colours that the palette must hold exactly.";

/** @type {(store: Store, colours: string[]) => void} */
function setLocks(store, colours) {
  store.set({
    locked: colours.map((hex) => hex.slice(1)),
    k: Math.max(store.values.k, colours.length),
  });
}

/** @type {(store: Store, hex: string) => void} */
export function toggleLock(store, hex) {
  const locked = lockedOf(store.values.locked);
  setLocks(store, locked.includes(hex) ? locked.filter((each) => each !== hex) : [...locked, hex]);
}

/**
 * Returns its template.
 * @param {Store} store
 */
export function createLocks(store) {
  const problem = signal("");

  /** @param {any} event */
  function submit(event) {
    event.preventDefault();
    const box = event.target.elements.locked;
    const read = readColours(box.value);
    problem.value = read.problem ?? "";
    if (read.problem) return;
    setLocks(store, lockedOf([...store.values.locked, ...read.colours]));
    box.value = "";
  }

  /** @param {any} event */
  function edit({ target }) {
    problem.value = "";
    if (target.type === "color") target.form.elements.locked.value = target.value;
  }

  return () => {
    const chips = lockedOf(store.values.locked).map((hex) =>
      button([swatch(hex), `${hex} ×`], () => toggleLock(store, hex), { label: `Unlock ${hex}` }),
    );
    const note = problem.value;
    return withId(
      (id) => html`<div class="field locks">
        <label class="field-label" for=${id}>Locked colours</label>
        <form class="lock-form" @submit=${submit} @input=${edit}>
          <input id=${id} type="text" name="locked" placeholder="#0072b2" autocomplete="off">
          <input type="color" aria-label="Pick a colour to lock">
          <button>Lock</button>
        </form>
        <p class=${note ? "field-hint is-problem" : "field-hint"} role="status">${note || HINT}</p>
        ${chips.length > 0 && row(chips)}
      </div>`,
    );
  };
}
