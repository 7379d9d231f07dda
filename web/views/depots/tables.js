// Which columns mean what, and the optional tables.
import { checkbox, select, textField } from "../../controls/fields.js";
import { fileDrop } from "../../controls/files.js";
import { drawn, html } from "../../controls/html.js";
import { button, columns, folded, row, stack } from "../../controls/parts.js";
import { pick } from "../../state/same.js";

const EXTRAS = [
  ["existing", "Today's depots", "Name and place; capacity, fixed cost, pinned"],
  ["candidates", "Candidate sites", "Name and place; capacity, fixed cost"],
  ["matrix", "Cost matrix", "Such as road times, customers by sites"],
];
const MORE_POSTCODES = ["postcodes", "More postcodes", "A country’s file from GeoNames"];
const TERMS = { capacity: "Capacity", fixed_cost: "Fixed cost" };
const PLACES = {
  postcode: "Postcode",
  town: "Town",
  region: "State or region",
  address: "Address",
};

/**
 * @typedef {import("../../state/store.js").Store} Store
 * @typedef {import("./shapes.js").Customers} Customers
 */

/** @type {(store: Store, option: string, value: unknown) => void} */
function choose(store, option, value) {
  if (option === "weight") return store.set({ weight: value });
  const { [option]: _, ...others } = store.values.columns;
  store.set({ columns: value ? { ...others, [option]: value } : others });
}

/** @type {(store: Store, customers?: Customers) => unknown} */
export const offers = (store, customers) =>
  customers?.offers.map(({ option, column }) =>
    row(
      button(`Use “${column}” as the ${option === "weight" ? "demand" : "capacity"}`, () =>
        choose(store, option, column),
      ),
    ),
  );

/** @type {(store: Store, extra: string[], ...choosers: unknown[]) => unknown} */
function extraTable(store, [name, label, hint], ...choosers) {
  const set = (/** @type {File | null} */ file) => store.set({ [name]: file });
  if (!store.values[name])
    return fileDrop({ label: `${label} (optional)`, hint, name, onFile: set });
  return [
    row(
      html`<span>${label}: <b>${store.values[name].name}</b></span>`,
      button("Remove", () => set(null), { look: "quiet", label: `Remove ${label.toLowerCase()}` }),
    ),
    choosers.some(Boolean) && columns(choosers),
  ];
}

/** @type {(store: Store, customers: Customers | undefined, error: any) => unknown} */
function otherTables(store, customers, error) {
  const chosen = store.values.columns;
  /** @type {(table: string, label: string) => unknown[]} */
  const siteColumns = (table, label) =>
    Object.entries(customers?.choices[table]?.length ? TERMS : {}).map(([term, words]) => {
      const name = `${table}_${term}`;
      return select({
        label: `${words} of ${label.toLowerCase()}`,
        name,
        choices: ["none", ...(customers?.choices[table] ?? [])],
        labels: { none: "No column" },
        value: chosen[name] ?? customers?.columns[name] ?? "none",
        onChange: (column) => choose(store, name, column),
      });
    });
  const [existing, candidates, matrix] = EXTRAS;
  return html`<div class="depots-extras">${[
    extraTable(store, existing, ...siteColumns(existing[0], existing[1])),
    extraTable(store, candidates, ...siteColumns(candidates[0], candidates[1])),
    !chosen.is_matrix && extraTable(store, matrix),
    (store.values.matrix || chosen.is_matrix) && matrixChoices(store, customers, error),
  ]}</div>`;
}

/** @type {(store: Store, customers: Customers | undefined, error: any) => unknown} */
function matrixChoices(store, customers, error) {
  const chosen = store.values.columns;
  const costs = error?.options?.includes("matrix_column")
    ? error.choices
    : customers?.choices.matrix;
  return columns(
    costs?.length > 1 &&
      select({
        label: "Column of costs",
        name: "matrix_column",
        choices: ["", ...costs],
        labels: { "": "Choose" },
        value: chosen.matrix_column ?? "",
        onChange: (column) => choose(store, "matrix_column", column),
      }),
    textField({
      label: "Unit of the costs",
      name: "matrix_unit",
      placeholder: "minutes, euros",
      value: chosen.matrix_unit,
      onChange: (unit) => choose(store, "matrix_unit", unit.trim()),
    }),
  );
}

/**
 * @param {Store} store
 * @param {import("../../controls/source/types.js").Preview | undefined} table absent for a plan file
 * @param {Customers | undefined} customers
 * @param {any} error why the tables cannot be used as they now stand
 */
export function tableChoices(store, table, customers, error) {
  if (!table) return otherTables(store, customers, error);
  const { values } = store;
  const { lat, lon, x, y, weight } = customers?.columns ?? {};
  const found = { first: lat ?? x ?? "", second: lon ?? y ?? "", isPlane: Boolean(x) };
  const axes = values.axes ?? found;
  const choices = ["", ...table.columns.map(({ name }) => name)];
  const setAxes = (/** @type {object} */ changes) => store.set({ axes: { ...axes, ...changes } });
  /** @type {(label: string, name: string, value: string, onChange: (column: string) => void) => unknown} */
  const chooser = (label, name, value, onChange) =>
    select({ label, name, choices, labels: { "": "Choose" }, value, onChange });
  /** @type {(label: string, name: string) => unknown} */
  const axis = (label, name) =>
    chooser(label, name, axes[name], (column) => setAxes({ [name]: column }));
  const used = { ...pick(customers?.columns ?? {}, Object.keys(PLACES)), ...values.columns };
  const places = Object.entries(PLACES).map(([name, label]) =>
    chooser(label, name, used[name] ?? "", (column) =>
      store.set({ columns: { ...used, [name]: column || null } }),
    ),
  );
  const asksForCountry = Boolean(error?.options?.includes("country"));
  const isUnplaced = Boolean(error) && !asksForCountry && !error.options?.includes("matrix_column");

  /** @param {HTMLElement} content */
  function reveal(content) {
    if (!isUnplaced) return;
    // Once the template that holds it is in the page.
    queueMicrotask(() => {
      content.closest("details")?.toggleAttribute("open", true);
      content.scrollIntoView({ block: "center" });
    });
  }

  return stack(
    (asksForCountry || customers?.is_looked_up || values.columns.country) && [
      textField({
        label: "Country",
        name: "country",
        placeholder: customers?.columns.country ?? "The one that fits",
        value: values.columns.country,
        onChange: (country) => choose(store, "country", country.trim()),
      }),
      asksForCountry &&
        row(
          error.choices?.map((/** @type {string} */ name) =>
            button(name, () => choose(store, "country", name)),
          ),
        ),
    ],
    select({
      label: "Column of demand",
      name: "weight",
      choices,
      labels: { "": "The same for all" },
      value: values.weight === "none" ? "" : (values.weight ?? weight ?? ""),
      onChange: (column) => store.set({ weight: column || "none" }),
    }),
    otherTables(store, customers, error),
    folded(
      "Coordinates and places",
      html`<div class="stack" ${drawn(isUnplaced, reveal)}>
        ${columns(axis("Latitude or x", "first"), axis("Longitude or y", "second"))}
        ${checkbox({
          label: "These are x and y in a plane",
          value: axes.isPlane,
          onChange: (isPlane) => setAxes({ isPlane }),
        })}
        ${columns(places)}
        ${checkbox({
          label: "This table is itself a cost matrix",
          value: Boolean(values.columns.is_matrix),
          onChange: (isMatrix) => choose(store, "is_matrix", isMatrix),
        })}
        <div class="depots-extras">${extraTable(store, MORE_POSTCODES)}</div>
      </div>`,
      store.differs(["axes", "postcodes"]) ||
        ["is_matrix", ...Object.keys(PLACES)].some((name) => values.columns[name]),
    ),
  );
}
