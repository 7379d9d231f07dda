// The controls for what a plan must keep to.
import { checkbox, numberField, select } from "../../controls/fields.js";
import { columns, folded, stack } from "../../controls/parts.js";
import { settingControl } from "../../controls/setting.js";
import { areSitesFree } from "./inputs.js";

/** @typedef {import("../../state/store.js").Store} Store */

const COUNTS = { k: "Set number", cover: "To cover", cost: "Cheapest" };
const AIMS = { cost: "Only reported", share: "At least a share", most: "As much as can be" };
const SITES = {
  auto: "At candidates if there are any, or anywhere",
  free: "Anywhere",
  customers: "At customers",
  candidates: "At candidates",
};

/** @type {(store: Store, customers: import("./shapes.js").Customers, units?: string) => unknown} */
export function ruleControls(store, customers, units = "") {
  const { count, aim, method } = store.values;
  const control = settingControl.bind(null, store);
  return stack(
    control("count", { label: "How many depots", labels: COUNTS }),
    columns(
      count === "k" &&
        control("k", { as: numberField, label: "Depots in all", help: "Pinned depots count too." }),
      count === "cover" && control("cover", { label: "Share of demand, %" }),
      control("within", { label: "Within a distance of", placeholder: `any ${units}` }),
    ),
    count === "k" &&
      columns(
        control("aim", { as: select, label: "Demand in that distance", labels: AIMS }),
        aim === "share" && control("cover", { label: "Share of demand, %" }),
      ),
    columns(
      control("capacity", { label: "Capacity of a depot", placeholder: "unlimited" }),
      control("fixed_cost", { label: "Fixed cost of a depot" }),
    ),
    control("sites", { label: "New depots may stand", labels: SITES }),
    !areSitesFree(store.values, customers) &&
      checkbox({
        label: "Prove the best choice of sites",
        help: store.option("method").help,
        value: method === "exact",
        onChange: (isOn) => store.set({ method: isOn ? "exact" : "search" }),
      }),
  );
}

/** @param {Store} store */
export function rareRules(store) {
  const control = settingControl.bind(null, store);
  return folded(
    "Distances and costs",
    [
      control("objective", {
        label: "Minimise",
        labels: { distance: "Distance", squared: "Its square (k-means)" },
      }),
      control("units", { labels: { km: "km", miles: "Miles" } }),
      control("detour", { label: "Detour factor" }),
      columns(control("rate", { label: "Cost of demand × distance" }), control("seed")),
    ],
    store.differs(["objective", "units", "detour", "rate", "seed"]),
  );
}
