// From a file to its pixels, upright and in sRGB. The browser does the decoding.
import { device } from "../../engine/device.js";
import { EngineError } from "../../engine/errors.js";
import { canvasReader, frameReader, isFaithful, TILE, textureReader } from "./readers.js";

/** @typedef {{pixels: Uint8Array<ArrayBuffer>, width: number, height: number}} Pixels */

/** On a computer, as in centroidal/images/pixels.py. A phone's own 24 megapixels must fit there. */
const MAX_PIXELS = device.isHandheld ? 25_000_000 : 64_000_000;
export const LIMIT = `${MAX_PIXELS / 1e6} megapixels`;
/** Whether no way of reading pixels leaves them as they are. */
export const isReadingNoisy = async () => !(await faithfulWay());

async function faithfulWay() {
  for (const way of [canvasReader, frameReader]) if (await isFaithful(way)) return way;
}

/**
 * @param {File} file
 * @param {AbortSignal} signal
 * @returns {Promise<Pixels>}
 */
export async function decodeImage(file, signal) {
  await checkHeader(file);
  const bitmap = await createImageBitmap(file, { premultiplyAlpha: "none" }).catch(() => {
    throw new EngineError("input", `${file.name} is damaged. Save or copy it again.`);
  });
  try {
    const { width, height } = bitmap;
    const image = { pixels: new Uint8Array(4 * width * height), width, height };
    await copyTiles(image, ((await faithfulWay()) ?? canvasReader)(bitmap), signal);
    // A canvas stores colours multiplied by alpha, and so rounds those of translucent pixels.
    if (!isOpaque(image) && (await isFaithful(textureReader))) {
      await copyTiles(image, textureReader(bitmap), signal);
    }
    return image;
  } finally {
    bitmap.close();
  }
}

/**
 * An image element learns the size from the header, without decoding the pixels.
 * @param {File} file
 */
async function checkHeader(file) {
  const probe = new Image();
  const isImage = await new Promise((resolve) => {
    probe.onload = probe.onerror = (event) => resolve(Object(event).type === "load");
    probe.src = URL.createObjectURL(file);
  });
  URL.revokeObjectURL(probe.src);
  if (!isImage || file.type === "image/svg+xml") {
    throw new EngineError(
      "input",
      `${file.name} is not a PNG, JPEG or WebP image of up to ${LIMIT}, or its header is ` +
        "damaged. Save it again in one of those formats.",
    );
  }
  const sides = [probe.naturalWidth, probe.naturalHeight];
  if (sides[0] * sides[1] > MAX_PIXELS) {
    throw new EngineError(
      "input",
      `${file.name} is ${sides.map((side) => side.toLocaleString("en")).join(" × ")} pixels, ` +
        `and the limit here is ${LIMIT}. Scale it down, or use the command centroidal palette.`,
    );
  }
}

/**
 * @param {Pixels} image
 * @param {import("./readers.js").Reader | null} read
 * @param {AbortSignal} signal
 */
async function copyTiles({ pixels, width, height }, read, signal) {
  if (!read) return;
  let rested = performance.now();
  for (let y = 0; y < height; y += TILE) {
    for (let x = 0; x < width; x += TILE) {
      const [across, down] = [Math.min(TILE, width - x), Math.min(TILE, height - y)];
      const { buffer } = await read(x, y, across, down);
      for (let row = 0; row < down; row++) {
        pixels.set(
          new Uint8Array(buffer, 4 * row * across, 4 * across),
          4 * ((y + row) * width + x),
        );
      }
      if (performance.now() - rested < 30) continue;
      await new Promise((resolve) => setTimeout(resolve));
      signal.throwIfAborted();
      rested = performance.now();
    }
  }
}

/** @param {Pixels} image */
function isOpaque({ pixels }) {
  const words = new Int32Array(pixels.buffer);
  let common = -1;
  for (let i = 0; i < words.length; i++) common &= words[i];
  return common >>> 24 === 255;
}
