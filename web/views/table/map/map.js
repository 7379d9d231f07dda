// A t-SNE map that zooms, names its segments, and picks out the rows of a search.

import "./map.css";
import { groups, median } from "d3";
import { boundsOf } from "../../../charts/stage/plane.js";
import { createStage } from "../../../charts/stage/stage.js";
import { createZoom } from "../../../charts/stage/zoom.js";

/**
 * @typedef {object} Drawing
 * @property {ArrayLike<number>} points flat x, y
 * @property {ArrayLike<number>} labels
 * @property {import("../result.js").Legend} legend
 * @property {boolean} isSettled
 * @property {string} note
 * @property {ArrayLike<number>} [faded]
 * @property {(point: number) => string} [describe]
 * @property {(point: number) => void} [onPick]
 */

const [DEEPEST, LETTER_WIDTH, LINE_HEIGHT, MOST_LETTERS] = [40, 6.6, 15, 30];

export function createMap() {
  /** @type {Drawing | undefined} */
  let drawing;
  /** @type {{label: number, x: number, y: number}[]} the largest segment first */
  let places = [];
  const stage = createStage({ label: "A map of the rows", onLayout: writeNames });
  stage.element.classList.add("row-map");
  const zooming = createZoom(stage.frame, [1, DEEPEST], isForMap, draw);

  /**
   * The wheel and one finger scroll the page, until the reader has zoomed in.
   * @param {any} event
   * @returns {boolean}
   */
  function isForMap({ button, ctrlKey, type, touches }) {
    return (
      !button && (ctrlKey || zooming.view().k > 1 || type === "dblclick" || touches?.length > 1)
    );
  }

  /** @returns {import("../../../charts/stage/plane.js").Box} */
  function visible() {
    const [left, bottom, right, top] = boundsOf(drawing?.points ?? []);
    const { clientWidth: width, clientHeight: height } = stage.frame;
    if (!width) return [left, bottom, right, top];
    zooming.behavior.translateExtent([
      [0, 0],
      [width, height],
    ]);
    const view = zooming.view();
    const unit = Math.max((right - left) / width, (top - bottom) / height);
    const x = (/** @type {number} */ at) =>
      (left + right) / 2 + (view.invertX(at) - width / 2) * unit;
    const y = (/** @type {number} */ at) =>
      (bottom + top) / 2 - (view.invertY(at) - height / 2) * unit;
    return [x(0), y(height), x(width), y(0)];
  }

  function draw() {
    if (!drawing) return;
    const { points, labels, legend, faded, note, describe, onPick } = drawing;
    const scene = {
      points,
      bounds: visible(),
      axes: false,
      colors: legend.colors,
      note,
      describe,
      onPick,
    };
    stage.setScene(scene, { centers: [], labels, faded });
  }

  /**
   * A name that would cover a larger segment's waits until the reader zooms in.
   * @param {import("../../../charts/stage/plane.js").Plane} plane
   */
  function writeNames({ x, y, box: [, , width, height] }) {
    /** @type {{text: string, x: number, y: number, reach: number}[]} */
    const written = [];
    for (const place of places) {
      const name = `${place.label} ${drawing?.legend.names[place.label]}`;
      const text = name.length > MOST_LETTERS ? `${name.slice(0, MOST_LETTERS - 1)}…` : name;
      const [reach, across, down] = [(text.length * LETTER_WIDTH) / 2, x(place.x), y(place.y)];
      const next = { text, reach, x: Math.max(reach, Math.min(across, width - reach)), y: down };
      const isClear = written.every(
        (each) =>
          Math.abs(each.x - next.x) > each.reach + reach + 6 ||
          Math.abs(each.y - down) > LINE_HEIGHT,
      );
      if (isClear && across > 0 && across < width && down > 8 && down < height) written.push(next);
    }
    const names = stage.overlay
      .selectAll("text")
      .data(written)
      .join("text")
      .text(({ text }) => text);
    names.attr("x", (each) => each.x).attr("y", (each) => each.y);
  }

  return {
    element: stage.element,
    zooming,
    /** @param {Drawing} next */
    show(next) {
      const { points, labels } = next;
      if (!next.isSettled && zooming.view().k > 1) zooming.reset();
      const rows = next.isSettled
        ? Array.from(labels, (_, i) => i).filter((i) => labels[i] >= 0)
        : [];
      places = groups(rows, (i) => labels[i])
        .sort((a, b) => b[1].length - a[1].length)
        .map(([label, own]) => ({
          label,
          x: median(own, (i) => points[2 * i]) ?? 0,
          y: median(own, (i) => points[2 * i + 1]) ?? 0,
        }));
      drawing = next;
      draw();
    },
  };
}
