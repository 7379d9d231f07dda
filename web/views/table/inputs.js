// What the user puts into a segmentation, and the same as the options of `table.segment`.
// The names of columns are the user's data, so only the settings go into the address.
import { pick } from "../../state/same.js";
import { Store } from "../../state/store.js";
import { optionsOf } from "../../state/tasks.js";

/**
 * @typedef {import("../../state/store.js").Values} Values
 * @typedef {import("./result.js").Survey} Survey
 */

export const K_SETTINGS = ["k", "k_min", "k_max"];
export const PREPARING_SETTINGS = ["scale", "blanks", "pca"];
/** In the order shown. Threads are left out, as a tab has no say in them. */
export const METHOD_SETTINGS = [
  ...["metric", "init", "n_init", "algorithm", "refine", "max_iter", "tol", "batch_size"],
  ...["max_no_improvement", "bisecting_strategy", "min_clusters", "max_clusters"],
  ...["effort", "size_min", "size_max", "threshold", "branching_factor", "device", "random_state"],
];

/** @type {Record<string, Record<string, string>>} each recipe's columns, and their labels */
export const PARTS = {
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

const SETTINGS = [...K_SETTINGS, ...PREPARING_SETTINGS, "method", ...METHOD_SETTINGS];

/** The inputs that bear on which rows go together. */
const FORMING = [
  ...SETTINGS,
  ..."file reading recipe parts as_of picks weights logs weight outcome".split(" "),
];

export const createStore = () =>
  new Store(optionsOf("table.segment", SETTINGS), {
    blank: {
      file: null,
      reading: {},
      recipe: null,
      parts: {},
      as_of: "",
      // Pairs of a column and what the user chose for it. Those of absent columns lie idle.
      picks: [],
      weights: [],
      logs: null, // the columns to log; null logs the skewed ones
      weight: "",
      outcome: null, // a column, or "" for none; null takes the one that is named as such
      edits: [], // merges and splits, which are of the segments that they were made on
      meaning: false,
      encoder: null,
      vectors: null,
      ignored: "", // words, between commas
      names: [], // each with the portrait of the segment that it was given to
      model: null,
      scored: null,
      scoredReading: {},
      scoredAsOf: "",
      scoredVectors: null,
      sql_dialect: "sqlite",
    },
    handmade: ["names", "edits"],
    implied: (changes) =>
      Object.keys(changes).some((key) => FORMING.includes(key)) ? { edits: [] } : {},
    offered: {
      recipe: "a recipe",
      parts: "its columns",
      picks: "a choice of columns",
      weights: "column weights",
      logs: "logarithms",
      weight: "row weights",
      outcome: "an outcome",
      meaning: "topics by meaning",
      encoder: "an encoder",
      ignored: "words to ignore",
      names: "your names for the segments",
      model: "a saved model",
    },
  });

/**
 * `pairs`, with a new value for one column.
 * @template Value
 * @param {[string, Value][]} pairs
 * @param {string} column
 * @param {Value} value
 */
export const withPair = (pairs, column, value) => [...new Map(pairs).set(column, value)];

/**
 * The user's choices as they apply to this table, over what the table itself suggests.
 * @param {Values} values
 * @param {Survey} survey
 */
export function choicesFor(values, survey) {
  const names = new Set(survey.columns.map(({ name }) => name));
  const recipe = survey.recipes.includes(values.recipe) ? values.recipe : survey.recipe;
  const guesses = {
    ...survey.guesses,
    ...(survey.guesses.amount && { quantity: null, price: null }),
  };
  const own = Object.entries(values.parts).filter(([, name]) => name === null || names.has(name));
  const numbers = survey.columns.filter(({ role }) => role === "number").map(({ name }) => name);
  /** @type {string} */
  const weight = numbers.includes(values.weight) ? values.weight : "";
  const picks = new Map([...values.picks].filter(([name]) => names.has(name)));
  const usual = survey.columns.filter(({ is_outcome }) => is_outcome).map(({ name }) => name);
  const isChosen = values.outcome === "" || names.has(values.outcome);
  /** @type {string} */
  const outcome = isChosen ? values.outcome : (usual.find((name) => !picks.get(name)) ?? "");
  const barred = values.outcome === "" ? [weight] : [weight, ...usual];
  const method = survey.methods[values.method];
  /** @type {Record<string, string[] | undefined>} */
  const allowed = { metric: method.metrics, algorithm: method.algorithms };
  return {
    /** @type {string} */
    recipe,
    /** @type {Record<string, string | null>} */
    parts: { ...guesses, ...Object.fromEntries(own) },
    numbers,
    weight,
    outcome,
    outcomeOption: isChosen ? outcome || "none" : null,
    hasPicks: picks.size > 0,
    forming: survey.columns.filter(
      ({ name, forms }) =>
        name !== outcome && (picks.get(name) ?? (forms && !barred.includes(name))),
    ),
    /** @type {Map<string, number>} */
    weights: new Map(values.weights),
    needsK: recipe === "topics" || method.options.includes("n_clusters"),
    taken: METHOD_SETTINGS.filter((name) => method.options.includes(name)),
    allowed,
  };
}

/**
 * Only what is in sight is sent, and what the user has left alone is left to its default.
 * @param {Values} values
 * @param {Survey} survey
 */
export function segmentOptions(values, survey) {
  const choices = choicesFor(values, survey);
  const { recipe, parts, taken, allowed } = choices;
  const fitting = taken.filter((name) => allowed[name]?.includes(values[name]) ?? true);
  // Python would guess again at a part that is merely left out.
  const refused = Object.fromEntries(
    Object.keys(PARTS.rfm)
      .filter((part) => values.parts[part] === null)
      .map((part) => [part, "none"]),
  );
  return {
    recipe,
    ...pick(parts, Object.keys(PARTS[recipe])),
    ...(recipe === "rfm" && { ...refused, as_of: values.as_of || null }),
    ...(choices.needsK && pick(values, K_SETTINGS)),
    ...pick(
      values,
      recipe === "topics" ? ["random_state"] : [...PREPARING_SETTINGS, "method", ...fitting],
    ),
    ...(recipe === "topics"
      ? topicOptions(values, choices.outcomeOption)
      : { edits: values.edits }),
    ...(recipe === "rows" && columnOptions(choices, values.logs)),
  };
}

/** @type {(choices: ReturnType<typeof choicesFor>, logs: string[] | null) => Values} */
function columnOptions({ forming, hasPicks, numbers, weights, weight, outcomeOption }, logs) {
  const names = forming.map(({ name }) => name);
  const weighted = names.filter((name) => (weights.get(name) ?? 1) !== 1);
  return {
    columns: hasPicks ? names : null,
    log: logs && names.filter((name) => logs.includes(name) && numbers.includes(name)),
    column_weights: weighted.map((name) => `${name}=${weights.get(name)}`),
    weight: weight || null,
    outcome: outcomeOption,
  };
}

/** @type {(values: Values, outcome: string | null) => Values} */
const topicOptions = ({ meaning, encoder, vectors, ignored }, outcome) => ({
  ...(meaning && (vectors ? { vectors } : { meaning, model: encoder })),
  ignore_words: ignored
    .split(",")
    .map((/** @type {string} */ word) => word.trim())
    .filter(Boolean),
  outcome,
});
