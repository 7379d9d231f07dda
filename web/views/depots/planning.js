// From the inputs to a study, its plan, and the cost with other numbers of depots.
import { isJson } from "../../controls/source/index.js";
import { asset } from "../../engine/assets.js";
import { checkHandheldLimit } from "../../engine/device.js";
import { Derivation, watch } from "../../state/derivation.js";
import { pick, same } from "../../state/same.js";
import { adopted, columnsOf, rulesOf, TABLES } from "./inputs.js";
import { pinsOf, savedPins } from "./pins.js";

/**
 * @typedef {import("../../engine/session.js").Session} Session
 * @typedef {import("../../state/store.js").Values} Values
 * @typedef {{session: Session, customers: import("./shapes.js").Customers}} Study
 * @typedef {{session: Session, plan: import("./shapes.js").Plan}} Planned
 */

const towns = asset("towns.tsv");
/** During a drag, a measurement may finish, so that the figures follow the hand. */
const DRAG_PATIENCE_MS = 2000;

/**
 * @param {import("../../state/store.js").Store} store
 * @param {Session} root
 * @param {Derivation<any, Session>} source
 */
export function createPlanning(store, root, source) {
  /** @type {Derivation<Values, Study>} */
  const study = new Derivation({
    inputs() {
      const { values } = store;
      if (isJson(values.file)) return { file: values.file };
      const [table, tables] = [source.current, pick(values, TABLES)];
      return table && { file: values.file, table, tables, columns: columnsOf(values) };
    },
    async work({ file, table, tables = {}, columns }, how) {
      for (const each of [file, ...Object.values(tables)]) if (each) checkHandheldLimit(each);
      const session = await (table
        ? table.next("depots.load", { ...tables, ...columns, towns }, how)
        : root.next("depots.reopen", { file, towns }, how));
      return { session, customers: table ? session.value : session.value.customers };
    },
    onRefusal(error, { table, columns }) {
      const last = study.result?.inputs;
      if (!table) store.retract(["file"], error);
      else if (same([table, columns], [last?.table, last?.columns])) store.retract(TABLES, error);
    },
  });

  watch(
    () => isJson(store.values.file) && !store.values.isAdopted && study.current,
    (opened) => {
      if (!opened) return;
      const { rules, plan } = opened.session.value;
      store.amend(adopted(rules, plan.sites, savedPins(plan.sites, opened.customers.existing)));
      store.markSaved();
    },
  );

  /** @type {Derivation<Values, Planned>} */
  const plan = new Derivation({
    inputs() {
      const [{ values }, current] = [store, study.current];
      if (!current || (isJson(values.file) && !values.isAdopted)) return;
      const { arrangement } = values;
      if (arrangement === "saved") return { study: current };
      const rules = rulesOf(values, current.customers);
      if (arrangement) return { study: current, rules, arrangement };
      return { study: current, rules: { ...rules, ...pinOptions(values, current.customers) } };
    },
    async work({ study: { session }, rules, arrangement }, how) {
      const planned = (/** @type {Session} */ next) => ({ session: next, plan: next.value });
      if (!rules) return { session, plan: session.value.plan };
      if (arrangement) {
        return planned(
          await session.next("depots.place", { ...rules, depots: arrangement.sites }, how),
        );
      }
      const quick = { ...rules, rounds: true, bound: false, method: "search" };
      const first = planned(await session.next("depots.plan", quick, how));
      // A proof takes longer than the plan, so it follows when the plan is already on the map.
      if (!first.plan.has_listed_sites || (rules.cover && rules.method !== "exact")) return first;
      how.onDraft(first);
      return planned(await session.next("depots.plan", { ...rules, rounds: true }, how));
    },
    patience: (next, running) => (next.arrangement && running.arrangement ? DRAG_PATIENCE_MS : 0),
  });

  /** @type {Derivation<Planned, import("./shapes.js").CurvePoint[]>} */
  const curve = new Derivation({
    inputs: () => !plan.result?.inputs.arrangement && plan.current,
    work({ session }, how) {
      /** @type {import("./shapes.js").CurvePoint[]} */
      const points = [];
      const onStep = (/** @type {any} */ point) => points.push(point) && how.onDraft([...points]);
      return session.call("depots.curve", {}, { ...how, onStep });
    },
  });

  return { study, plan, curve };
}

/** @type {(values: Values, customers: import("./shapes.js").Customers) => Values} */
function pinOptions(values, { existing }) {
  const pins = pinsOf(values.pins, existing);
  const numbers = pins.map(({ number }) => number);
  // A plan file's capacity for each depot holds until one is set for all.
  /** @type {string[]} */
  const own = values.capacity === null ? values.capacities : [];
  return {
    pinned: pins.map(({ site }) => site),
    numbers,
    capacities: own.filter((_, number) => !numbers.includes(number)),
  };
}
