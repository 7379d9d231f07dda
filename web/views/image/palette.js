// The palette: each colour with its share. One can be selected, and then locked.
import { live } from "lit-html/directives/live.js";
import { formatPercent } from "../../charts/numbers.js";
import { html, styled } from "../../controls/html.js";
import { button, QUIET, row } from "../../controls/parts.js";

/** Beyond this many, swatches lose their words, and the selected one is described under them. */
const MOST_CAPTIONED = 32;

/**
 * @param {import("./reducing.js").Colour[]} palette
 * @param {string[]} locked
 * @param {number} selected -1 for none
 * @param {(entry: number) => void} onSelect
 * @param {(hex: string) => void} onToggleLock
 */
export function paletteView(palette, locked, selected, onSelect, onToggleLock) {
  const swatches = palette.map(({ hex, share }, entry) => {
    const isLocked = locked.includes(hex);
    const title = `${entry + 1}: ${hex}, ${formatPercent(share)}${isLocked ? ", locked" : ""}`;
    return html`<label class=${isLocked && "is-locked"} title=${title}>
      <input type="radio" name="palette-entry" value=${hex} aria-label=${title}
        .checked=${live(entry === selected)} @click=${() => onSelect(selected === entry ? -1 : entry)}><i
        ${styled({ "--colour": hex })}></i>
      <code>${hex}</code><span><b>${entry + 1}</b>${formatPercent(share)}</span>
    </label>`;
  });
  const colour = palette[selected];
  const description = colour
    ? `Colour ${selected + 1}, ${colour.hex}, covers ${formatPercent(colour.share)} of the image.`
    : "Select a colour to see its segment.";
  return html`<div class="palette">
    <div class="palette-bar" aria-hidden="true">
      ${palette.map(({ hex, share }) => html`<i ${styled({ flex: share, "--colour": hex })}></i>`)}
    </div>
    <div class=${palette.length > MOST_CAPTIONED ? "palette-list is-dense" : "palette-list"}
      role="radiogroup" aria-label="Palette">${swatches}</div>
    ${row(
      html`<span role="status">${description}</span>`,
      colour?.rgba[3] === 255 &&
        button(locked.includes(colour.hex) ? "Unlock" : "Lock this colour", () =>
          onToggleLock(colour.hex),
        ),
      colour && button("Show all", () => onSelect(-1), QUIET),
    )}
  </div>`;
}
