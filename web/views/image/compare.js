// The original and the result, one over the other, with a divider to drag between them.
import { signal } from "@preact/signals-core";
import { live } from "lit-html/directives/live.js";
import { counted } from "../../charts/numbers.js";
import { drawn, html, styled } from "../../controls/html.js";

/** @typedef {import("./reducing.js").Summary} Summary */

/** Smaller images are enlarged as squares, so that single pixels can be judged. */
const LARGEST_ICON = 320;

/** Returns its template. */
export function createComparison() {
  const divider = signal(50);
  /** The draft skips pixels of a large image. The file is scaled as the original is, once decoded. */
  const decoded = signal(/** @type {Blob | undefined} */ (undefined));

  /**
   * iOS moves a range input only by its thumb, so that input serves the keyboard alone.
   * @param {PointerEvent & {currentTarget: HTMLElement}} event
   */
  function drag({ type, currentTarget: frame, pointerId, clientX }) {
    if (type === "pointerdown") frame.setPointerCapture(pointerId);
    else if (!frame.hasPointerCapture(pointerId)) return;
    const { left, width } = frame.getBoundingClientRect();
    divider.value = Math.min(Math.max((100 * (clientX - left)) / width, 0), 100);
  }

  /** @param {any} event */
  function slide({ target }) {
    divider.value = target.valueAsNumber;
  }

  /** @type {(image: HTMLImageElement, file?: Blob) => Promise<void>} */
  async function showFile(image, file) {
    showBlob(image, file);
    if (
      file &&
      (await image.decode().then(
        () => true,
        () => false,
      ))
    )
      decoded.value = file;
  }

  /**
   * @param {object} what
   * @param {import("./reducing.js").Original} [what.original]
   * @param {Summary} [what.summary]
   * @param {Blob} [what.file]
   * @param {number} what.selected the entry whose segment alone is uncovered, or -1
   * @param {string} what.tag what to say of the result, before its count of colours
   */
  return ({ original, summary, file, selected, tag }) => {
    const { width = 3, height = 2, blob } = original ?? {};
    const isFinished = Boolean(file) && decoded.value === file;
    const classes = Object.entries({
      compare: true,
      "is-icon": Math.max(width, height) <= LARGEST_ICON,
      "has-original": original,
      "has-result": summary,
      "is-veiled": selected >= 0,
    }).flatMap(([name, holds]) => (holds ? name : []));
    return html`<div class=${classes.join(" ")} @pointerdown=${drag} @pointermove=${drag}
      ${styled({ "--aspect": width / height, "--divider": `${divider.value}%` })}>
      <div class="compare-side">
        <img alt="The original image" decoding="async" draggable="false"
          ${drawn(blob, (image) => showBlob(image, blob))}>
        <span class="compare-tag">Original</span>
      </div>
      <div class="compare-side is-after">
        <canvas role="img" aria-label="The image in its reduced colours" class=${isFinished && "is-replaced"}
          ${drawn(summary, (canvas) => summary && paint(canvas, summary, ({ rgba }) => rgba))}></canvas>
        <img alt="" decoding="async" draggable="false" ?hidden=${!isFinished}
          ${drawn(file, (image) => showFile(image, file))}>
        <span class="compare-tag is-after">${tag}${counted(summary?.k ?? 0, "colour")}</span>
      </div>
      <canvas class="compare-veil" ?hidden=${selected < 0}
        ${drawn([summary, selected], (canvas) => summary && selected >= 0 && veil(canvas, summary, selected))}></canvas>
      <input type="range" aria-label="Divider between the original and the result"
        .value=${live(`${Math.round(divider.value)}`)} @input=${slide}>
      <div class="compare-divider"></div>
    </div>`;
  };
}

/** @type {(image: HTMLImageElement, blob?: Blob) => void} */
function showBlob(image, blob) {
  URL.revokeObjectURL(image.src);
  if (blob) image.src = URL.createObjectURL(blob);
  else image.removeAttribute("src");
}

/**
 * Covers everything but one colour's segment, in a shade that it stands out against.
 * @type {(canvas: HTMLCanvasElement, summary: Summary, entry: number) => void}
 */
function veil(canvas, summary, entry) {
  const [red, green, blue] = summary.palette[entry].rgba;
  const shade = 0.3 * red + 0.6 * green + 0.1 * blue > 128 ? 24 : 244;
  paint(canvas, summary, (_, other) => [shade, shade, shade, other === entry ? 0 : 230]);
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Summary} summary
 * @param {(colour: import("./reducing.js").Colour, entry: number) => number[]} rgbaOf
 */
function paint(canvas, { picture: { indices, width, height }, palette }, rgbaOf) {
  const image = new ImageData(width, height);
  const pixels = new Int32Array(image.data.buffer);
  const table = new Int32Array(Uint8Array.from(palette.flatMap(rgbaOf)).buffer);
  for (let i = 0; i < pixels.length; i++) pixels[i] = table[indices[i]];
  Object.assign(canvas, { width, height }).getContext("2d")?.putImageData(image, 0, 0);
}
