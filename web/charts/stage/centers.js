/** The stage's centres: numbered markers with their trails, Voronoi cells and spokes. */
import { Delaunay, group, line } from "d3";
import { clusterColor } from "../colors.js";
import { toPixels } from "./plane.js";

/**
 * @typedef {import("d3").Selection<SVGGElement, undefined, null, undefined>} Layer
 * @typedef {[number, number]} Position
 */

const MOST_SPOKES = 600;
const MOST_NUMBERED = 40;

/**
 * @param {Layer} back under the points
 * @param {Layer} front over them
 */
export function createCenters(back, front) {
  const cells = back.append("g").attr("class", "stage-cells");
  const spokes = back.append("g").attr("class", "stage-spokes");
  const trails = front.append("g").attr("class", "stage-trails");
  const markers = front.append("g");

  /**
   * Sets up what stays the same while the centres glide, and returns the function that puts them
   * at `positions`, in pixels.
   * @param {import("./stage.js").Scene} scene
   * @param {import("./stage.js").Picture} picture
   * @param {import("./plane.js").Plane} plane
   * @returns {(positions: Position[]) => void}
   */
  return (scene, { centers, labels, colors = scene.colors, trail = [] }, plane) => {
    const clusters = Array.from({ length: centers.length / 2 }, (_, label) => label);
    const color = (/** @type {number} */ label) => colors?.[label] ?? clusterColor(label);
    const paths = (/** @type {Layer} */ layer, /** @type {unknown} */ wanted) =>
      layer
        .selectAll("path")
        .data(wanted ? clusters : [])
        .join("path")
        .style("color", color);

    const hasSpokes = scene.spokes && labels && labels.length <= MOST_SPOKES;
    const members = group(hasSpokes ? toPixels(scene.points, plane) : [], (_, i) => labels?.[i]);
    const history = trail.map((earlier) => toPixels(earlier, plane));
    const cellPaths = paths(cells, scene.cells && labels && clusters.length > 1);
    const spokePaths = paths(spokes, hasSpokes);
    const trailPaths = paths(trails, history.length);

    const isNumbered = clusters.length <= Math.min(MOST_NUMBERED, plane.box[2] / 20);
    const isSmall = clusters.length > 12 || plane.box[2] < 420;
    const radius = isNumbered ? (isSmall ? 8 : 12) : 4.5;
    const marks = markers
      .selectAll("g")
      .data(clusters)
      .join((enter) => {
        const mark = enter.append("g").attr("class", "stage-center");
        mark.append("circle").attr("r", 22);
        mark.append("rect");
        mark.append("text").attr("dy", "0.35em");
        return mark;
      })
      .classed("is-small", isSmall)
      .classed("is-plain", !isNumbered)
      .style("color", color);
    marks
      .select("rect")
      .attr("x", -radius)
      .attr("y", -radius)
      .attr("width", 2 * radius)
      .attr("height", 2 * radius)
      .attr("rx", scene.marker === "square" ? radius / 4 : radius);
    marks.select("text").text((label) => (isNumbered ? label + (scene.firstNumber ?? 0) : ""));

    return (positions) => {
      marks.attr("transform", (label) => `translate(${positions[label]})`);
      if (!cellPaths.empty()) {
        const voronoi = Delaunay.from(positions).voronoi(plane.box);
        cellPaths.attr("d", (label) => voronoi.renderCell(label) ?? null);
      }
      spokePaths.attr("d", (label) => {
        const hub = positions[label].map(Math.round);
        return (members.get(label) ?? []).map((end) => `M${hub}L${end.map(Math.round)}`).join("");
      });
      trailPaths.attr("d", (label) =>
        line()([...history.map((earlier) => earlier[label]).filter(Boolean), positions[label]]),
      );
    };
  };
}
