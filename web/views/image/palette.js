// The palette: each colour with its share. One can be selected, and then locked.
import { formatPercent } from "../../charts/numbers.js";
import { el, fill, uniqueId } from "../../controls/element.js";
import { button, row } from "../../controls/parts.js";

/** @typedef {import("./compare.js").Colour} Colour */

/** Beyond this many, swatches lose their words, and the selected one is described under them. */
const MOST_CAPTIONED = 32;

/**
 * @param {object} options
 * @param {(palette: Colour[], entry: number) => void} options.onSelect -1 for none
 * @param {(hex: string) => void} options.onToggleLock
 */
export function createPalette({ onSelect, onToggleLock }) {
  const name = uniqueId();
  const bar = el("div", { class: "palette-bar", "aria-hidden": true });
  const list = el("div", { class: "palette-list", role: "radiogroup", "aria-label": "Palette" });
  const description = el("span", { role: "status" });
  const lock = button("", () => onToggleLock(palette[selected].hex));
  const showAll = button("Show all", () => select(-1), "quiet");
  const detail = row(description, lock, showAll);
  const element = el("div", { class: "palette", hidden: true }, bar, list, detail);
  /** @type {Colour[]} */
  let palette = [];
  /** @type {string[]} */
  let locked = [];
  let selected = -1;

  /** @param {number} entry */
  function select(entry) {
    selected = entry;
    list.querySelectorAll("input").forEach((input, index) => {
      input.checked = index === entry;
    });
    const colour = palette[entry];
    description.textContent = colour
      ? `Colour ${entry + 1}, ${colour.hex}, covers ${formatPercent(colour.share)} of the image.`
      : "Select a colour to see its segment.";
    lock.textContent = locked.includes(colour?.hex) ? "Unlock" : "Lock this colour";
    lock.hidden = colour?.rgba[3] !== 255;
    showAll.hidden = !colour;
    onSelect(palette, entry);
  }

  /**
   * @param {Colour} colour
   * @param {number} entry
   */
  function swatch({ hex, share }, entry) {
    const isLocked = locked.includes(hex);
    const title = `${entry + 1}: ${hex}, ${formatPercent(share)}${isLocked ? ", locked" : ""}`;
    const onclick = () => select(selected === entry ? -1 : entry);
    return el(
      "label",
      { class: isLocked && "is-locked", title },
      el("input", { type: "radio", name, value: hex, "aria-label": title, onclick }),
      el("i", { style: { "--colour": hex } }),
      el("code", null, hex),
      el("span", null, el("b", null, entry + 1), formatPercent(share)),
    );
  }

  return {
    element,

    /**
     * The selection stays if its colour does.
     * @param {Colour[]} next
     * @param {string[]} nextLocked
     */
    update(next, nextLocked) {
      const kept = next.findIndex(({ hex }) => hex === palette[selected]?.hex);
      [palette, locked] = [next, nextLocked];
      element.hidden = !palette.length;
      const parts = palette.map(({ hex, share }) => ({ flex: `${share}`, "--colour": hex }));
      fill(bar, ...parts.map((style) => el("i", { style })));
      fill(list, palette.map(swatch));
      list.classList.toggle("is-dense", palette.length > MOST_CAPTIONED);
      select(kept);
    },
  };
}
