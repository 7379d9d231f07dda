// The control for locked colours: typed as hexadecimal or by CSS name, or picked.
import { color } from "d3";
import { el, fill, uniqueId } from "../../controls/element.js";
import { button, row, swatch } from "../../controls/parts.js";

const HINT = "Brand colours that the palette must hold exactly.";

/**
 * `#rrggbb`, if `text` is an opaque colour.
 * @param {string} text
 */
function hexOf(text) {
  const parsed = color(text) ?? color(`#${text}`);
  return parsed?.opacity === 1 ? parsed.formatHex() : undefined;
}

/** @param {import("../../state/settings.js").Settings} settings */
export function createLocks(settings) {
  const id = uniqueId();
  const typed = el("input", { id, type: "text", name: "locked", placeholder: "#0072b2" });
  typed.autocomplete = "off";
  const picker = el("input", { type: "color", "aria-label": "Pick a colour to lock" });
  const note = el("p", { class: "field-hint", role: "status" }, HINT);
  const chips = row();
  const form = el("form", { class: "lock-form" }, typed, picker, el("button", null, "Lock"));
  const label = el("label", { class: "field-label", for: id }, "Locked colours");

  /** A link may spell its colours in any way; one that is no colour is left out. */
  const locked = () => [
    ...new Set([...settings.values.locked].flatMap((text) => hexOf(text) ?? [])),
  ];

  /** @param {string[]} colours */
  function set(colours) {
    const k = Math.max(settings.values.k, colours.length);
    settings.set({ locked: colours.map((hex) => hex.slice(1)), k });
  }

  /** @param {string} hex */
  function toggle(hex) {
    const others = locked().filter((each) => each !== hex);
    set(locked().includes(hex) ? others : [...others, hex]);
  }

  function show() {
    const buttons = locked().map((hex) => {
      const chip = button(el("span", null, swatch(hex), `${hex} ×`), () => toggle(hex));
      return Object.assign(chip, { ariaLabel: `Unlock ${hex}` });
    });
    fill(chips, buttons);
    chips.hidden = !buttons.length;
  }

  picker.addEventListener("input", () => {
    typed.value = picker.value;
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const words = typed.value.match(/\w+\([^)]*\)|[^\s,;]+/g) ?? [];
    const unknown = words.find((word) => !hexOf(word));
    note.classList.toggle("is-problem", Boolean(unknown));
    note.textContent = unknown
      ? `${unknown} is not an opaque colour. Write it like #0072b2.`
      : HINT;
    if (unknown) return;
    set([...new Set([...locked(), ...words.flatMap((word) => hexOf(word) ?? [])])]);
    typed.value = "";
  });
  settings.subscribe((_, changed) => changed.includes("locked") && show());
  show();

  return { element: el("div", { class: "field locks" }, label, form, note, chips), locked, toggle };
}
