// A segment looks the same everywhere: its colour, its number and its name.
import { clusterColor } from "../../charts/colors.js";
import { el } from "../../controls/element.js";
import { swatch } from "../../controls/parts.js";

/** More than this many would stall the page, and the downloads hold them all. */
export const MOST_SHOWN = 100;

/**
 * @param {import("./result.js").Result} result
 * @returns {import("./result.js").Legend}
 */
export const legendOf = ({ names, own_names: own, colors }) => ({
  names: names.map((name, j) => own[j] || name),
  colors: colors.map(clusterColor),
});

/**
 * @param {import("./result.js").Legend} legend
 * @param {number} segment
 */
export const segmentLabel = ({ names, colors }, segment) =>
  el(
    "span",
    { class: "segment-label", title: names[segment] },
    swatch(colors[segment]),
    el("b", null, segment),
    " ",
    names[segment],
  );
