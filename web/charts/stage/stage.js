/** The scatter plot on which runs are shown: points on canvas, everything else in SVG. */
import { create, easeCubicInOut, pointer } from "d3";
import { drawAxes, marginsOf } from "./axes.js";
import { createCenters } from "./centers.js";
import { createCloud } from "./cloud.js";
import { makeMovable } from "./handles.js";
import { boundsOf, fitPlane, toPixels } from "./plane.js";

/**
 * @typedef {import("./plane.js").Plane} Plane
 *
 * @typedef {object} Scene what stays the same throughout a run
 * @property {ArrayLike<number>} points flat x, y
 * @property {import("./plane.js").Box} [bounds] what to keep in view: the points, unless given
 * @property {boolean} [cells] Voronoi cells. Only true to life if this plane was clustered.
 * @property {boolean} [spokes] a line from each point to its centre, while there are few
 * @property {"round" | "square"} [marker] square where centres are data points
 * @property {boolean} [axes] true unless given
 * @property {string} [xLabel]
 * @property {string} [yLabel]
 * @property {import("./axes.js").Tick[]} [xTicks] in place of marks in the plane's own units
 * @property {import("./axes.js").Tick[]} [yTicks]
 * @property {import("./axes.js").Units[]} [units] of x and y, if the points have been rescaled
 * @property {string} [note] says that this is a projection or a sample
 * @property {number} [firstNumber] on the centres: 0 unless given, as in the `cluster` column
 * @property {string[]} [colors] a CSS colour for each cluster, in place of `clusterColor`
 * @property {ArrayLike<number>} [sizes] a weight for each point, shown as its area
 * @property {ArrayLike<number>} [pointColors] flat red, green, blue: replaces the clusters' colours
 * @property {(layer: import("./centers.js").Layer, plane: Plane) => void} [underlay]
 *   draws into an empty SVG group under everything else, such as a map
 * @property {(index: number) => string} [describe] a point's tooltip
 * @property {(index: number) => void} [onPick] a point was clicked
 *
 * @typedef {object} Picture one moment
 * @property {ArrayLike<number>} centers flat x, y
 * @property {ArrayLike<number>} [labels] negative for a point in no cluster
 * @property {ArrayLike<number>} [previousLabels] points that differ are ringed
 * @property {ArrayLike<number>[]} [trail] earlier centres, oldest first
 * @property {ArrayLike<number>} [emphasis]
 * @property {ArrayLike<number>} [faded]
 * @property {string[]} [colors]
 *
 * @typedef {object} StageOptions
 * @property {string} label the figure's name, for screen readers
 * @property {(label: number, position: [number, number], done: boolean) => void} [onCenterMove]
 *   makes the centres movable; `position` is in the points' units
 * @property {(plane: Plane) => void} [onLayout] called whenever the scales have changed
 *
 * @typedef {ReturnType<typeof createStage>} Stage
 */

/** In pixels, of the pointer. */
const REACH = 14;

export const prefersStillness = () => matchMedia("(prefers-reduced-motion: reduce)").matches;

/** @param {StageOptions} options */
export function createStage({ label, onCenterMove, onLayout }) {
  const figure = create("figure").attr("class", "chart stage").attr("aria-label", label);
  const plot = figure.append("div").attr("class", "stage-plot");
  const frame = /** @type {HTMLElement} */ (plot.node());
  const back = plot.append("svg").attr("aria-hidden", true);
  const clipped = back.append("svg");
  const underlay = clipped.append("g");
  const axes = back.append("g").attr("class", "chart-axes");
  const cloud = createCloud(frame);
  const front = plot.append("svg");
  const prepareCenters = createCenters(clipped.append("g"), front.append("g"));
  const tooltip = plot.append("div").attr("class", "stage-tooltip").attr("hidden", "");
  const note = figure.append("figcaption");

  /** @type {Scene} */
  let scene = { points: [] };
  /** @type {Picture} */
  let picture = { centers: [] };
  /** @type {Picture | undefined} */
  let painted;
  /** @type {Plane | undefined} */
  let plane;
  /** @type {[number, number][]} */
  let positions = [];
  let glide = 0;

  function layOut() {
    const { clientWidth: width, clientHeight: height } = frame;
    plane = painted = undefined;
    if (!width || !height) return;
    const [left, under] = marginsOf(scene);
    const bottom = height - under;
    const padding = Math.min(20, height / 11);
    plane = fitPlane(scene.bounds ?? boundsOf(scene.points), [left, 0, width, bottom], padding);
    // A nested SVG clips its content without an id, which a second stage would repeat.
    clipped
      .attr("x", left)
      .attr("width", width - left)
      .attr("height", bottom);
    clipped.attr("viewBox", [left, 0, width - left, bottom].join(" "));
    for (const layer of [axes, underlay]) layer.selectChildren().remove();
    if (scene.axes ?? true) drawAxes(axes, scene, plane);
    scene.underlay?.(underlay.append("g"), plane);
    cloud.place(scene, plane, width, height);
    onLayout?.(plane);
  }

  /** @param {Plane} plane */
  function offerHandles({ x, y, box }) {
    if (!onCenterMove) return;
    /** @type {import("d3").Selection<any, number, any, any>} */
    const markers = front.selectAll(".stage-center");
    makeMovable(markers, {
      name: (center) => `Centre ${center + (scene.firstNumber ?? 0)}`,
      position: (center) => positions[center],
      box: () => box,
      onMove: (center, [across, down], done) =>
        onCenterMove(center, [x.invert(across), y.invert(down)], done),
    });
  }

  /**
   * @param {Picture} next
   * @param {number} [duration] of the change, in milliseconds
   */
  function show(next, duration = 0) {
    picture = next;
    cancelAnimationFrame(glide);
    if (!plane) return;
    const time = prefersStillness() ? 0 : duration;
    const looks = /** @type {const} */ ([
      "labels",
      "previousLabels",
      "emphasis",
      "faded",
      "colors",
    ]);
    if (!painted || looks.some((name) => painted?.[name] !== next[name])) {
      cloud.paint(next, painted ? time * 0.7 : 0);
      painted = next;
    }
    const place = prepareCenters(scene, next, plane);
    offerHandles(plane);
    const [from, to] = [positions, toPixels(next.centers, plane)];
    const isStill = !time || String(from) === String(to);
    const began = performance.now();
    const advance = () => {
      const share = isStill ? 1 : easeCubicInOut(Math.min((performance.now() - began) / time, 1));
      positions = to.map(([x, y], i) => {
        const [oldX, oldY] = from[i] ?? [x, y];
        return [x + (oldX - x) * (1 - share), y + (oldY - y) * (1 - share)];
      });
      place(positions);
      if (share < 1) glide = requestAnimationFrame(advance);
    };
    advance();
  }

  function redraw() {
    layOut();
    show(picture);
  }
  new ResizeObserver(redraw).observe(frame);
  // Whatever switches the theme, the system or a page, changes this element's colour.
  plot.append("span").attr("class", "stage-theme").on("transitionend", redraw);

  plot.on("click.pick", (event) => {
    const index = scene.onPick ? cloud.find(...pointer(event, frame), REACH) : -1;
    if (index >= 0) scene.onPick?.(index);
  });
  plot.on("pointermove.tooltip pointerleave.tooltip", (event) => {
    if (!scene.describe) return;
    const [x, y] = pointer(event, frame);
    const index = event.type === "pointermove" ? cloud.find(x, y, REACH) : -1;
    tooltip.attr("hidden", index < 0 ? "" : null);
    if (index < 0) return;
    const shift = `${(-100 * x) / frame.clientWidth}% ${y < 90 ? "16px" : "calc(-100% - 12px)"}`;
    tooltip.text(scene.describe(index)).style("translate", shift);
    tooltip.style("left", `${x}px`).style("top", `${y}px`);
  });

  return {
    element: /** @type {HTMLElement} */ (figure.node()),
    /** The drawing area. Pixels in `plane()` count from its top left corner. */
    frame,
    /** An SVG group on top, for a view's own marks. */
    overlay: front.append("g"),
    plane: () => plane,
    eachDot: (/** @type {import("./dots.js").DrawDot} */ draw) => cloud.eachDot(picture, draw),
    show,

    /**
     * @param {Scene} next
     * @param {Picture} [first]
     */
    setScene(next, first = { centers: [] }) {
      scene = next;
      picture = first;
      tooltip.attr("hidden", "");
      note.text(scene.note ?? "");
      redraw();
    },
  };
}
