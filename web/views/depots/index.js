// The depot planner: customers in, a plan on the map, and the plan's own changes by hand.
import "./depots.css";
import { formatNumber } from "../../charts/numbers.js";
import { el, fill } from "../../controls/element.js";
import { createJob, errorNotice } from "../../controls/job.js";
import { button, markStale, row, stack, viewHead } from "../../controls/parts.js";
import { createSaving, takeawaySection } from "../../controls/saving.js";
import { createTableSource } from "../../controls/source/index.js";
import { assetFile } from "../../engine/assets.js";
import { Session } from "../../engine/session.js";
import { createMap } from "./map.js";
import { createPlanning } from "./planning.js";
import { createResults } from "./results.js";
import { createRounds } from "./rounds.js";
import { createRules } from "./rules.js";
import { createTables, warningList } from "./tables.js";

/**
 * @typedef {import("./shapes.js").Customers} Customers
 * @typedef {import("./shapes.js").Plan} Plan
 */

const LEAD =
  "Find where depots should stand among your customers, and how far a plan is from the best.";
const SAMPLE = { label: "6,000 German places", file: () => assetFile("deliveries.csv") };

/**
 * @param {HTMLElement} root
 * @returns {import("../view.js").View}
 */
export function mount(root) {
  const [session, job, rules] = [new Session(), createJob({ floats: true }), createRules()];
  const [warnings, mapProblem] = [stack(), el("div")];
  /** @type {Customers | undefined} */
  let customers;
  let isAdopting = false;

  const map = createMap({ onMove: (depot, position) => planning.move(depot, position), describe });
  const rounds = createRounds(map);
  const results = createResults({
    onEdit: (depot, changes) => planning.edit(depot, changes),
    onCount: (k) => rules.settings.set({ count: "k", k }),
    onMarking: () => showPlan(planning.plan()),
  });
  const planning = createPlanning({
    session,
    job,
    rules: rules.values,
    onPlan: showPlan,
    onCurve: results.showCurve,
    onDrag: (sites) => rounds.preview(sites),
    onStale(isStale) {
      markStale([results.headline, exports], isStale);
      exports.inert = isStale;
    },
  });
  const saving = createSaving(session, "depots.export", () => customers?.name ?? "plan");
  const exports = takeawaySection(
    "Your rows come back with each one’s depot. The plan holds the whole study: drop it on this page to reopen it.",
    [
      saving.button("Rows as CSV", "csv", "depots.csv"),
      saving.button("Rows as XLSX", "xlsx", "depots.xlsx"),
      saving.button("Report", "report", "report.html"),
      saving.button("Plan", "plan", "plan.json"),
      saving.button("GeoJSON", "geojson", "depots.geojson"),
    ],
    saving.element,
  );
  const tables = createTables(loadStudy);
  const source = createTableSource({
    session,
    samples: [SAMPLE],
    noun: "customers or a plan",
    onStart: planning.pause,
    async onLoad(table, { isNewFile, sample }) {
      const existing = sample && (await job.run(() => assetFile("leased-depots.csv")));
      const names = table.columns.map(({ name }) => name);
      if (isNewFile || tables.element.hidden) tables.start(names, existing);
      loadStudy();
    },
  });

  /**
   * @param {Plan} [plan]
   * @param {{animate?: boolean, remark?: string}} [how]
   */
  function showPlan(plan, { animate, remark } = {}) {
    results.show(plan, remark);
    exports.hidden = !plan;
    const said = plan?.warnings ?? customers?.warnings ?? [];
    fill(warnings, warningList(said, customers?.skipped ?? []));
    warnings.hidden = !said.length;
    if (plan) rounds.show(plan, { animate, onlyChanged: results.onlyChanged() });
    else rounds.clear();
  }

  /**
   * @param {Customers} [loaded]
   * @param {boolean} [isFromPlan] a plan file has no columns to choose from
   */
  async function showCustomers(loaded, isFromPlan = false) {
    customers = loaded;
    planning.forget();
    showPlan();
    fill(mapProblem);
    // Without customers, only the choices that can make some are left.
    for (const part of [map.element, rules.element, rules.rare, actions]) part.hidden = !loaded;
    tables.element.hidden = isFromPlan;
    tables.show(loaded);
    if (!loaded) return;
    rules.suit(loaded);
    await map.load(loaded, (error) => fill(mapProblem, errorNotice(error)));
  }

  /** @param {() => void} [undo] so that an optional table which is refused costs no study */
  async function loadStudy(undo) {
    planning.pause();
    /** @type {Customers | undefined} */
    const loaded = await job.run(async (how) =>
      session.call("depots.load", { ...tables.values(), towns: await towns() }, how),
    );
    if (!loaded && job.element.dataset.state !== "failed") return;
    if (!loaded && customers && undo) return undo();
    const drawn = showCustomers(loaded);
    if (loaded) planning.start(drawn);
  }

  /** @param {File} file */
  async function reopen(file) {
    const opened = await source.openOther(file, async (how) =>
      session.call("depots.reopen", { file, towns: await towns() }, how),
    );
    if (!opened) return;
    await showCustomers(opened.customers, true);
    isAdopting = true;
    rules.adopt(opened.rules);
    isAdopting = false;
    planning.resume(opened.plan, opened.rules);
  }

  /** @param {number} customer */
  function describe(customer) {
    const plan = planning.plan();
    const distance = plan && formatNumber(Number(plan.distances[customer].toPrecision(3)));
    return [
      customers?.names?.[customer],
      `Demand ${formatNumber(customers?.demand[customer] ?? 0)}`,
      plan && `${distance} ${plan.summary.units} from ${plan.sites[plan.labels[customer]].name}`,
    ]
      .filter(Boolean)
      .join("\n");
  }

  rules.settings.subscribe(() => isAdopting || planning.replan());
  const actions = row(
    button("Plan depots", () => planning.replan(true), "primary"),
    button("Reset pins", () => planning.resetPins(), "quiet"),
  );
  root.append(
    viewHead("Plan depots", LEAD),
    source.element,
    el(
      "div",
      { class: "workbench depots-bench" },
      el("div", { class: "stage-place" }, map.element, rounds.element, mapProblem),
      stack(results.headline, warnings, rules.element, actions, tables.element, rules.rare),
    ),
    results.details,
    exports,
    job.element,
  );
  results.details.append(planning.curveProgress);
  showPlan();
  source.openSample(SAMPLE);
  return {
    openFile: (file) => (/\.json$/i.test(file.name) ? reopen(file) : source.openFile(file)),
    openText: source.openText,
  };
}

const towns = () => assetFile("towns.tsv");
