// Ways to get at a decoded image's pixels. Browsers that guard against fingerprinting add noise to
// some of them, so each is first tried on pixels that are known.

/**
 * @typedef {(x: number, y: number, width: number, height: number) =>
 *   ArrayBufferView | Promise<ArrayBufferView>} Reader of a tile, as red, green, blue and alpha
 * @typedef {(bitmap: ImageBitmap) => Reader | null} Way
 */

/** Small enough for any canvas or texture, and to keep the page responsive. */
export const TILE = 1024;
const PROBE_SIDE = 64;

/** @type {Way} */
export function canvasReader(bitmap) {
  const sides = [bitmap.width, bitmap.height].map((side) => Math.min(side, TILE));
  const context = /** @type {OffscreenCanvasRenderingContext2D} */ (
    new OffscreenCanvas(sides[0], sides[1]).getContext("2d", { willReadFrequently: true })
  );
  context.globalCompositeOperation = "copy";
  return (x, y, width, height) => {
    context.drawImage(bitmap, -x, -y);
    return context.getImageData(0, 0, width, height).data;
  };
}

/**
 * Through WebCodecs, which touches no canvas.
 * @type {Way}
 */
export const frameReader = (bitmap) => async (x, y, width, height) => {
  const [frame, tile] = [
    new VideoFrame(bitmap, { timestamp: 0 }),
    new Uint8Array(4 * width * height),
  ];
  await frame
    .copyTo(tile, { rect: { x, y, width, height }, format: "RGBA" })
    .finally(() => frame.close());
  return tile;
};

/**
 * Gives null without WebGL, or if the image is too large for it.
 * @type {Way}
 */
export function textureReader(bitmap) {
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

/** @type {Map<Way, Promise<boolean>>} */
const verdicts = new Map();

/** @param {Way} way */
export function isFaithful(way) {
  const verdict = verdicts.get(way) ?? probe(way).catch(() => false);
  verdicts.set(way, verdict);
  return verdict;
}

/** @param {Way} way */
async function probe(way) {
  const known = new ImageData(PROBE_SIDE, PROBE_SIDE);
  // Varied, because some browsers spare areas of one colour.
  known.data.set(known.data.map((_, i) => (i % 4 === 3 ? 255 : (i * i + (i >> 5)) % 251)));
  const bitmap = await createImageBitmap(known);
  const tile = await way(bitmap)?.(0, 0, PROBE_SIDE, PROBE_SIDE);
  const read = tile && new Uint8Array(tile.buffer);
  return known.data.every((level, i) => level === read?.[i]);
}
