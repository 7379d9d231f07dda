// From the inputs to a study, its plan, the cost with other numbers of depots, and its scenarios.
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

const ASKED = ["matrix_column", "country"];
/** The customers' own columns. A new table resets the choices for itself. */
const pickedOf = (/** @type {Values} */ { columns }) =>
  Object.entries(columns).filter(([name]) => !TABLES.includes(name.split("_")[0]));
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
      const [table, tables] = [source.current, pick(values, TABLES)];
      if (isJson(values.file)) return { file: values.file, tables, columns: values.columns };
      return table && { file: values.file, table, tables, columns: columnsOf(values) };
    },
    async work({ file, table, tables = {}, columns }, how) {
      for (const each of [file, ...Object.values(tables)]) if (each) checkHandheldLimit(each);
      const session = await (table
        ? table.next("depots.load", { ...tables, ...columns, towns }, how)
        : root.next("depots.reopen", { file, ...tables, ...columns, towns }, how));
      return { session, customers: table ? session.value : session.value.customers };
    },
    onRefusal(error, inputs) {
      const { file, table } = inputs;
      const last = study.result?.inputs;
      // A table that only needs a choice stays, so that the choice can be made.
      if (Object(error).options?.some((/** @type {string} */ name) => ASKED.includes(name))) return;
      if (!table && !same(file, last?.file)) store.retract(["file"], error);
      else if (same([table, pickedOf(inputs)], [last?.table, last && pickedOf(last)]))
        store.retract(same(inputs.tables, last?.tables) ? ["columns"] : TABLES, error);
    },
  });

  watch(
    () => isJson(store.values.file) && !store.values.isAdopted && study.current,
    (opened) => {
      if (!opened) return;
      const { rules, plan, scenarios } = opened.session.value;
      store.amend({
        ...adopted(rules, plan.sites, savedPins(plan.sites, opened.customers.existing)),
        ...{ scenarios, arrangement: "saved", isAdopted: true, offer: null },
      });
      store.markSaved();
    },
  );

  // More depots stand today than were asked for, so the plan starts from those.
  watch(
    () => study.current,
    (current) => {
      const { count, k, pins } = store.values;
      const pinned = current ? pinsOf(pins, current.customers.existing).length : 0;
      if (count === "k" && pinned > k) store.amend({ k: pinned });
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
      if (arrangement?.record) return { study: current, arrangement };
      if (arrangement) return { study: current, rules, arrangement };
      return { study: current, rules: { ...rules, ...pinOptions(values, current.customers) } };
    },
    async work({ study: { session }, rules, arrangement }, how) {
      const planned = (/** @type {Session} */ next) => ({ session: next, plan: next.value });
      if (arrangement?.record)
        return planned(await session.next("depots.recall", { record: arrangement.record }, how));
      if (!rules) return { session, plan: session.value.plan };
      if (arrangement) {
        return planned(
          await session.next("depots.place", { ...rules, depots: arrangement.sites }, how),
        );
      }
      const quick = { ...rules, rounds: true, bound: false, method: "search" };
      const first = planned(await session.next("depots.plan", quick, how));
      // A proof takes longer than the plan, so it follows when the plan is already on the map.
      if (!first.plan.has_listed_sites) return first;
      how.onDraft(first);
      return planned(await session.next("depots.plan", { ...rules, rounds: true }, how));
    },
    patience: (next, running) => (next.arrangement && running.arrangement ? DRAG_PATIENCE_MS : 0),
  });

  /** @type {Derivation<Planned, import("./shapes.js").CurvePoint[]>} */
  const curve = new Derivation({
    inputs: () => !plan.result?.inputs.arrangement?.sites && plan.current,
    work({ session }, how) {
      /** @type {import("./shapes.js").CurvePoint[]} */
      const points = [];
      const onStep = (/** @type {any} */ point) => points.push(point) && how.onDraft([...points]);
      return session.call("depots.curve", {}, { ...how, onStep });
    },
  });

  /** @type {Derivation<Values, import("./shapes.js").Comparison>} */
  const comparison = new Derivation({
    inputs() {
      const { scenarios, against } = store.values;
      return scenarios.length > 0 && plan.current && { planned: plan.current, scenarios, against };
    },
    work: ({ planned, ...options }, how) => planned.session.call("depots.compare", options, how),
  });

  return { study, plan, curve, comparison };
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
