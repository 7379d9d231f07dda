// From a file to its pixels, upright and in sRGB. The browser does the decoding.
import { EngineError } from "../../engine/errors.js";

/** @typedef {{pixels: Uint8Array<ArrayBuffer>, width: number, height: number}} Pixels */

/** The same as `MAX_PIXELS` in centroidal/images/pixels.py. */
const MAX_PIXELS = 64_000_000;
export const LIMIT = `${MAX_PIXELS / 1e6} megapixels`;
/** Small enough for any canvas or texture, and to keep the page responsive. */
const TILE = 1024;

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
    await copyTiles(image, canvasReader(bitmap), signal);
    // A canvas stores colours multiplied by alpha, and so rounds those of translucent pixels.
    const exactReader = isOpaque(image) ? null : textureReader(bitmap);
    if (exactReader) await copyTiles(image, exactReader, signal);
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

/** @typedef {(x: number, y: number, width: number, height: number) => ArrayBufferView} Reader */

/**
 * @param {Pixels} image
 * @param {Reader} read
 * @param {AbortSignal} signal
 */
async function copyTiles({ pixels, width, height }, read, signal) {
  let rested = performance.now();
  for (let y = 0; y < height; y += TILE) {
    for (let x = 0; x < width; x += TILE) {
      const [across, down] = [Math.min(TILE, width - x), Math.min(TILE, height - y)];
      const { buffer } = read(x, y, across, down);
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

/**
 * @param {ImageBitmap} bitmap
 * @returns {Reader}
 */
function canvasReader(bitmap) {
  const context = /** @type {OffscreenCanvasRenderingContext2D} */ (
    new OffscreenCanvas(TILE, TILE).getContext("2d", { willReadFrequently: true })
  );
  context.globalCompositeOperation = "copy";
  return (x, y, width, height) => {
    context.drawImage(bitmap, -x, -y);
    return context.getImageData(0, 0, width, height).data;
  };
}

/**
 * @param {ImageBitmap} bitmap
 * @returns {Reader | null} null without WebGL, or if the image is too large for it
 */
function textureReader(bitmap) {
  const gl = new OffscreenCanvas(1, 1).getContext("webgl2");
  if (!gl) return null;
  const texture = gl.createTexture();
  gl.bindTexture(gl.TEXTURE_2D, texture);
  gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, gl.RGBA, gl.UNSIGNED_BYTE, bitmap);
  gl.bindFramebuffer(gl.FRAMEBUFFER, gl.createFramebuffer());
  gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, texture, 0);
  if (gl.checkFramebufferStatus(gl.FRAMEBUFFER) !== gl.FRAMEBUFFER_COMPLETE) return null;
  const tile = new Uint8Array(4 * TILE * TILE);
  return (x, y, width, height) => {
    gl.readPixels(x, y, width, height, gl.RGBA, gl.UNSIGNED_BYTE, tile);
    if (x + width === bitmap.width && y + height === bitmap.height) {
      gl.getExtension("WEBGL_lose_context")?.loseContext(); // or the texture outlives its use
    }
    return tile;
  };
}
