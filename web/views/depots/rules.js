// The controls for what a plan must keep to. Their values live in the address.
import { checkbox, numberField } from "../../controls/fields.js";
import { columns, folded, stack } from "../../controls/parts.js";
import { settingControl } from "../../controls/setting.js";
import { linkedSettings } from "../../state/address.js";
import { optionsOf } from "../../state/options.js";

/** @type {Record<string, unknown>} Where the command leaves a rule open, the page starts here. */
const STARTS = { k: 4, cover: 95 };
const USUAL_WITHIN = 150;
const COUNT = { name: "count", kind: "choice", default: "k", choices: ["k", "cover", "cost"] };

export function createRules() {
  const options = optionsOf("depots.plan")
    .filter(({ name }) => !["bound", "rounds", "capacities"].includes(name))
    .map((option) => ({ ...option, default: STARTS[option.name] ?? option.default }));
  const settings = linkedSettings("depots", [COUNT, ...options]);
  const control = (/** @type {string} */ name, changes = {}) =>
    settingControl(settings, name, changes);

  const k = control("k", {
    as: numberField,
    label: "Depots in all",
    help: "Pinned depots count too.",
  });
  const cover = control("cover", { label: "Share of demand, %" });
  const within = control("within", { label: "Within a distance of", placeholder: "any" });
  const exact = checkbox({
    label: "Prove the best choice of sites",
    help: settings.option("method").help,
    value: false,
    onChange: (isOn) => settings.set({ method: isOn ? "exact" : "search" }),
  });
  const element = stack(
    control("count", {
      label: "How many depots",
      labels: { k: "Set number", cover: "To cover", cost: "Cheapest" },
    }),
    columns(k, cover, within),
    columns(
      control("capacity", { label: "Capacity of a depot", placeholder: "unlimited" }),
      control("fixed_cost", { label: "Fixed cost of a depot" }),
    ),
    control("sites", {
      label: "New depots may stand",
      labels: {
        auto: "At candidates if there are any, or anywhere",
        free: "Anywhere",
        customers: "At customers",
        candidates: "At candidates",
      },
    }),
    exact.element,
  );
  const rare = folded(
    "Distances and costs",
    control("objective", {
      label: "Minimise",
      labels: { distance: "Distance", squared: "Its square (k-means)" },
    }),
    control("units", { labels: { km: "km", miles: "Miles" } }),
    control("detour", { label: "Detour factor" }),
    columns(control("rate", { label: "Cost of demand × distance" }), control("seed")),
  );

  let hasCandidates = false;
  const isFree = () =>
    settings.values.sites === "free" || (settings.values.sites === "auto" && !hasCandidates);
  function refresh() {
    const { count, method } = settings.values;
    [k.hidden, cover.hidden] = [count !== "k", count !== "cover"];
    exact.element.hidden = isFree();
    exact.set(method === "exact");
  }
  settings.subscribe((values, changed) => {
    refresh();
    if (changed.includes("count") && values.count === "cover" && values.within === null) {
      settings.set({ within: USUAL_WITHIN });
    }
  });
  refresh();

  return {
    element,
    rare,
    settings,

    /** The rules as the tasks take them. */
    values() {
      const { count, ...rules } = settings.values;
      return {
        ...rules,
        k: count === "k" ? rules.k : null,
        cover: count === "cover" ? rules.cover : null,
        method: isFree() ? "search" : rules.method,
      };
    },

    /** @param {Record<string, any>} saved the rules of a plan file */
    adopt(saved) {
      const count = saved.cover ? "cover" : saved.k ? "k" : "cost";
      settings.reset({
        count,
        ...Object.fromEntries(options.map(({ name }) => [name, saved[name]])),
      });
    },

    /** @param {import("./shapes.js").Customers} customers */
    suit(customers) {
      hasCandidates = customers.has_matrix || customers.candidates.length > 0;
      refresh();
    },
  };
}
