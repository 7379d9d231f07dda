// Colours as designers type and paste them.
import { color, rgb } from "d3";

const LEVEL = String.raw`(?:0|[1-9]\d{0,2})`;
// A CSS function, three levels with or without brackets, or a single word.
const COLOUR = new RegExp(
  String.raw`\w+\([^)]*\)|(?<![#\w.])(${LEVEL})[\s,;]+(${LEVEL})[\s,;]+(${LEVEL})(?![\w.])|[^\s,;()[\]"']+`,
  "g",
);

/**
 * `#rrggbb`, if `text` is an opaque colour.
 * @param {string} text
 */
function hexOf(text) {
  // d3 knows only CSS's older notation, with commas and with an "a" for alpha.
  const [, name, inside] = text.match(/^(rgb|hsl)a?\((.*)\)$/i) ?? [];
  const parts =
    inside
      ?.trim()
      .replace("deg", "")
      .split(/[\s,/]+/) ?? [];
  const isOpaque =
    parts.length === 3 || (parts.length === 4 && ["1", "1.0", "100%"].includes(parts[3]));
  if (name && !isOpaque) return;
  const parsed = name ? color(`${name}(${parts.slice(0, 3)})`) : (color(text) ?? color(`#${text}`));
  return parsed?.opacity === 1 ? parsed.formatHex() : undefined;
}

/**
 * A link may spell its colours in any way; one that is no colour is left out.
 * @param {string[]} texts
 */
export const lockedOf = (texts) => [...new Set(texts.flatMap((text) => hexOf(text) ?? []))];

/**
 * @param {string} text
 * @returns {{colours: string[], problem?: string}}
 */
export function readColours(text) {
  const colours = [];
  for (const [word, ...parts] of text.matchAll(COLOUR)) {
    const [red, green, blue] = parts.map(Number);
    const hex = parts[0]
      ? Math.max(red, green, blue) <= 255 && rgb(red, green, blue).formatHex()
      : hexOf(word);
    // A number left over is more likely a part of a colour than a short hexadecimal one.
    if (!hex || /^[1-9]\d{0,2}$/.test(word)) {
      const problem = `${word} is not an opaque colour. Write it like #0072b2, or as 0, 114, 178.`;
      return { colours: [], problem };
    }
    colours.push(hex);
  }
  return { colours };
}
