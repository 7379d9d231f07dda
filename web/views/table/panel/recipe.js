// What is segmented: the rows, the customers behind them, or the topics of their texts.
import { segmented, select, textField } from "../../../controls/fields.js";
import { columns } from "../../../controls/parts.js";
import { PARTS } from "../inputs.js";

const TITLES = { rows: "Rows", rfm: "Customers (RFM)", topics: "Topics" };

/** @type {Record<string, object | undefined>} An amount, or else a quantity and a price. */
const RIVALS = {
  amount: { quantity: null, price: null },
  quantity: { amount: null },
  price: { amount: null },
};

/**
 * @param {import("./panel.js").Store} store
 * @param {import("./panel.js").Survey} survey
 * @param {import("./panel.js").Choices} choices
 */
export function recipeControls(store, survey, { recipe, parts }) {
  const fields = Object.entries(PARTS[recipe]).map(([name, label]) =>
    select({
      label,
      name,
      value: parts[name] ?? "",
      choices: ["", ...survey.columns.map((column) => column.name)],
      labels: { "": "None" },
      onChange: (column) =>
        store.set({
          parts: { ...store.values.parts, ...(column && RIVALS[name]), [name]: column || null },
        }),
    }),
  );
  const day = textField({
    type: "date",
    label: "Count recency up to (the last day, if blank)",
    name: "as_of",
    value: store.values.as_of,
    onChange: (next) => store.set({ as_of: next }),
  });
  return [
    survey.recipes.length > 1 &&
      segmented({
        label: "Segment the",
        value: recipe,
        choices: survey.recipes,
        labels: TITLES,
        onChange: (next) => store.set({ recipe: next }),
      }),
    fields.length > 0 && columns(fields, recipe === "rfm" && day),
  ];
}
