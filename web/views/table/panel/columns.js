// Which columns form the segments, and how each is treated.
import { checkbox, numberBox, select, tickBox } from "../../../controls/fields.js";
import { html } from "../../../controls/html.js";
import { button, QUIET, row } from "../../../controls/parts.js";
import { dataTable } from "../../../controls/table.js";
import { withPair } from "../inputs.js";

/** @typedef {import("./panel.js").Store} Store */
/** @typedef {import("./panel.js").Choices} Choices */

/** The columns of a wider table, such as an embedding, are not listed one by one. */
export const MOST_LISTED = 300;

/** @type {(store: Store, survey: import("./panel.js").Survey, choices: Choices) => unknown} */
export function columnList(store, { columns }, { forming, outcome }) {
  const formed = new Set(forming);
  const everyOne = (/** @type {boolean} */ forms) => () =>
    store.set({ picks: columns.map(({ name }) => [name, forms && name !== outcome]) });
  const boxes = columns.slice(0, MOST_LISTED).map((column) =>
    checkbox({
      label: column.name,
      name: "columns",
      value: formed.has(column),
      aside: (column.name === outcome && "the outcome") || column.objection,
      onChange: (forms) =>
        store.set({
          picks: withPair(store.values.picks, column.name, forms),
          ...(column.name === outcome && { outcome: null }),
        }),
    }),
  );
  const more = columns.length - boxes.length;
  return html`<fieldset class="column-choices">
    <legend class="field-label">Columns to segment by</legend>
    ${row(button("All", everyOne(true), QUIET), button("None", everyOne(false), QUIET))}
    <div class="column-list">${boxes}${more > 0 && html`<p class="muted small">and ${more} more</p>`}</div>
    <p class="field-hint">The others only describe the segments.</p>
  </fieldset>`;
}

/**
 * @param {Store} store
 * @param {Choices} choices
 * @param {string[]} skewed the columns that the last run logged
 */
export function columnTreatment(store, { forming, numbers, weights, weight }, skewed) {
  /** @type {string[]} */
  const logs = store.values.logs ?? skewed;
  const rows = forming.slice(0, MOST_LISTED).map(({ name, role }) => [
    name,
    role === "number" &&
      tickBox({
        label: `Logarithm of ${name}`,
        value: logs.includes(name),
        onChange: (isOn) =>
          store.set({ logs: isOn ? [...logs, name] : logs.filter((each) => each !== name) }),
      }),
    numberBox({
      label: `Weight of ${name}`,
      low: 0.001,
      high: 1000,
      value: weights.get(name) ?? 1,
      onChange: (next) => store.set({ weights: withPair(store.values.weights, name, next ?? 1) }),
    }),
  ]);
  return [
    select({
      label: "Row weights",
      name: "weight",
      value: weight,
      choices: ["", ...numbers.slice(0, MOST_LISTED)],
      labels: { "": "Every row counts once" },
      onChange: (name) => store.set({ weight: name }),
    }),
    html`<div class="column-treatment">
      ${dataTable({ label: "Each column", columns: ["Column", "Logarithm", "Weight"], rows })}
    </div>`,
  ];
}
