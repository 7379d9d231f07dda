/** What each drawing tool does to the settings. Places are in the points' own units. */
import { grouped, readPlaces, rounded } from "./places.js";
import { hasCenters, OUTLIER } from "./presets.js";

/**
 * @typedef {object} Canvas what a tool works on
 * @property {import("./presets.js").Values} values
 * @property {{run: import("./presets.js").Watched, inputs: import("./presets.js").Values}} shown
 *   which may be a stroke behind `values`
 * @property {import("../../charts/stage/plane.js").Plane} plane
 * @property {number} radius of the brush
 * @property {number[][]} centers those on show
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

/** @param {Pick<Canvas, "values" | "shown" | "plane">} canvas */
export function outliersOf({ values, shown: { run }, plane }) {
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

/** @type {(values: import("./presets.js").Values, places: number[][]) => import("./presets.js").Values} */
export const byHand = (values, places) => ({
  start: "hand",
  centers: places.join(),
  method: values.method === "bisecting" || !hasCenters(values) ? "lloyd" : values.method,
  escape: false,
});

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
    const { values, shown, plane, radius } = canvas;
    const isSpared = (/** @type {number[]} */ other) => apart(other, place) > radius;
    const [painted, discs] = [readPlaces(values.painted), readPlaces(values.erased, 3)];
    const outliers = outliersOf(canvas);
    const usual = grouped(shown.run.recording.points).filter(
      (_, i) => shown.run.truth[i] !== OUTLIER,
    );
    const generated = usual.slice(0, usual.length - readPlaces(shown.inputs.painted).length);
    if (!generated.every(isSpared) && discs.length < MOST_PLACES) {
      discs.push(rounded([...place, radius], plane));
    }
    return {
      painted: painted.filter(isSpared).join(),
      erased: discs.join(),
      ...(outliers.every(isSpared) ? {} : asOutliers(outliers.filter(isSpared))),
    };
  },

  /** One more beside those that are there, or one fewer if the press is on one. */
  centers({ values, plane, radius, centers }, place) {
    const placed = readPlaces(values.centers).slice(0, values.k);
    const isByHand = values.start === "hand" && (!placed.length || placed.length === values.k);
    const earlier = isByHand ? placed : centers.map((each) => rounded(each, plane));
    const others = earlier.filter((each) => apart(each, place) > radius / 2);
    const isRemoval = others.length < earlier.length && others.length > 0;
    const places = isRemoval ? others : [...others, rounded(place, plane)].slice(-MOST_CENTERS);
    return { ...byHand(values, places), k: places.length };
  },

  outliers: (canvas, place) =>
    asOutliers([...outliersOf(canvas), rounded(place, canvas.plane)].slice(-MOST_OUTLIERS)),
};
