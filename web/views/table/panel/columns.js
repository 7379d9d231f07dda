// The choices that name columns. Names are the user's data, so none of this goes into the address.
import { el, fill } from "../../../controls/element.js";
import { checkbox, select } from "../../../controls/fields.js";
import { button, row } from "../../../controls/parts.js";
import { dataTable } from "../../../controls/table.js";

/** @typedef {import("../result.js").Survey["columns"]} Columns */

/** The columns of a wider table, such as an embedding, are not listed one by one. */
const MOST_LISTED = 300;

/** @param {() => void} onChange */
export function createColumnChoices(onChange) {
  /** @type {Columns} */
  let columns = [];
  /** @type {Map<string, boolean>} only what the user has ticked or cleared */
  const picks = new Map();
  /** @type {Map<string, number>} */
  const weights = new Map();
  /** @type {Set<string> | undefined} undefined while skewed columns are logged by themselves */
  let chosenLogs;
  /** @type {string[]} as of the last run */
  let logged = [];
  let rowWeight = "";

  const list = el("div", { class: "column-list" });
  const everyOne = (/** @type {boolean} */ forms) => () => {
    for (const { name } of columns) picks.set(name, forms);
    changed();
  };
  const shortcuts = row(
    button("All", everyOne(true), "quiet"),
    button("None", everyOne(false), "quiet"),
  );
  const element = el(
    "fieldset",
    { class: "column-choices" },
    el("legend", { class: "field-label" }, "Columns to segment by"),
    shortcuts,
    list,
    el("p", { class: "field-hint" }, "The others only describe the segments."),
  );
  const treatment = el("div", { class: "column-treatment" });
  const weighting = select({
    label: "Row weights",
    name: "weight",
    value: "",
    choices: [],
    labels: { "": "Every row counts once" },
    onChange(name) {
      rowWeight = name;
      changed();
    },
  });

  const forming = () =>
    columns.filter(({ name, forms }) => picks.get(name) ?? (forms && name !== rowWeight));

  function changed() {
    draw();
    onChange();
  }

  function draw() {
    const formed = new Set(forming());
    const boxes = columns.slice(0, MOST_LISTED).map((column) => {
      const { name, role, objection } = column;
      const box = checkbox({
        label: name,
        name: "columns",
        value: formed.has(column),
        onChange(forms) {
          picks.set(name, forms);
          drawTreatment();
          onChange();
        },
      });
      box.input.value = name;
      const aside = objection || (role === "number" ? "" : role);
      if (aside) box.element.append(el("span", { class: "muted small" }, aside));
      return box.element;
    });
    const more = columns.length - boxes.length;
    fill(list, boxes, more > 0 && el("p", { class: "muted small" }, `and ${more} more`));
    drawTreatment();
  }

  function drawTreatment() {
    const rows = forming()
      .slice(0, MOST_LISTED)
      .map(({ name, role }) => [name, role === "number" && logBox(name), weightBox(name)]);
    fill(
      treatment,
      dataTable({ label: "Each column", columns: ["Column", "Logarithm", "Weight"], rows }),
    );
  }

  /** @param {string} name */
  function logBox(name) {
    const box = el("input", {
      type: "checkbox",
      "aria-label": `Logarithm of ${name}`,
      "data-column": name,
    });
    box.checked = chosenLogs?.has(name) ?? logged.includes(name);
    box.addEventListener("change", () => {
      chosenLogs ??= new Set(logged);
      chosenLogs[box.checked ? "add" : "delete"](name);
      onChange();
    });
    return box;
  }

  /** @param {string} name */
  function weightBox(name) {
    const limits = {
      min: 0.001,
      max: 1000,
      step: "any",
      value: weights.get(name) ?? 1,
      required: true,
    };
    const box = el("input", { type: "number", "aria-label": `Weight of ${name}`, ...limits });
    box.addEventListener("change", () => {
      if (!box.reportValidity()) return;
      weights.set(name, box.valueAsNumber);
      onChange();
    });
    return box;
  }

  return {
    element,
    treatment,
    weighting: weighting.element,

    forget() {
      [columns, rowWeight] = [[], ""];
    },

    /**
     * What the user chose is kept for the same columns, as when a file is read again.
     * @param {Columns} next
     */
    offer(next) {
      const names = (/** @type {Columns} */ list) => JSON.stringify(list.map(({ name }) => name));
      if (names(next) !== names(columns)) {
        picks.clear();
        weights.clear();
        [chosenLogs, logged] = [undefined, []];
      }
      columns = next;
      const numbers = next.filter(({ role }) => role === "number").map(({ name }) => name);
      if (!numbers.includes(rowWeight)) rowWeight = "";
      weighting.set(rowWeight, ["", ...numbers.slice(0, MOST_LISTED)]);
      draw();
    },

    /** @param {string[]} names */
    showLogged(names) {
      logged = names;
      if (chosenLogs) return;
      for (const box of treatment.querySelectorAll("input")) {
        if (box.dataset.column !== undefined) box.checked = names.includes(box.dataset.column);
      }
    },

    /** As options of `table.segment`. What the user has left alone is left to its default. */
    values() {
      const formed = forming();
      const weighted = formed.filter(({ name }) => (weights.get(name) ?? 1) !== 1);
      const logs = formed.filter(({ name, role }) => role === "number" && chosenLogs?.has(name));
      return {
        columns: picks.size ? formed.map(({ name }) => name) : null,
        log: chosenLogs ? logs.map(({ name }) => name) : null,
        column_weights: weighted.map(({ name }) => `${name}=${weights.get(name)}`),
        weight: rowWeight || null,
      };
    },
  };
}
