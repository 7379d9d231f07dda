// What the user puts into a study, and the same as the tasks' options.
import { asset } from "../../engine/assets.js";
import { pick } from "../../state/same.js";
import { Store } from "../../state/store.js";
import { optionsOf } from "../../state/tasks.js";

/**
 * @typedef {import("../../state/store.js").Values} Values
 * @typedef {import("./shapes.js").Customers} Customers
 */

/** @type {Record<string, unknown>} Where the command leaves a rule open, the page starts here. */
const STARTS = { k: 4, cover: 95 };
const USUAL_WITHIN = 150;
const COUNT = { name: "count", kind: "choice", default: "k", choices: ["k", "cover", "cost"] };
const RULES = optionsOf("depots.plan")
  .filter(({ name }) => !["bound", "rounds", "capacities"].includes(name))
  .map((option) => ({ ...option, default: STARTS[option.name] ?? option.default }));
const RULE_NAMES = RULES.map(({ name }) => name);

export const TABLES = ["existing", "candidates", "matrix"];
export const SAMPLE = { file: asset("deliveries.csv"), existing: asset("leased-depots.csv") };

export const createStore = () =>
  new Store([COUNT, ...RULES], {
    blank: {
      file: null,
      reading: {},
      existing: null,
      candidates: null,
      matrix: null,
      axes: null, // or {first, second, isPlane}
      weight: null,
      pins: [],
      capacities: [], // of a plan file that has one for each depot
      // Null lets the planner place the unpinned depots. Otherwise they stand as "saved" in the
      // plan file, or as {sites, plannedCost} since one was moved by hand.
      arrangement: null,
      isAdopted: false, // whether a plan file's rules and pins have been taken over
    },
    handmade: ["pins"],
    offered: {
      existing: "today’s depots",
      candidates: "candidate sites",
      matrix: "a cost matrix",
      pins: "pins",
    },
    implied: (changes, { count, within }) => ({
      arrangement: null,
      ...("count" in changes && count === "cover" && within === null && { within: USUAL_WITHIN }),
    }),
  });

/**
 * The column options of `depots.load`.
 * @param {Values} values
 */
export function columnsOf({ axes, weight }) {
  const [first, second] = axes?.isPlane ? ["x", "y"] : ["lat", "lon"];
  return {
    weight,
    ...(axes?.first && axes.second && { [first]: axes.first, [second]: axes.second }),
  };
}

/** @type {(values: Values, customers: Customers) => boolean} */
export const areSitesFree = ({ sites }, { has_matrix, candidates }) =>
  sites === "free" || (sites === "auto" && !has_matrix && !candidates.length);

/** @type {(values: Values, customers: Customers) => Values} */
export const rulesOf = (values, customers) => ({
  ...pick(values, RULE_NAMES),
  k: values.count === "k" ? values.k : null,
  cover: values.count === "cover" ? values.cover : null,
  method: areSitesFree(values, customers) ? "search" : values.method,
});

/**
 * The inputs that a plan file holds.
 * @param {Values} rules
 * @param {import("./shapes.js").Site[]} sites
 * @param {import("./pins.js").Pin[]} pins
 */
export const adopted = (rules, sites, pins) => ({
  ...pick(rules, RULE_NAMES),
  count: rules.cover ? "cover" : rules.k ? "k" : "cost",
  capacities: rules.capacities.length ? sites.map((site) => `${site.capacity}`) : [],
  pins,
  arrangement: "saved",
  isAdopted: true,
  offer: null,
});
