/** A chart's numbers as a table, folded away under it. */
import { create } from "d3";
import { formatNumber } from "./numbers.js";

/** @typedef {{columns: string[], rows: (string | number | null | undefined)[][]}} Numbers */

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
