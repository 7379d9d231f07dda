// Coasts, borders and towns, from the site's own files. There is no tile server.

import { geoArea, geoDistance, geoPath, tickStep, tsvParseRows } from "d3";
import { feature, mesh } from "topojson-client";
import { formatNumber } from "../../../charts/numbers.js";
import { overlap } from "../../../charts/stage/plane.js";
import { loadAsset } from "../../../engine/assets.js";
import { flattenMany, pause } from "./projection.js";

/**
 * @typedef {import("../../../charts/stage/centers.js").Layer} Layer
 * @typedef {import("../../../charts/stage/plane.js").Plane} Plane
 * @typedef {import("../../../charts/stage/plane.js").Box} Box
 * @typedef {import("./projection.js").Flattening} Flattening
 * @typedef {{land: import("geojson").Polygon, box: number[][], path?: string}} Shape
 */

// In the units of the flattened map, where the Earth's radius is 1000.
const COARSE_FROM_WIDTH = 1100;
const RADIUS = { km: 6371, miles: 3959 };

/** @param {string} scale */
async function loadLands(scale) {
  const atlas = await (await loadAsset(`countries-${scale}.json`)).json();
  await pause();
  /** @type {any} */
  const countries = feature(atlas, atlas.objects.countries);
  /** @type {import("geojson").Polygon[]} */
  const lands = countries.features
    .flatMap((/** @type {any} */ { geometry: { type, coordinates } }) =>
      type === "Polygon" ? [coordinates] : coordinates,
    )
    .map((/** @type {any} */ coordinates) => ({ type: "Polygon", coordinates }));
  return lands;
}

async function loadStates() {
  const atlas = await (await loadAsset("states.json")).json();
  return mesh(atlas);
}

async function loadTowns() {
  const text = await (await loadAsset("towns.tsv")).text();
  await pause();
  const rows = tsvParseRows(text).slice(1);
  const coordinates = new Float64Array(2 * rows.length);
  rows.forEach((row, i) => {
    coordinates.set([Number(row[1]), Number(row[2])], 2 * i);
  });
  return { names: rows.map(([name]) => name), coordinates };
}

/** @type {Promise<[import("geojson").Polygon[], import("geojson").Polygon[], Awaited<ReturnType<typeof loadTowns>>, import("geojson").MultiLineString]> | undefined} */
let loading;

/** @param {Flattening} flattening of the globe */
export async function loadBasemap(flattening) {
  loading ??= Promise.all([loadLands("110m"), loadLands("50m"), loadTowns(), loadStates()]);
  const [coarseLands, fineLands, towns, states] = await loading.catch((error) => {
    loading = undefined;
    throw error;
  });
  const path = geoPath(flattening.globe ?? null).digits(3);

  /** @param {import("geojson").Polygon[]} lands */
  async function measured(lands) {
    /** @type {Shape[]} */
    const shapes = [];
    for (const land of lands) {
      if (shapes.length % 100 === 0) await pause();
      // An islet whose rounded outline runs backwards would cover the rest of the globe.
      if (geoArea(land) < 2 * Math.PI) shapes.push({ land, box: path.bounds(land) });
    }
    return shapes;
  }
  const [coarse, fine] = [await measured(coarseLands), await measured(fineLands)];
  const borders = path(states);
  const places = await flattenMany(flattening, towns.coordinates);

  return {
    /**
     * @param {Layer} layer
     * @param {Plane} plane
     */
    drawLand(layer, { x, y }) {
      const [[left, right], [bottom, top]] = [x.domain(), y.domain()];
      const shown = (right - left > COARSE_FROM_WIDTH ? coarse : fine).filter(
        ({ box: [low, high] }) =>
          low[0] < right && high[0] > left && low[1] < top && high[1] > bottom,
      );
      for (const shape of shown) shape.path ??= path(shape.land) ?? "";
      layer.attr("transform", `matrix(${x(1) - x(0)},0,0,${y(1) - y(0)},${x(0)},${y(0)})`);
      const outlines = shown.map((shape) => shape.path).join("");
      layer.append("path").attr("class", "depots-land").attr("d", outlines);
      layer.append("path").attr("class", "depots-states").attr("d", borders);
    },

    /**
     * The largest towns in view whose names find room.
     * @param {Layer} layer
     * @param {Plane} plane
     * @param {Box[]} taken
     */
    drawTowns(layer, { x, y, box: [, , width, height] }, taken) {
      const [[left, right], [bottom, top]] = [x.domain(), y.domain()];
      let wanted = Math.round((width * height) / 28_000);
      for (let i = 0, tries = 400; i < towns.names.length && wanted && tries; i++) {
        const [across, up] = [places[2 * i], places[2 * i + 1]];
        if (!(across > left && across < right && up > bottom && up < top)) continue;
        tries--;
        const [a, b] = [x(across), y(up)];
        /** @type {Box} */
        const own = [a - 14, b - 16, a + 14 + 6 * towns.names[i].length, b + 16];
        if (
          own[2] > width ||
          b < 12 ||
          b > height - 30 ||
          taken.some((other) => overlap(own, other))
        )
          continue;
        taken.push(own);
        wanted--;
        const town = layer.append("g").attr("class", "depots-town");
        town.attr("transform", `translate(${a},${b})`).append("circle").attr("r", 1.75);
        town.append("text").attr("x", 5).attr("dy", "0.35em").text(towns.names[i]);
      }
    },

    /**
     * True at the middle of a regional map. A world map has no one scale, and gets none.
     * @param {Layer} layer
     * @param {Plane} plane
     * @param {"km" | "miles"} units
     */
    drawScale(layer, { x, y, box: [, , width, height] }, units) {
      const [start, end] = [-40, 40].map((offset) =>
        flattening.back([x.invert(width / 2 + offset), y.invert(height / 2)]),
      );
      if (!start || !end || x.invert(width) - x.invert(0) > COARSE_FROM_WIDTH) return;
      const span = RADIUS[units] * geoDistance([start[1], start[0]], [end[1], end[0]]);
      const length = tickStep(0, span, 1);
      if (!length) return;
      const bar = layer.append("g").attr("class", "depots-scale");
      bar.attr("transform", `translate(12,${height - 12})`);
      bar.append("path").attr("d", `M0 -4V0H${(80 * length) / span}v-4`);
      bar
        .append("text")
        .attr("x", 4)
        .attr("y", -5)
        .text(`${formatNumber(length)} ${units}`);
    },
  };
}
