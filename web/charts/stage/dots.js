/**
 * Outlined dots, stamped straight into pixels. Without a GPU, a canvas needs several frames'
 * time for 20,000 arcs.
 */
import { mixColors } from "../colors.js";

/**
 * Lengths are CSS pixels and colours 0xRRGGBB. A ring has a `hole` of more than 0.
 * @callback DrawDot
 * @param {number} x
 * @param {number} y
 * @param {number} radius
 * @param {number} hole
 * @param {number} fill
 * @param {number} outline
 * @param {number} opacity
 * @returns {void}
 *
 * @typedef {{reach: number, offsets: Int32Array, cover: Float32Array, edge: Float32Array}} Stamp
 */

/** @param {number} radius */
export const outlineWidth = (radius) => Math.min(1, radius / 4);

/** @param {number} share */
const clamp = (share) => Math.max(0, Math.min(1, share));

/**
 * @param {number} radius
 * @param {number} hole
 * @param {number} ratio device pixels in a CSS pixel
 * @param {number} stride pixels in a row
 * @returns {Stamp}
 */
function makeStamp(radius, hole, ratio, stride) {
  const reach = Math.ceil(radius * ratio);
  const [offsets, cover, edge] = /** @type {number[][]} */ ([[], [], []]);
  for (let down = -reach; down <= reach; down++) {
    for (let across = -reach; across <= reach; across++) {
      const out = Math.hypot(across, down) + 0.5;
      const covered = clamp(radius * ratio + 1 - out) * (hole ? clamp(out - hole * ratio) : 1);
      if (covered < 0.04) continue;
      offsets.push(down * stride + across);
      cover.push(covered);
      edge.push(clamp(out - (radius - outlineWidth(radius)) * ratio));
    }
  }
  return {
    reach,
    offsets: Int32Array.from(offsets),
    cover: Float32Array.from(cover),
    edge: Float32Array.from(edge),
  };
}

/** Pixels hold their bytes as red, green, blue, alpha: 0xAABBGGRR when read as one number. */
const swapped = (/** @type {number} */ rgb) => ((rgb & 255) << 16) | (rgb & 0xff00) | (rgb >> 16);

/**
 * Clears `image`, and returns the function that draws on it. Dots that cross an edge are left out.
 * @param {ImageData} image
 * @param {number} ratio device pixels in a CSS pixel
 * @returns {DrawDot}
 */
export function dotPainter(image, ratio) {
  const { width, height } = image;
  const pixels = new Int32Array(image.data.buffer).fill(0);
  /** @type {Map<number, Stamp>} */
  const stamps = new Map();
  return (x, y, radius, hole, fill, outline, opacity) => {
    const key = Math.round(radius * 4) * (hole ? -1 : 1);
    let stamp = stamps.get(key);
    if (!stamp) {
      stamp = makeStamp(Math.abs(key) / 4, hole, ratio, width);
      stamps.set(key, stamp);
    }
    const { reach, offsets, cover, edge } = stamp;
    const column = Math.floor(x * ratio);
    const row = Math.floor(y * ratio);
    if (!(column >= reach && row >= reach && column < width - reach && row < height - reach))
      return;
    const middle = row * width + column;
    const inner = swapped(fill);
    const outer = swapped(outline);
    for (let i = 0; i < offsets.length; i++) {
      const at = middle + offsets[i];
      const color = edge[i] ? mixColors(inner, outer, edge[i]) : inner;
      const alpha = cover[i] * opacity;
      if (alpha === 1) {
        pixels[at] = 0xff000000 | color;
      } else {
        const total = alpha + ((pixels[at] >>> 24) / 255) * (1 - alpha);
        pixels[at] = ((total * 255) << 24) | mixColors(pixels[at], color, alpha / total);
      }
    }
  };
}
