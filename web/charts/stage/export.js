/** A stage as a file that stands alone. */
import { create } from "d3";
import { outlineWidth } from "./dots.js";

const STYLES = `fill fill-opacity stroke stroke-opacity stroke-width stroke-dasharray stroke-linecap
  stroke-linejoin opacity font-family font-size font-weight text-anchor`.split(/\s+/);
const PNG_SCALE = 2;
const NOTE_HEIGHT = 24;

/**
 * A copy that carries its looks as attributes, and nothing that only served the page.
 * @param {Element} original
 */
function frozen(original) {
  const copy = /** @type {Element} */ (original.cloneNode(true));
  const copies = [...copy.querySelectorAll("*")];
  original.querySelectorAll("*").forEach((element, index) => {
    const [twin, style] = [copies[index], getComputedStyle(element)];
    for (const name of ["class", "style", "tabindex", "role"]) twin.removeAttribute(name);
    twin.removeAttribute("aria-label");
    if (element.childElementCount && element.localName !== "text") return;
    for (const name of STYLES) twin.setAttribute(name, style.getPropertyValue(name));
  });
  return [...copy.children];
}

/** @param {import("./stage.js").Stage} stage */
export function stageAsSvg({ element, frame, eachDot }) {
  const note = element.querySelector("figcaption");
  const [width, plotHeight] = [frame.clientWidth, frame.clientHeight];
  const height = plotHeight + (note?.textContent ? NOTE_HEIGHT : 0);
  const svg = create("svg").attr("width", width).attr("height", height);
  svg
    .attr("viewBox", `0 0 ${width} ${height}`)
    .append("title")
    .text(element.getAttribute("aria-label"));
  const root = /** @type {SVGSVGElement} */ (svg.node());
  const paper = getComputedStyle(frame).backgroundColor;
  svg.append("rect").attr("width", width).attr("height", height).attr("fill", paper);

  const [back, front] = frame.querySelectorAll(":scope > svg");
  root.append(...frozen(back));
  const dots = svg.append("g");
  const hex = (/** @type {number} */ rgb) => `#${rgb.toString(16).padStart(6, "0")}`;
  eachDot((x, y, radius, hole, fill, outline, opacity) => {
    const thickness = hole ? radius - hole : outlineWidth(radius);
    const dot = dots.append("circle").attr("cx", x.toFixed(1)).attr("cy", y.toFixed(1));
    dot.attr("r", (radius - thickness / 2).toFixed(2)).attr("fill", hole ? "none" : hex(fill));
    dot.attr("stroke", hex(outline)).attr("stroke-width", thickness.toFixed(2));
    dot.attr("opacity", opacity < 1 ? opacity : null);
  });
  root.append(...frozen(front));
  if (note?.textContent) {
    const { color, fontFamily } = getComputedStyle(note);
    const text = svg
      .append("text")
      .attr("x", 8)
      .attr("y", height - 8);
    text.attr("fill", color).attr("font-family", fontFamily).attr("font-size", 12);
    text.text(note.textContent);
  }
  return new XMLSerializer().serializeToString(root);
}

/**
 * @param {import("./stage.js").Stage} stage
 * @returns {Promise<Blob>}
 */
export async function stageAsPng(stage) {
  const image = new Image();
  image.src = `data:image/svg+xml,${encodeURIComponent(stageAsSvg(stage))}`;
  await image.decode();
  const canvas = new OffscreenCanvas(image.width * PNG_SCALE, image.height * PNG_SCALE);
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.convertToBlob();
}
