/** What each drawing tool does to the settings. Places are in the points' own units. */
import { grouped, readPlaces, rounded } from "./places.js";
import { OUTLIER } from "./presets.js";

/**
 * @typedef {object} Canvas what a tool works on
 * @property {import("./presets.js").Values} values
 * @property {import("./presets.js").Watched} run
 * @property {import("../../charts/stage/plane.js").Plane} plane
 * @property {number} radius of the brush
 * @property {number} strokes how often this tool has been used since it was picked
 *
 * @typedef {(canvas: Canvas, place: number[]) => import("./presets.js").Values} Edit
 */

const MOST_PLACES = 5000;
const MOST_OUTLIERS = 20;
const MOST_CENTERS = 12;
const POINTS_A_DAB = 3;
// Multiples of these two never line up, so a spray looks random without being so.
const [TURN, REACH] = [0.7548776662, 0.569840291];

/** @type {(a: number[], b: number[]) => number} */
const apart = ([x, y], [otherX, otherY]) => Math.hypot(x - otherX, y - otherY);

/** @param {Pick<Canvas, "values" | "run" | "plane">} canvas */
export function outliersOf({ values, run, plane }) {
  if (values.strays || !values.outliers) return readPlaces(values.strays);
  const { points } = run.recording;
  const places = [];
  for (let i = run.truth.length - 1; run.truth[i] === OUTLIER; i--) {
    places.unshift(rounded([points[2 * i], points[2 * i + 1]], plane));
  }
  return places;
}

/** @param {number[][]} places */
export const asOutliers = (places) => ({ strays: places.join(), outliers: places.length });

/** @type {Record<string, Edit>} */
export const EDITS = {
  paint({ values, plane, radius }, [x, y]) {
    const places = readPlaces(values.painted);
    for (let added = 0; added < POINTS_A_DAB && places.length < MOST_PLACES; added++) {
      const angle = 2 * Math.PI * places.length * TURN;
      const out = radius * ((places.length * REACH) % 1) ** 0.6;
      places.push(rounded([x + out * Math.cos(angle), y + out * Math.sin(angle)], plane));
    }
    return { painted: places.join() };
  },

  erase(canvas, place) {
    const { values, run, plane, radius } = canvas;
    const isSpared = (/** @type {number[]} */ other) => apart(other, place) > radius;
    const [painted, discs] = [readPlaces(values.painted), readPlaces(values.erased, 3)];
    const outliers = outliersOf(canvas);
    const nGenerated = run.truth.length - outliers.length - painted.length;
    const generated = grouped(run.recording.points).slice(0, Math.max(nGenerated, 0));
    if (!generated.every(isSpared) && discs.length < MOST_PLACES) {
      discs.push(rounded([...place, radius], plane));
    }
    return {
      painted: painted.filter(isSpared).join(),
      erased: discs.join(),
      ...(outliers.every(isSpared) ? {} : asOutliers(outliers.filter(isSpared))),
    };
  },

  centers({ values, plane, strokes }, place) {
    const earlier = strokes && values.start === "hand" ? readPlaces(values.centers) : [];
    const places = [...earlier, rounded(place, plane)].slice(-MOST_CENTERS);
    const method = values.method.replace("bisecting", "lloyd");
    return { start: "hand", centers: places.join(), k: places.length, method, escape: false };
  },

  outliers: (canvas, place) =>
    asOutliers([...outliersOf(canvas), rounded(place, canvas.plane)].slice(-MOST_OUTLIERS)),
};
