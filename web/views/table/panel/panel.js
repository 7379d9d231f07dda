// The controls beside the stage.
import { checkbox, select } from "../../../controls/fields.js";
import { html } from "../../../controls/html.js";
import { button, columns, folded, remark } from "../../../controls/parts.js";
import { settingControl } from "../../../controls/setting.js";
import { choicesFor, METHOD_SETTINGS, PREPARING_SETTINGS } from "../inputs.js";
import { columnList, columnTreatment, MOST_LISTED } from "./columns.js";
import { methodControls } from "./method.js";
import { recipeControls } from "./recipe.js";
import { meaningSwitch, topicControls } from "./topics.js";

/**
 * @typedef {import("../../../state/store.js").Store} Store
 * @typedef {import("../result.js").Survey} Survey
 * @typedef {ReturnType<typeof choicesFor>} Choices
 * @typedef {(store: Store, survey: Survey, result?: import("../result.js").Result) => unknown} Controls
 */

const SCALINGS = {
  auto: "Automatic",
  standard: "Standard",
  minmax: "Min-max",
  robust: "Robust",
  none: "None",
};

/** @type {Controls} */
export function mainControls(store, survey, result) {
  const choices = choicesFor(store.values, survey);
  const placeholder = result?.choice ? `${result.choice.k} (recommended)` : "Recommended";
  return [
    recipeControls(store, survey, choices),
    choices.needsK &&
      html`<div class="k-row">
        ${settingControl(store, "k", { label: "Segments (k)", placeholder })}
        ${button("Recommend", () => store.set({ k: null }), { disabled: store.values.k === null })}
        ${choices.recipe !== "rfm" && !survey.is_array && outcomeControl(store, survey, choices)}
      </div>`,
    choices.recipe === "topics" && meaningSwitch(store),
    survey.is_array &&
      checkbox({
        label: "These are embeddings: compare directions (cosine)",
        value: store.values.metric === "cosine" && choices.taken.includes("metric"),
        onChange: (isOn) => store.set({ metric: isOn ? "cosine" : null }),
      }),
  ];
}

/** @type {(store: Store, survey: Survey, choices: Choices) => unknown} */
function outcomeControl(store, { columns }, { outcome }) {
  const usable = columns.filter(({ role }) => ["number", "ordinal", "category"].includes(role));
  return select({
    label: "Outcome",
    name: "outcome",
    help: "A column to compare the segments by. It never forms them.",
    value: outcome,
    choices: ["", ...usable.slice(0, MOST_LISTED).map(({ name }) => name)],
    labels: { "": "None" },
    onChange: (next) => store.set({ outcome: next }),
  });
}

/** @type {Controls} */
export function columnControls(store, survey, result) {
  const choices = choicesFor(store.values, survey);
  if (choices.recipe === "topics") return topicControls(store);
  return (
    choices.recipe === "rows" && [columnList(store, survey, choices), result?.remarks.map(remark)]
  );
}

/** @type {Controls} */
export function rareControls(store, survey, result) {
  const choices = choicesFor(store.values, survey);
  const control = settingControl.bind(null, store);
  const preparing = [
    columns(
      control("scale", { labels: SCALINGS }),
      control("blanks", {
        as: select,
        labels: { fill: "Fill with averages", skip: "Skip the row" },
      }),
      control("pca", { placeholder: "Off" }),
    ),
    choices.recipe === "rows" && columnTreatment(store, choices, result?.logged ?? []),
  ];
  return [
    choices.recipe !== "topics" && [
      folded(
        "Preparing",
        preparing,
        store.differs([...PREPARING_SETTINGS, "weight", "weights", "logs"]),
      ),
      folded(
        "Method",
        methodControls(store, choices),
        store.differs(["method", ...METHOD_SETTINGS]),
      ),
    ],
    choices.needsK &&
      folded(
        "Range of k",
        columns(control("k_min"), control("k_max", { placeholder: "10 or more" })),
        store.differs(["k_min", "k_max"]),
      ),
  ];
}
