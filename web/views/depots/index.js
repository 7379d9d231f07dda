// The depot planner: customers in, a plan on the map, and the plan's own changes by hand.
import "./depots.css";
import { computed, signal } from "@preact/signals-core";
import { formatNumber } from "../../charts/numbers.js";
import { checkbox } from "../../controls/fields.js";
import { html, show } from "../../controls/html.js";
import { jobView, marked, runAgain } from "../../controls/job.js";
import { button, row, stack, viewHead } from "../../controls/parts.js";
import { canSave, namedAfter, saveFrom, takeawaySection } from "../../controls/saving.js";
import { createTableSource, isJson } from "../../controls/source/index.js";
import { keepOffline } from "../../engine/assets.js";
import { Session } from "../../engine/session.js";
import { Derivation, watch } from "../../state/derivation.js";
import { Downloads } from "../../state/downloads.js";
import { pick, same } from "../../state/same.js";
import { SAMPLE } from "./inputs.js";
import { loadBasemap } from "./map/basemap.js";
import { createMap, worldOf } from "./map/map.js";
import { closedRows, edited, pinsOf, rowsOf } from "./pins.js";
import { placesSection } from "./places.js";
import { createPlanning } from "./planning.js";
import { details, findings, headline } from "./results.js";
import { createRounds } from "./rounds.js";
import { rareRules, ruleControls } from "./rules.js";
import { createScenarios } from "./scenarios.js";
import { offers, tableChoices } from "./tables.js";

export { createStore } from "./inputs.js";

const LEAD =
  "Find where depots should stand among your customers, and how far a plan is from the best.";
const TAKEAWAY =
  "Your rows come back with each one’s depot. The plan holds the whole study: drop it on this page to reopen it.";
const GEONAMES_FILE = /^[A-Z]{2}(_full\.csv|_full)?\.(txt|zip)$/;
const FILES = [
  ["Rows as CSV", "csv", "depots.csv"],
  ["Rows as XLSX", "xlsx", "depots.xlsx"],
  ["Report", "report", "report.html"],
  ["Plan", "plan", "plan.json"],
  ["GeoJSON", "geojson", "depots.geojson"],
];

/** @type {import("../view.js").ViewModule["mount"]} */
export function mount(root, store) {
  if (!store.values.file) store.amend(SAMPLE);
  keepOffline("postcodes.zip");
  const [session, downloads, onlyChanged] = [new Session(), new Downloads(store), signal(false)];
  const samples = { "6,000 German places": SAMPLE };
  const source = createTableSource({ store, session, samples, noun: "customers or a plan" });
  const { study, plan, curve, comparison } = createPlanning(store, session, source.job);

  /** The study on show, and its plan. Either may be out of date, but neither is of another file. */
  const shown = computed(() => {
    const last = study.result;
    const isOnShow = source.isOnShow(last?.inputs.file) && study.phase !== "failed";
    const current = isOnShow ? last?.value : undefined;
    const planned =
      current && plan.result?.inputs.study === current ? plan.result.value : undefined;
    const today = current?.customers.existing ?? [];
    const pins = current ? pinsOf(store.values.pins, today) : [];
    const rows = rowsOf(pins, planned?.plan.sites ?? [], today);
    return {
      customers: current?.customers,
      plan: planned?.plan,
      rows,
      closed: closedRows(rows, today),
    };
  });

  /** The last study stays on show while a new file is read, but its depots are not that file's. */
  const isOfThisFile = () => same(study.result?.inputs.file, store.values.file);

  const world = new Derivation({ inputs: () => shown.value.customers, work: worldOf });
  const land = new Derivation({
    inputs: () => world.current?.customers.sphere && world.current,
    work: ({ flattening }) => loadBasemap(flattening),
  });
  const jobs = [source.job, study, plan, downloads, world, land, comparison, curve];
  const scenarios = createScenarios(store, comparison);
  const map = createMap({ onMove, describe });
  const rounds = createRounds(map);

  /** @type {unknown} the world whose first plan has been played */
  let introduced;
  /** @param {boolean} [replays] */
  function drawPlan(replays = false) {
    const { plan: found, rows } = shown.value;
    if (!world.current) return;
    if (!found || !plan.matches) {
      const named = rows.map(({ site }, j) => ({
        ...site,
        name: site.name || found?.sites[j]?.name || "",
      }));
      return rounds.preview(named, found);
    }
    rounds.show(found, {
      animate: replays || introduced !== world.current,
      onlyChanged: onlyChanged.value,
    });
    introduced = world.current;
  }
  watch(
    () => [world.current, land.current],
    () => world.current && map.setWorld(world.current, land.current),
  );
  watch(
    () => [world.current, shown.value.plan, plan.matches || shown.value.rows, onlyChanged.value],
    () => drawPlan(),
  );

  /** @type {(row: import("./pins.js").Row, changes: Partial<import("./shapes.js").Site>) => void} */
  function edit(row, changes) {
    if (isOfThisFile()) store.set({ pins: edited(store.values.pins, row, changes) });
  }

  /**
   * A depot that is moved by hand is pinned there, and takes the name of its new town. The others
   * stay as they are, if they were planned for the present rules.
   * @param {number} depot
   * @param {import("./shapes.js").Position} position
   */
  function onMove(depot, position) {
    const [{ customers, plan: found, rows }, { pins, arrangement: last }] = [
      shown.value,
      store.values,
    ];
    if (!isOfThisFile()) return;
    const row = rows[depot];
    // The terms of a listed site stay behind with it. One of today's depots takes its own along.
    const isListed = customers?.candidates.some((each) => same(each.position, row.site.position));
    const terms = (customers?.has_matrix || isListed) && {
      fixed_cost: null,
      ...(!row.hasOwnCapacity && { capacity: null }),
    };
    const site = { ...row.site, ...terms, position, name: "", pinned: true };
    const base = last?.sites
      ? last
      : plan.matches && found && { sites: found.sites, plannedCost: found.summary.cost };
    store.set({
      pins: edited(pins, { ...row, site }, { position }),
      arrangement: base ? { ...base, sites: base.sites.with(depot, site) } : null,
    });
  }

  /** @param {number} customer */
  function describe(customer) {
    const { customers, plan: found } = shown.value;
    const distance = found && plan.matches && Number(found.distances[customer].toPrecision(3));
    return [
      customers?.names?.[customer],
      `Demand ${formatNumber(customers?.demand[customer] ?? 0)}`,
      found &&
        distance !== false &&
        `${formatNumber(Number(distance))} ${found.summary.units} from ${found.sites[found.labels[customer]].name}`,
    ]
      .filter(Boolean)
      .join("\n");
  }

  /**
   * A point of the curve keeps the rules of the plan, its share to cover included.
   * @param {number} k
   */
  function chooseCount(k) {
    const { count, aim } = store.values;
    if (plan.matches && k === shown.value.plan?.sites.length) return;
    store.set({ count: "k", k, aim: count === "k" ? aim : count === "cover" ? "share" : "cost" });
  }

  function replan() {
    introduced = undefined;
    store.set({ arrangement: null });
    runAgain(jobs, store);
    if (plan.matches) drawPlan(true);
  }

  /** @type {(kind: string, ending: string) => void} */
  function save(kind, ending) {
    const [reserved, { values }] = [plan.reserve(), store];
    const name = namedAfter(shown.value.customers?.name ?? "plan", ending);
    downloads.add(async (how) => {
      const planned = await reserved(how);
      if (!planned) return;
      await saveFrom(
        name,
        planned.session,
        "depots.export",
        { kind, ...pick(values, ["scenarios", "against"]) },
        how,
      );
      if (kind === "plan") store.markSaved(values);
    });
  }

  const changedBox = () =>
    checkbox({
      label: "Show who changes depot",
      value: onlyChanged.value,
      onChange(isOn) {
        onlyChanged.value = isOn;
      },
    });

  show(root, () => {
    const { customers, plan: found } = shown.value;
    const table = !isJson(store.values.file) && source.job.result?.value.value;
    const others = curve.result && curve.result.inputs.plan === found ? curve.result.value : [];
    const actions = row(
      button("Plan depots", replan, { look: "primary" }),
      button("Reset pins", () => store.set({ pins: [] }), {
        look: "quiet",
        disabled: !store.differs(["pins"]),
      }),
    );
    const exports = FILES.map(([text, kind, ending]) =>
      button(text, () => save(kind, ending), { disabled: !canSave(plan) }),
    );
    return html`${viewHead("Plan depots", LEAD, "depots")}${source.view()}
      <div class="workbench depots-bench">
        <div class=${world.current ? "stage-place" : "stage-place is-vacant"}>
          <div ?hidden=${!world.current}>${map.element}</div>
          <div ?hidden=${!found} ?inert=${!plan.matches}>${rounds.element}</div>
        </div>
        ${stack(
          found &&
            marked(
              plan,
              headline(
                found,
                plan.result?.inputs.arrangement?.sites && plan.result.inputs.arrangement,
              ),
              found.changed && changedBox(),
            ),
          findings(found?.warnings ?? customers?.warnings ?? [], customers?.skipped ?? []),
          offers(store, customers),
          customers && [ruleControls(store, customers, found?.summary.units), actions],
          (table || customers || study.error) &&
            tableChoices(store, table || undefined, customers, study.error),
          customers && rareRules(store),
        )}
      </div>
      ${placesSection(store, customers)}
      ${details(store, shown.value, plan.matches, others, edit, chooseCount)}
      ${scenarios(plan.matches && found, world.current, land.current)}
      ${customers && takeawaySection(TAKEAWAY, exports)}
      ${jobView(jobs, { view: root, store, remedies: source.remedies() })}`;
  });
  /** @param {File} file */
  const openFile = (file) =>
    GEONAMES_FILE.test(file.name) ? store.set({ postcodes: file }) : source.openFile(file);

  return { jobs, openFile, openText: source.openText };
}
