// The map: the shared stage, with zooming, a base map, and depots that have names and pins.
import { range, select, symbol, symbolDiamond } from "d3";
import { boundsOf, fitPlane, overlap, toPixels } from "../../../charts/stage/plane.js";
import { createStage } from "../../../charts/stage/stage.js";
import { createZoom } from "../../../charts/stage/zoom.js";
import { flatten, flatteningFor, flattenMany } from "./projection.js";

/**
 * @typedef {import("../shapes.js").Customers} Customers
 * @typedef {import("../shapes.js").Position} Position
 * @typedef {import("../shapes.js").Site} Site
 * @typedef {import("../../../charts/stage/plane.js").Box} Box
 *
 * @typedef {Awaited<ReturnType<typeof worldOf>>} World
 *
 * @typedef {object} Moment what the map shows of a plan, or of a round on the way to one
 * @property {ArrayLike<number>} coordinates of the depots, flat
 * @property {ArrayLike<number>} [labels]
 * @property {Site[]} [sites] give the depots their names and pins
 * @property {ArrayLike<number>[]} [trail] earlier coordinates
 * @property {ArrayLike<number> | null} [marked] the customers who are not faded
 * @property {string} [units]
 */

const MOST_DRAWN = 30_000;
const MOST_NAMED = 12;
const PADDING = 20; // as the stage has it

/**
 * @param {object} options
 * @param {(depot: number, position: Position) => void} options.onMove
 * @param {(row: number) => string} options.describe a customer
 */
export function createMap({ onMove, describe }) {
  const stage = createStage({
    label: "Map of the customers and depots",
    onCenterMove(depot, place) {
      const position = world?.flattening.back(place);
      if (position) onMove(depot, position);
    },
    onLayout: () => queueMicrotask(annotate),
  });
  const frame = select(stage.frame);
  const zooming = createZoom(stage.frame, [0.2, 4000], isForMap, layOut);
  const notes = stage.overlay.lower().attr("aria-hidden", true);

  /** @type {World | undefined} */
  let world;
  /** @type {Awaited<ReturnType<typeof import("./basemap.js").loadBasemap>> | undefined} */
  let basemap;
  /** @type {Moment} */
  let moment = { coordinates: [] };
  /** @type {number[]} the customers who are drawn */
  let rows = [];
  /** @type {WeakMap<ArrayLike<number>, Int32Array>} */
  let picked = new WeakMap();

  /** @param {ArrayLike<number> | null} [values] one for each customer */
  function ofRows(values, change = (/** @type {number} */ value) => value) {
    if (!values) return undefined;
    if (!picked.has(values)) {
      const some = new Int32Array(rows.length);
      for (let i = 0; i < rows.length; i++) some[i] = change(values[rows[i]]);
      picked.set(values, some);
    }
    return picked.get(values);
  }

  function picture() {
    const flat = (/** @type {ArrayLike<number>} */ pairs) =>
      world ? flatten(world.flattening, pairs) : [];
    return {
      centers: flat(moment.coordinates),
      labels: ofRows(moment.labels),
      faded: ofRows(moment.marked, (value) => 1 - value),
      trail: moment.trail?.map(flat),
    };
  }

  function layOut() {
    const { clientWidth: width, clientHeight: height } = stage.frame;
    if (!world) return;
    const { customers, places, order, home } = world;
    const { x, y } = fitPlane(home, [0, 0, width || 1, height || 1], PADDING);
    const transform = zooming.view();
    const [across, up] = [transform.rescaleX(x), transform.rescaleY(y)];
    const inset = (/** @type {number} */ by) =>
      /** @type {Box} */ ([
        across.invert(by),
        up.invert(height - by),
        across.invert(width - by),
        up.invert(by),
      ]);
    const isMoved = transform.k !== 1 || transform.x || transform.y;
    const inView = order.length > MOST_DRAWN && isMoved ? within(inset(0), order, places) : order;
    const stride = Math.ceil(inView.length / MOST_DRAWN);
    rows = stride > 1 ? inView.filter((_, i) => i % stride === 0) : inView;
    picked = new WeakMap();
    const [points, sizes] = [new Float64Array(2 * rows.length), new Float64Array(rows.length)];
    rows.forEach((row, i) => {
      points[2 * i] = places[2 * row];
      points[2 * i + 1] = places[2 * row + 1];
      sizes[i] = customers.demand[row];
    });
    const note = [
      "Dots grow with demand. Square depots are pinned; drag any.",
      stride > 1 && `One customer in ${stride} is drawn; zoom in for more.`,
      customers.sketched === "all" && "This is a sketch from the costs, and no map.",
      customers.sketched === "sites" &&
        "A site without coordinates is drawn at its nearest customer.",
      customers.sphere && "Map: Natural Earth. Towns: GeoNames.",
    ];
    const scene = {
      points,
      sizes,
      bounds: isMoved ? inset(PADDING) : home,
      axes: false,
      note: note.filter(Boolean).join(" "),
      underlay: basemap?.drawLand,
      describe: (/** @type {number} */ i) => describe(rows[i]),
    };
    stage.setScene(scene, picture());
  }

  function annotate() {
    const plane = stage.plane();
    notes.selectChildren().remove();
    if (!plane || !world) return;
    const { customers, flattening } = world;
    const pixels = (/** @type {ArrayLike<number>} */ pairs) =>
      toPixels(flatten(flattening, pairs), plane);
    const diamond = symbol(symbolDiamond, 40)();
    const listed = [...customers.existing, ...customers.candidates.slice(0, 2000)];
    for (const place of pixels(listed.flatMap((site) => site.position))) {
      const mark = notes.append("path").attr("class", "depots-site").attr("d", diamond);
      mark.attr("transform", `translate(${place})`);
    }
    const depots = pixels(moment.coordinates);
    /** @type {Box[]} */
    const taken = depots.map(([x, y]) => [x - 14, y - 14, x + 14, y + 14]);
    frame.selectAll(".stage-center").each(function (depot) {
      const [marker, site] = [select(this), moment.sites?.[Number(depot)]];
      marker.classed("is-pinned", Boolean(site?.pinned)).select(".depots-name").remove();
      if (!site) return;
      if (site.pinned) marker.select("rect").attr("rx", 2);
      marker.attr("aria-label", `Depot ${depot}, ${site.name}. Arrow keys move it.`);
      const [town, region] = site.name.split(/, (?=[^,]*$)/);
      const [[x, y], half] = [
        depots[Number(depot)],
        3.6 * Math.max(town.length, region?.length ?? 0),
      ];
      if (depots.length > MOST_NAMED || x < 0 || x > plane.box[2]) return;
      const shift = Math.max(half + 4 - x, Math.min(0, plane.box[2] - half - 4 - x));
      const below = region ? 13 : 0;
      /** @type {(drop: number) => Box} */
      const boxAt = (drop) => [x + shift - half, y + drop - 10, x + shift + half, y + drop + below];
      // A name without room waits for the map to be zoomed. The table has them all.
      const drop = [28, -19 - below].find((each) => {
        const box = boxAt(each);
        return (
          box[1] > 0 && box[3] < plane.box[3] - 12 && !taken.some((other) => overlap(box, other))
        );
      });
      if (drop === undefined) return;
      const name = marker.append("text").attr("class", "depots-name").text(town);
      name.attr("x", shift).attr("y", drop);
      if (region) name.append("tspan").attr("x", shift).attr("dy", below).text(region);
      taken.push(boxAt(drop));
    });
    basemap?.drawTowns(notes, plane, taken);
    basemap?.drawScale(notes, plane, moment.units === "miles" ? "miles" : "km");
  }

  /**
   * The wheel goes on scrolling the page until the map has been clicked.
   * @param {any} event
   */
  function isForMap(event) {
    if (event.type === "wheel") return event.ctrlKey || stage.frame.matches(":focus-within");
    if (event.target.closest(".is-movable, button") || event.button) return false;
    stage.frame.focus({ preventScroll: true });
    return true;
  }

  const zoomButtons = frame.append("div").attr("class", "depots-zoom");
  for (const { act, sign, title } of [
    { act: zooming.zoomIn, sign: "+", title: "Zoom in" },
    { act: zooming.zoomOut, sign: "−", title: "Zoom out" },
    { act: zooming.reset, sign: "⌂", title: "Show all customers" },
  ]) {
    const button = zoomButtons.append("button").attr("type", "button").on("click", act);
    button.attr("title", title).attr("aria-label", title).text(sign);
  }
  stage.element.classList.add("depots-map");

  return {
    element: stage.element,

    /**
     * @param {World} next
     * @param {typeof basemap} land which may follow later
     */
    setWorld(next, land) {
      const isNew = next !== world;
      [world, basemap] = [next, land];
      stage.element.classList.toggle("is-globe", next.customers.sphere);
      if (isNew) {
        moment = { coordinates: [] };
        zooming.reset();
      }
      layOut();
    },

    /**
     * @param {Moment} next
     * @param {number} [duration] of the depots' glide, in milliseconds
     */
    show(next, duration = 0) {
      moment = next;
      stage.show(picture(), duration);
      annotate();
    },
  };
}

/**
 * Where the customers lie on the map.
 * @param {Customers} customers
 */
export async function worldOf(customers) {
  const { coordinates, demand, existing } = customers;
  const flattening = flatteningFor(customers);
  const places = await flattenMany(flattening, coordinates);
  const order = range(demand.length);
  // Large dots are drawn first, so that they hide no small ones.
  if (order.length <= MOST_DRAWN) order.sort((a, b) => demand[b] - demand[a]);
  const depots = flatten(
    flattening,
    existing.flatMap((site) => site.position),
  );
  return { customers, flattening, places, order, home: boundsOf(places, depots) };
}

/**
 * @param {Box} box
 * @param {number[]} rows
 * @param {Float64Array} places
 */
const within = ([left, bottom, right, top], rows, places) =>
  rows.filter((row) => {
    const x = places[2 * row];
    const y = places[2 * row + 1];
    return x > left && x < right && y > bottom && y < top;
  });
