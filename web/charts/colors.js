/** The clusters' colours, which stay apart under simulated colour blindness. */
import { hcl } from "d3";

const LIGHT = "#0072b2 #e69f00 #009e73 #882255 #56b4e9 #d55e00 #332288 #cc79a7".split(" ");
const DARK = "#56b4e9 #e69f00 #009e73 #cc79a7 #f0e442 #d55e00 #8a6fe8 #eeeeee".split(" ");

const GOLDEN_ANGLE = 137.508;

/** A browser without `light-dark()` is shown the light theme alone. */
export const hasThemes = Boolean(globalThis.CSS?.supports("color", "light-dark(red, red)"));

/** @type {(light: string, dark: string) => string} */
const themed = (light, dark) => (hasThemes ? `light-dark(${light}, ${dark})` : light);

/**
 * A CSS colour that follows light and dark. A negative label means "in no cluster".
 * @param {number} label
 */
export function clusterColor(label) {
  if (label < 0) return themed("#b4b9c0", "#6b727c");
  if (label < LIGHT.length) return themed(LIGHT[label], DARK[label]);
  const shade = (/** @type {number} */ lightness) =>
    hcl((label - LIGHT.length) * GOLDEN_ANGLE + 120, 52, lightness + 14 * (label % 3)).formatHex();
  return themed(shade(42), shade(56));
}

/**
 * Resolves CSS colours as `probe` shows them, for canvases, which know no themes.
 * Make a new one when the theme changes.
 * @param {HTMLElement} probe
 * @returns {(color: string) => number} 0xRRGGBB
 */
export function colorResolver(probe) {
  /** @type {Map<string, number>} */
  const known = new Map();
  return (color) => {
    let packed = known.get(color);
    if (packed === undefined) {
      probe.style.color = color;
      const [red, green, blue] = (getComputedStyle(probe).color.match(/[\d.]+/g) ?? []).map(Number);
      packed = (red << 16) | (green << 8) | blue;
      known.set(color, packed);
    }
    return packed;
  };
}

/**
 * The colour `share` of the way from one 0xRRGGBB to another.
 * @param {number} from
 * @param {number} to
 * @param {number} share
 */
export function mixColors(from, to, share) {
  const weight = (share * 256) | 0;
  const redBlue = ((from & 0xff00ff) * (256 - weight) + (to & 0xff00ff) * weight) >>> 8;
  const green = ((from & 0xff00) * (256 - weight) + (to & 0xff00) * weight) >>> 8;
  return (redBlue & 0xff00ff) | (green & 0xff00);
}
