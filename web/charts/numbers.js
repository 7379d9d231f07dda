/** A chart's numbers as a table, folded away under it. */
import { create, format } from "d3";

/** @typedef {{columns: string[], rows: (string | number | null | undefined)[][]}} Numbers */

/**
 * Five significant digits, or every whole one, with thousands marked.
 * @param {number} value
 */
export function formatNumber(value) {
  const size = Math.abs(value);
  if (size >= 1e15 || (size > 0 && size < 1e-4)) return format(".4~e")(value);
  return format(size >= 1e4 ? ",.0f" : ",.5~r")(value);
}

/** Short enough for an axis: 1.5k, 20M. */
export const formatTick = format("~s");

/** @param {number | null | undefined} share from 0 to 1 */
export function formatPercent(share) {
  if (share == null) return "–";
  return share > 0 && share < 0.0005 ? "<0.1%" : format(".1%")(share);
}

/**
 * "1 row", "1,200 rows".
 * @param {number} count
 * @param {string} noun
 */
export const counted = (count, noun) =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/**
 * Fills a table. Each row's first cell is its heading.
 * @param {import("d3").Selection<HTMLTableElement, any, any, any>} table
 * @param {Numbers} numbers
 */
function fillTable(table, { columns, rows }) {
  table.selectChildren().remove();
  const head = table.append("thead").append("tr");
  for (const column of columns) head.append("th").attr("scope", "col").text(column);
  const body = table.append("tbody");
  for (const row of rows) {
    const line = body.append("tr");
    row.forEach((value, column) => {
      const cell = column ? line.append("td") : line.append("th").attr("scope", "row");
      cell.node()?.append(typeof value === "number" ? formatNumber(value) : (value ?? "–"));
    });
  }
}

/** @param {string} [title] */
export function createNumbers(title = "Show the numbers") {
  const details = create("details").attr("class", "chart numbers");
  details.append("summary").text(title);
  const table = details.append("div").attr("tabindex", 0).append("table");
  /** @type {(() => Numbers) | undefined} */
  let source;
  const fill = () => details.property("open") && source && fillTable(table, source());
  details.on("toggle", fill);
  return {
    element: /** @type {HTMLElement} */ (details.node()),
    /** @param {() => Numbers} next called only while the table is open */
    update(next) {
      source = next;
      fill();
    },
  };
}
