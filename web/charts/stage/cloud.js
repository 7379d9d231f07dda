/** The stage's points: how each looks, and the two canvases that fade from one state to the next. */
import { clusterColor, colorResolver, mixColors } from "../colors.js";
import { dotPainter } from "./dots.js";

/**
 * @typedef {import("./stage.js").Scene} Scene
 * @typedef {import("./stage.js").Picture} Picture
 * @typedef {import("./plane.js").Plane} Plane
 */

/** During an animation, dots are stamped this many a frame, so that no frame comes late. */
const DOTS_A_FRAME = 3000;

/** @param {HTMLElement} parent */
export function createCloud(parent) {
  const canvases = [0, 1].map(() => parent.appendChild(document.createElement("canvas")));
  const probe = parent.appendChild(document.createElement("span"));
  let resolve = colorResolver(probe);
  let image = new ImageData(1, 1);
  let ratio = 1;
  /** @type {Scene} */
  let scene = { points: [] };
  let positions = new Float32Array();
  let radii = new Float32Array();
  let pending = 0;
  /** @type {Animation[]} */
  let fades = [];

  /**
   * Pauses after each frame's share. Points that switched come last, on top of their rings, so
   * that a crowd of them shows its colour and not a blot of ink.
   * @param {Picture} picture
   * @param {import("./dots.js").DrawDot} draw
   */
  function* drawDots({ labels, previousLabels, emphasis, faded, colors = scene.colors }, draw) {
    const ink = resolve("var(--ink)");
    const own = scene.pointColors;
    /** @type {number[]} */
    const fills = [];
    /** @param {number} i */
    function dot(i) {
      const label = labels?.[i] ?? -1;
      fills[label + 1] ??= resolve(colors?.[label] ?? clusterColor(label));
      const fill = own
        ? (own[3 * i] << 16) | (own[3 * i + 1] << 8) | own[3 * i + 2]
        : fills[label + 1];
      const radius = emphasis ? radii[i] * (0.4 + 1.9 * Math.sqrt(emphasis[i])) : radii[i];
      const outline = mixColors(fill, ink, 0.4);
      draw(positions[2 * i], positions[2 * i + 1], radius, 0, fill, outline, faded?.[i] ? 0.2 : 1);
    }
    /** @param {number} i */
    function ring(i) {
      const gap = Math.min(2, radii[i] / 2);
      const hole = radii[i] + gap;
      draw(positions[2 * i], positions[2 * i + 1], hole + 0.75 * gap, hole, ink, ink, 1);
    }
    let drawn = 0;
    for (const [pass, mark] of (previousLabels ? [dot, ring, dot] : [dot]).entries()) {
      for (let i = 0; i < radii.length; i++) {
        if (previousLabels && (labels?.[i] === previousLabels[i]) !== (pass === 0)) continue;
        mark(i);
        if (++drawn % DOTS_A_FRAME === 0) yield;
      }
    }
  }

  /** @param {number} duration of the fade, in milliseconds */
  function reveal(duration) {
    const [fresh, stale] = canvases.reverse();
    fresh.getContext("2d")?.putImageData(image, 0, 0);
    [fresh.style.opacity, stale.style.opacity] = ["1", "0"];
    for (const fade of fades.splice(0)) fade.cancel();
    if (!duration) return;
    fades = [
      fresh.animate({ opacity: [0, 1, 1] }, duration),
      stale.animate({ opacity: [1, 1, 0] }, duration),
    ];
  }

  return {
    /** @type {(picture: Picture, draw: import("./dots.js").DrawDot) => unknown} */
    eachDot: (picture, draw) => [...drawDots(picture, draw)],

    /**
     * @param {Scene} shown
     * @param {Plane} plane
     * @param {number} width
     * @param {number} height
     */
    place(shown, { x, y }, width, height) {
      cancelAnimationFrame(pending);
      scene = shown;
      resolve = colorResolver(probe);
      ratio = Math.min(devicePixelRatio, 2);
      const [columns, rows] = [Math.round(width * ratio), Math.round(height * ratio)];
      if (image.width !== columns || image.height !== rows) {
        image = new ImageData(columns, rows);
        for (const canvas of canvases) Object.assign(canvas, { width: columns, height: rows });
      }
      const { points, sizes } = scene;
      positions = new Float32Array(points.length);
      for (let i = 0; i < points.length; i++) positions[i] = i & 1 ? y(points[i]) : x(points[i]);
      const room = Math.sqrt(width * height);
      const usual = Math.max(
        1.25,
        Math.min(5, ((room + 140) / 51) * (points.length / 2) ** -0.235),
      );
      radii = new Float32Array(points.length / 2).fill(usual);
      if (!sizes) return;
      const mean = Array.from(sizes).reduce((sum, size) => sum + size, 0) / sizes.length || 1;
      radii = radii.map((_, i) => Math.min(16, usual * (0.45 + 0.6 * Math.sqrt(sizes[i] / mean))));
    },

    /**
     * @param {Picture} picture
     * @param {number} duration of the fade, in milliseconds
     */
    paint(picture, duration) {
      cancelAnimationFrame(pending);
      const work = drawDots(picture, dotPainter(image, ratio));
      // The last share must be in before the player asks for the next picture.
      const shares = duration
        ? Math.ceil((1 + 40 * radii.length) / DOTS_A_FRAME / duration)
        : Infinity;
      const advance = () => {
        for (let share = 0; share < shares; share++) {
          if (work.next().done) return reveal(duration);
        }
        pending = requestAnimationFrame(advance);
      };
      advance();
    },

    /**
     * The index of the nearest point within `reach` pixels, or -1.
     * @param {number} x
     * @param {number} y
     * @param {number} reach
     */
    find(x, y, reach) {
      let [found, least] = [-1, reach * reach];
      for (let i = 0; i < radii.length; i++) {
        const squared = (positions[2 * i] - x) ** 2 + (positions[2 * i + 1] - y) ** 2;
        if (squared < least) [found, least] = [i, squared];
      }
      return found;
    },
  };
}
