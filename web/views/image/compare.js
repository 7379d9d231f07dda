// The original and the result, one over the other, with a divider to drag between them.
import { el } from "../../controls/element.js";

/**
 * @typedef {{hex: string, rgba: number[], share: number}} Colour
 * @typedef {{indices: Uint8Array, width: number, height: number}} Picture
 */

/** Smaller images are enlarged as squares, so that single pixels can be judged. */
const LARGEST_ICON = 320;

export function createComparison() {
  const original = el("img", { alt: "The original image", decoding: "async" });
  const draft = el("canvas", { role: "img", "aria-label": "The image in its reduced colours" });
  const finished = el("img", { alt: "", decoding: "async", hidden: true });
  const veil = el("canvas", { class: "compare-veil", hidden: true });
  const afterTag = el("span", { class: "compare-tag is-after" });
  const divider = el("input", {
    type: "range",
    "aria-label": "Divider between the original and the result",
    value: 50,
    oninput: () => element.style.setProperty("--divider", `${divider.value}%`),
  });
  const element = el(
    "div",
    { class: "compare" },
    el(
      "div",
      { class: "compare-side" },
      original,
      el("span", { class: "compare-tag" }, "Original"),
    ),
    el("div", { class: "compare-side is-after" }, draft, finished, afterTag),
    veil,
    divider,
    el("div", { class: "compare-divider" }),
  );
  /** @type {Picture | undefined} */
  let picture;

  return {
    element,

    /**
     * @param {Blob} file
     * @param {{width: number, height: number}} size
     */
    setOriginal(file, { width, height }) {
      showBlob(original, file);
      element.style.setProperty("--aspect", `${width / height}`);
      element.classList.toggle("is-icon", Math.max(width, height) <= LARGEST_ICON);
      element.classList.remove("has-result");
      veil.hidden = true;
    },

    /**
     * @param {Picture} next
     * @param {Colour[]} palette
     */
    setResult(next, palette) {
      picture = next;
      paint(
        draft,
        picture,
        palette.flatMap(({ rgba }) => rgba),
      );
      afterTag.textContent = palette.length === 1 ? "1 colour" : `${palette.length} colours`;
      draft.style.opacity = "1";
      finished.hidden = true;
      element.classList.add("has-result");
    },

    /**
     * The draft skips pixels of a large image. The file itself is scaled as the original is.
     * @param {Blob} png
     * @param {AbortSignal} signal
     */
    async setFile(png, signal) {
      showBlob(finished, png);
      const isShown = await finished.decode().then(
        () => true,
        () => false,
      );
      if (!isShown || signal.aborted) return;
      draft.style.opacity = "0";
      finished.hidden = false;
    },

    /**
     * Cover everything but one colour's segment, in a shade that it stands out against.
     * @param {Colour[]} palette
     * @param {number} entry -1 uncovers it all
     */
    showSegment(palette, entry) {
      veil.hidden = entry < 0;
      if (veil.hidden || !picture) return;
      const [red, green, blue] = palette[entry].rgba;
      const shade = 0.3 * red + 0.6 * green + 0.1 * blue > 128 ? 24 : 244;
      const covers = palette.flatMap((_, other) => [
        shade,
        shade,
        shade,
        other === entry ? 0 : 230,
      ]);
      paint(veil, picture, covers);
    },
  };
}

/**
 * @param {HTMLImageElement} image
 * @param {Blob} blob
 */
function showBlob(image, blob) {
  URL.revokeObjectURL(image.src);
  image.src = URL.createObjectURL(blob);
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Picture} picture
 * @param {number[]} colours red, green, blue and alpha for each index
 */
function paint(canvas, { indices, width, height }, colours) {
  const image = new ImageData(width, height);
  const pixels = new Int32Array(image.data.buffer);
  const table = new Int32Array(Uint8Array.from(colours).buffer);
  for (let i = 0; i < pixels.length; i++) pixels[i] = table[indices[i]];
  Object.assign(canvas, { width, height }).getContext("2d")?.putImageData(image, 0, 0);
}
