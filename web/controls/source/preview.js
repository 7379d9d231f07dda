// The first rows of a table as they were written, under each column's name and role.
import { signal } from "@preact/signals-core";
import { selectBox } from "../fields.js";
import { html } from "../html.js";
import { button, row } from "../parts.js";
import { dataTable } from "../table.js";
import { withItems } from "./reading.js";

/** @typedef {import("./types.d.ts").PreviewColumn} PreviewColumn */

const ROLES = ["number", "ordinal", "category", "date", "text", "identifier", "constant"];
/** @type {Record<string, string | undefined>} */
const UNITS = { time: "time of day", duration: "length of time" };
const PAGE_COLUMNS = 60;

export function createPreview() {
  const paged = signal(0);
  /**
   * @param {import("./types.d.ts").Preview} table
   * @param {import("./types.d.ts").Reading} reading
   * @param {import("./reading.js").Change} change
   */
  return (table, reading, change) => {
    /** @param {PreviewColumn} column */
    function heading(column) {
      const item = (/** @type {string} */ role) => `${column.name}=${role}`;
      const role = selectBox({
        label: `Role of ${column.name}`,
        help: column.reason || undefined,
        choices: ROLES,
        value: ROLES.find((each) => reading.roles?.includes(item(each))) ?? column.role,
        onChange: (next) => change({ ...reading, roles: withItems(reading.roles, [item(next)]) }),
      });
      return html`<div class="source-column">
        <b title=${column.name}>${column.name}</b>
        ${!table.is_array && [role, html`<span>${facts(column)}</span>`]}
      </div>`;
    }

    const total = table.columns.length;
    const first = paged.value < total ? paged.value : 0;
    const shown = table.columns.slice(first, first + PAGE_COLUMNS);
    const turn = (/** @type {number} */ by) => () => {
      paged.value = first + by;
    };
    const cells = dataTable({
      label: `The first rows of ${table.name}`,
      columns: shown.map(heading),
      rows: (shown[0]?.cells ?? []).map((_, i) => shown.map((column) => column.cells[i])),
      numeric: shown.flatMap(({ role }, i) => (role === "number" ? [i] : [])),
    });
    const pages = row(
      html`<span class="muted small">Columns ${first + 1} to ${first + shown.length} of ${total}</span>`,
      first > 0 && button("Earlier columns", turn(-PAGE_COLUMNS)),
      first + PAGE_COLUMNS < total && button("Later columns", turn(PAGE_COLUMNS)),
    );
    return html`<div class="source-cells">${cells}${total > PAGE_COLUMNS && pages}</div>`;
  };
}

/** @param {PreviewColumn} column */
function facts({ n_levels, n_missing, unit, scale }) {
  const parts = [
    n_levels > 0 && `${n_levels.toLocaleString("en")} kinds`,
    scale.length > 0 && `${scale[0]} to ${scale.at(-1)}`,
    UNITS[unit] ?? (unit && `in ${unit}`),
    n_missing > 0 && `${n_missing.toLocaleString("en")} blank`,
  ];
  return parts.filter(Boolean).join(", ");
}
