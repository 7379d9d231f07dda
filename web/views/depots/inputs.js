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
// With a set number of depots: what becomes of the demand within the distance.
const AIM = { name: "aim", kind: "choice", default: "cost", choices: ["cost", "share", "most"] };
const RULES = optionsOf("depots.plan")
  .filter(({ name }) => !["bound", "rounds", "capacities", "goal"].includes(name))
  .map((option) => ({ ...option, default: STARTS[option.name] ?? option.default }));
const RULE_NAMES = RULES.map(({ name }) => name);

export const TABLES = ["existing", "candidates", "matrix", "postcodes"];
export const SAMPLE = { file: asset("deliveries.csv"), existing: asset("leased-depots.csv") };

export const createStore = () =>
  new Store([COUNT, AIM, ...RULES], {
    blank: {
      file: null,
      reading: {},
      existing: null,
      candidates: null,
      matrix: null,
      axes: null, // or {first, second, isPlane}
      weight: null,
      postcodes: null,
      columns: {}, // the other column options of `depots.load`
      corrections: {},
      scenarios: [],
      against: null,
      pins: [],
      capacities: [], // of a plan file that has one for each depot
      // Null lets the planner place the unpinned depots. Otherwise they stand as "saved" in the
      // plan file, or as {sites, plannedCost} since one was moved by hand.
      arrangement: null,
      isAdopted: false, // whether a plan file's rules and pins have been taken over
    },
    handmade: ["pins", "corrections", "scenarios"],
    offered: {
      existing: "today’s depots",
      candidates: "candidate sites",
      matrix: "a cost matrix",
      postcodes: "more postcodes",
      corrections: "corrected places",
      pins: "pins",
      scenarios: "scenarios",
    },
    implied(changes, { count, aim, within, columns }) {
      if (Object.keys(changes).every((name) => name === "scenarios" || name === "against"))
        return {};
      const needsDistance = count === "cover" || (count === "k" && aim !== "cost");
      const isOfOldTable = (/** @type {string} */ option) => option.split("_")[0] in changes;
      return {
        arrangement: null,
        columns: pick(
          columns,
          Object.keys(columns).filter((option) => !isOfOldTable(option)),
        ),
        ...(("count" in changes || "aim" in changes) &&
          needsDistance &&
          within === null && { within: USUAL_WITHIN }),
      };
    },
  });

/**
 * The column options of `depots.load`.
 * @param {Values} values
 */
export function columnsOf({ axes, weight, columns, corrections }) {
  const [first, second] = axes?.isPlane ? ["x", "y"] : ["lat", "lon"];
  return {
    weight,
    corrections,
    ...columns,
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
  cover:
    values.count === "cover" || (values.count === "k" && values.aim === "share")
      ? values.cover
      : null,
  goal: values.count === "k" && values.aim === "most" ? "cover" : "cost",
  method: areSitesFree(values, customers) ? "search" : values.method,
});

/**
 * The inputs that a plan file or a scenario holds.
 * @param {Values} rules
 * @param {import("./shapes.js").Site[]} sites
 * @param {import("./pins.js").Pin[]} pins
 */
export const adopted = (rules, sites, pins) => ({
  ...pick(rules, RULE_NAMES),
  count: rules.k ? "k" : rules.cover ? "cover" : "cost",
  aim: rules.goal === "cover" ? "most" : rules.k && rules.cover ? "share" : "cost",
  capacities: rules.capacities.length ? sites.map((site) => `${site.capacity}`) : [],
  pins,
});
