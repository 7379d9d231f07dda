// A segment looks the same everywhere: its colour, its number and its name.
import { clusterColor } from "../../charts/colors.js";
import { html } from "../../controls/html.js";
import { swatch } from "../../controls/parts.js";

/** @typedef {import("./result.js").Legend} Legend */

/** More than this many would stall the page, and the downloads hold them all. */
export const MOST_SHOWN = 200;

/** @type {(names: string[], colors?: number[]) => Legend} */
export const legendOf = (names, colors = [...names.keys()]) => ({
  names,
  colors: colors.map(clusterColor),
});

/** @type {(legend: Legend, segment: number) => unknown} */
export const segmentLabel = ({ names, colors }, segment) =>
  html`<span class="segment-label" title=${names[segment]}>${swatch(colors[segment])}<b>${segment}</b>
    ${names[segment]}</span>`;
