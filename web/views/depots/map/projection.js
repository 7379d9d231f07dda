// Flattens the customers' space for the stage, which draws a plane with y upwards.
import { geoAzimuthalEqualArea, geoDistance, geoEqualEarth } from "d3";

/**
 * @typedef {import("../shapes.js").Position} Position
 *
 * @typedef {object} Flattening
 * @property {import("d3").GeoProjection} [globe] absent where the customers are in a plane
 * @property {(first: number, second: number) => Position} forward from latitude and longitude
 * @property {(place: Position) => Position | undefined} back undefined off the globe
 */

const BATCH = 20_000;
const WIDEST_REGION = 1; // radians from its middle
const RADIANS = Math.PI / 180;

export const pause = () => new Promise((resume) => setTimeout(resume));

/**
 * A region is seen from above its middle, which suits a pole or the date line as well as any
 * place. The whole world is cut through the widest gap between its customers.
 * @param {import("../shapes.js").Customers} customers
 * @returns {Flattening}
 */
export function flatteningFor({ sphere, coordinates }) {
  if (!sphere) return { forward: (x, y) => [x, y], back: (place) => place };
  const stride = 2 * Math.ceil(coordinates.length / 8000);
  const some = Array.from(
    { length: Math.ceil(coordinates.length / stride) },
    (_, i) => /** @type {Position} */ ([coordinates[i * stride + 1], coordinates[i * stride]]),
  );
  const middle = middleOf(some);
  const globe = some.every((place) => geoDistance(place, middle) < WIDEST_REGION)
    ? geoAzimuthalEqualArea().rotate([-middle[0], -middle[1]]).clipAngle(110)
    : geoEqualEarth().rotate([180 - emptiestMeridian(some), 0]);
  globe.scale(1000).translate([0, 0]).reflectY(true);
  const forward = (/** @type {number} */ lat, /** @type {number} */ lon) =>
    /** @type {Position} */ (globe([lon, lat]));
  return {
    globe,
    forward,
    back(place) {
      const [lon, lat] = globe.invert?.(place) ?? [NaN, NaN];
      const [x, y] = forward(lat, lon);
      const isOnGlobe = Math.hypot(x - place[0], y - place[1]) < 0.01;
      return isOnGlobe ? [Number(lat.toFixed(6)), Number(lon.toFixed(6))] : undefined;
    },
  };
}

/**
 * @param {Position[]} places longitude first
 * @returns {Position}
 */
function middleOf(places) {
  let [x, y, z] = [0, 0, 0];
  for (const [lon, lat] of places) {
    x += Math.cos(lat * RADIANS) * Math.cos(lon * RADIANS);
    y += Math.cos(lat * RADIANS) * Math.sin(lon * RADIANS);
    z += Math.sin(lat * RADIANS);
  }
  return [Math.atan2(y, x) / RADIANS, Math.atan2(z, Math.hypot(x, y)) / RADIANS];
}

/** @param {Position[]} places longitude first */
function emptiestMeridian(places) {
  const longitudes = Float64Array.from(places, ([lon]) => lon).sort();
  // The familiar cut stays, unless another gap is much wider.
  let [cut, widest] = [180, 40 + longitudes[0] + 360 - longitudes[longitudes.length - 1]];
  for (let i = 1; i < longitudes.length; i++) {
    const gap = longitudes[i] - longitudes[i - 1];
    if (gap > widest) [cut, widest] = [longitudes[i] - gap / 2, gap];
  }
  return cut;
}

/**
 * @param {Flattening} flattening
 * @param {ArrayLike<number>} coordinates flat pairs
 */
export function flatten({ forward }, coordinates) {
  const places = new Float64Array(coordinates.length);
  for (let i = 0; i < places.length; i += 2) {
    places.set(forward(coordinates[i], coordinates[i + 1]), i);
  }
  return places;
}

/**
 * As `flatten`, with pauses in which the page can respond.
 * @param {Flattening} flattening
 * @param {Float64Array} coordinates
 */
export async function flattenMany(flattening, coordinates) {
  const places = new Float64Array(coordinates.length);
  for (let start = 0; start < places.length; start += 2 * BATCH) {
    await pause();
    places.set(flatten(flattening, coordinates.subarray(start, start + 2 * BATCH)), start);
  }
  return places;
}
