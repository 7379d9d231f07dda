// What is segmented: the rows, the customers behind them, or the topics of their texts.
import { el, fill } from "../../../controls/element.js";
import { segmented, select } from "../../../controls/fields.js";
import { columns } from "../../../controls/parts.js";

const TITLES = { rows: "Rows", rfm: "Customers (RFM)", topics: "Topics" };
/** @type {Record<string, Record<string, string>>} each recipe's columns, and their labels */
const PARTS = {
  rows: {},
  rfm: {
    customer: "Customer",
    date: "Date",
    amount: "Amount",
    invoice: "Invoice",
    quantity: "or Quantity",
    price: "times Unit price",
  },
  topics: { text: "Text column" },
};

/** @param {() => void} onChange */
export function createRecipeChoices(onChange) {
  const element = el("div", { class: "stack" });
  const parts = el("div");
  let recipe = "rows";
  /** @type {Record<string, string | null>} */
  let chosen = {};
  /** @type {string[]} */
  let names = [];
  let asOf = "";

  /**
   * @param {string} part
   * @param {string} column
   */
  function choose(part, column) {
    chosen[part] = column || null;
    if (column && part === "amount") chosen.quantity = chosen.price = null;
    if (column && ["quantity", "price"].includes(part)) chosen.amount = null;
    for (const input of parts.querySelectorAll("select")) input.value = chosen[input.name] ?? "";
    onChange();
  }

  function drawParts() {
    const fields = Object.entries(PARTS[recipe]).map(([name, label]) => {
      const choices = { choices: ["", ...names], labels: { "": "None" } };
      const onChange = (/** @type {string} */ column) => choose(name, column);
      return select({ label, name, value: chosen[name] ?? "", ...choices, onChange }).element;
    });
    const day = el("input", { type: "date", name: "as_of", value: asOf });
    day.addEventListener("change", () => {
      asOf = day.value;
      onChange();
    });
    const title = el(
      "span",
      { class: "field-label" },
      "Count recency up to (the last day, if blank)",
    );
    parts.hidden = !fields.length;
    fill(parts, columns(fields, recipe === "rfm" && el("label", { class: "field" }, title, day)));
  }

  return {
    element,
    current: () => recipe,

    forget() {
      names = [];
    },

    /** @param {import("../result.js").Survey} survey */
    offer(survey) {
      const next = survey.columns.map(({ name }) => name);
      const isSame =
        JSON.stringify(next) === JSON.stringify(names) && survey.recipes.includes(recipe);
      if (!isSame) {
        [recipe, names, chosen, asOf] = [survey.recipe, next, { ...survey.guesses }, ""];
        if (chosen.amount) chosen.quantity = chosen.price = null;
      }
      const choice = segmented({
        label: "Segment the",
        value: recipe,
        choices: survey.recipes,
        labels: TITLES,
        onChange(value) {
          recipe = value;
          drawParts();
          onChange();
        },
      });
      element.hidden = survey.recipes.length < 2;
      drawParts();
      fill(element, choice.element, parts);
    },

    /** As options of `table.segment`. */
    values: () => ({
      recipe,
      ...Object.fromEntries(Object.keys(PARTS[recipe]).map((part) => [part, chosen[part]])),
      ...(recipe === "rfm" && { invoice: chosen.invoice ?? "none", as_of: asOf || null }),
    }),
  };
}
