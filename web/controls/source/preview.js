// The first rows of a table as they were written, under each column's name and role.
import { el, fill } from "../element.js";
import { button, row } from "../parts.js";
import { dataTable } from "../table.js";
import { withItems } from "./reading.js";

/** @typedef {import("./types.d.ts").Preview} Preview */
/** @typedef {import("./types.d.ts").PreviewColumn} PreviewColumn */

const ROLES = ["number", "category", "date", "text", "identifier", "constant"];
const PAGE_COLUMNS = 60;

/**
 * @param {Preview} table
 * @param {import("./types.d.ts").Reading} reading
 * @param {import("./reading.js").Change} change
 */
export function columnPreview(table, reading, change) {
  const element = el("div", { class: "source-cells" });

  /** @param {PreviewColumn} column */
  function heading(column) {
    const options = ROLES.map((role) => el("option", { selected: role === column.role }, role));
    const role = el(
      "select",
      {
        name: `role of ${column.name}`,
        "aria-label": `Role of ${column.name}`,
        title: column.reason || null,
        onchange: () =>
          change({ ...reading, roles: withItems(reading.roles, [`${column.name}=${role.value}`]) }),
      },
      options,
    );
    return el(
      "div",
      { class: "source-column" },
      el("b", { title: column.name }, column.name),
      !table.is_array && [role, el("span", null, facts(column))],
    );
  }

  /** @param {number} first */
  function showFrom(first) {
    const total = table.columns.length;
    const shown = table.columns.slice(first, first + PAGE_COLUMNS);
    const cells = dataTable({
      label: `The first rows of ${table.name}`,
      columns: shown.map(heading),
      rows: (shown[0]?.cells ?? []).map((_, i) => shown.map((column) => column.cells[i])),
      numeric: shown.flatMap(({ role }, i) => (role === "number" ? [i] : [])),
    });
    const pages = row(
      el(
        "span",
        { class: "muted small" },
        `Columns ${first + 1} to ${first + shown.length} of ${total}`,
      ),
      first > 0 && button("Earlier columns", () => showFrom(first - PAGE_COLUMNS)),
      first + PAGE_COLUMNS < total && button("Later columns", () => showFrom(first + PAGE_COLUMNS)),
    );
    fill(element, cells, total > PAGE_COLUMNS && pages);
  }

  // The column whose role was changed last stays in sight.
  const last = reading.roles?.at(-1);
  const changed = table.columns.findIndex(({ name, role }) => `${name}=${role}` === last);
  showFrom(Math.max(changed, 0) - (Math.max(changed, 0) % PAGE_COLUMNS));
  return element;
}

/** @param {PreviewColumn} column */
function facts({ n_levels, n_missing, unit }) {
  const parts = [
    n_levels > 0 && `${n_levels.toLocaleString("en")} kinds`,
    unit === "time" ? "time of day" : unit && `in ${unit}`,
    n_missing > 0 && `${n_missing.toLocaleString("en")} blank`,
  ];
  return parts.filter(Boolean).join(", ");
}
