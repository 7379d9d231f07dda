import { formatNumber } from "../charts/numbers.js";
import { html } from "./html.js";

/**
 * A table that scrolls within its place. Columns that hold a number are set to the right, as are
 * those listed in `numeric`. The CSS variable `--table-height` limits its height.
 * @param {object} table
 * @param {string} table.label names it for screen readers
 * @param {unknown[]} table.columns
 * @param {unknown[][]} table.rows
 * @param {number[]} [table.numeric] columns of numbers that are already written as text
 */
export function dataTable({ label, columns, rows, numeric = [] }) {
  const classes = columns.map(
    (_, i) =>
      (numeric.includes(i) || rows.some((row) => typeof row[i] === "number")) && "is-number",
  );
  const head = columns.map((name, i) => html`<th scope="col" class=${classes[i]}>${name}</th>`);
  /** @type {(value: unknown, i: number) => unknown} */
  const cell = (value, i) =>
    html`<td class=${classes[i]}>${typeof value === "number" ? formatNumber(value) : value}</td>`;
  return html`<div class="data-table" role="group" tabindex="0" aria-label=${label}>
    <table>
      <thead><tr>${head}</tr></thead>
      <tbody>${rows.map((row) => html`<tr>${row.map(cell)}</tr>`)}</tbody>
    </table>
  </div>`;
}
