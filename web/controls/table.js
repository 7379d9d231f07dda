import { formatNumber } from "../charts/numbers.js";
import { el } from "./element.js";

/** @typedef {import("./element.js").Child} Child */

/**
 * A table that scrolls within its place. Columns that hold a number are set to the right, as are
 * those listed in `numeric`. The CSS variable `--table-height` limits its height.
 * @param {object} table
 * @param {string} table.label names it for screen readers
 * @param {Child[]} table.columns
 * @param {(Child | Child[])[][]} table.rows
 * @param {number[]} [table.numeric] columns of numbers that are already written as text
 */
export function dataTable({ label, columns, rows, numeric = [] }) {
  const classes = columns.map(
    (_, i) =>
      (numeric.includes(i) || rows.some((row) => typeof row[i] === "number")) && "is-number",
  );
  const head = columns.map((name, i) => el("th", { scope: "col", class: classes[i] }, name));
  const body = rows.map((row) => {
    const values = row.map((value) => (typeof value === "number" ? formatNumber(value) : value));
    const cells = values.map((value, i) => el("td", { class: classes[i] }, value));
    return el("tr", null, cells);
  });
  return el(
    "div",
    { class: "data-table", role: "group", tabindex: 0, "aria-label": label },
    el("table", null, el("thead", null, el("tr", null, head)), el("tbody", null, body)),
  );
}
