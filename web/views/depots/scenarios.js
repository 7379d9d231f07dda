// Plans kept under names, side by side with each other and with today.
import { signal } from "@preact/signals-core";
import { counted } from "../../charts/numbers.js";
import { checkbox, select, textField } from "../../controls/fields.js";
import { html } from "../../controls/html.js";
import { marked } from "../../controls/job.js";
import { button, folded, QUIET, remark, row, stack } from "../../controls/parts.js";
import { dataTable } from "../../controls/table.js";
import { adopted } from "./inputs.js";
import { miniature } from "./map/miniature.js";
import { savedPins } from "./pins.js";

/**
 * @typedef {import("./shapes.js").Plan} Plan
 * @typedef {Plan["record"] & {name: string, labels: Int32Array}} Scenario
 */

const MOST_SCENARIOS = 24; // as the plan file has it
const TAKEN = ["Today", "This plan"];
const LEAD =
  "Keep this plan, change the rules, and compare. Scenarios are saved in the plan file, and stand in the report.";

/**
 * @param {import("../../state/store.js").Store} store
 * @param {import("../../state/derivation.js").Derivation<any, import("./shapes.js").Comparison>} comparison
 */
export function createScenarios(store, comparison) {
  const [typedName, fades] = [signal(""), signal(false)];
  const kept = () => /** @type {Scenario[]} */ (store.values.scenarios);

  /** @param {string} wanted */
  function freeName(wanted) {
    const taken = [...TAKEN, ...kept().map(({ name }) => name)].map((name) => name.toLowerCase());
    let name = wanted;
    for (let n = 2; taken.includes(name.toLowerCase()); n++) name = `${wanted} (${n})`;
    return name;
  }

  const usualName = (/** @type {Plan} */ { sites }) => freeName(counted(sites.length, "depot"));

  /** @param {Plan} plan */
  function keep(plan) {
    const name = typedName.value.trim() ? freeName(typedName.value.trim()) : usualName(plan);
    store.set({ scenarios: [...kept(), { name, ...plan.record, labels: plan.labels }] });
    typedName.value = "";
  }

  /** @type {(name: string, today: import("./shapes.js").Site[]) => unknown} */
  function actions(name, today) {
    const record = kept().find((each) => each.name === name);
    if (!record) return;
    const inputs = () => adopted(record.rules, record.depots, savedPins(record.depots, today));
    return row(
      button("Open", () => store.set({ ...inputs(), arrangement: { record } }), {
        ...QUIET,
        label: `Open ${name}`,
      }),
      button("Remove", () => store.set({ scenarios: kept().filter((each) => each !== record) }), {
        ...QUIET,
        label: `Remove ${name}`,
      }),
    );
  }

  /** @type {(world: import("./map/map.js").World, basemap: import("./map/miniature.js").Basemap) => unknown} */
  function compared(world, basemap) {
    const [found, today] = [comparison.result?.value, world.customers.existing];
    const isOfThisWorld = found?.plans[0].labels.length === world.order.length;
    if (!found || !isOfThisWorld || comparison.error) {
      return kept().map(({ name }) => row(html`<b>${name}</b>`, actions(name, today)));
    }
    const [[columns, ...rows], { plans, against }] = [found.table, found];
    const maps = plans.map((plan, number) => {
      const [headings, ...moves] = plan.moves;
      const label = `Who changes depot in ${plan.name}`;
      return stack(
        row(html`<h3>${plan.name}</h3>`, actions(plan.name, today)),
        miniature(world, basemap, plan, fades.value && number !== against),
        moves.length > 0 &&
          folded(label, dataTable({ label, columns: headings, rows: moves, numeric: [2, 3] })),
      );
    });
    return marked(
      comparison,
      dataTable({
        label: "Scenarios",
        columns,
        rows,
        numeric: columns.map((_, i) => i).slice(1, -1),
      }),
      row(
        select({
          label: "Compare with",
          choices: plans.map(({ name }) => name),
          value: plans[against].name,
          onChange: (name) => store.set({ against: name }),
        }),
        checkbox({
          label: "Fade those who keep their depot",
          value: fades.value,
          onChange(isOn) {
            fades.value = isOn;
          },
        }),
      ),
      html`<div class="depots-miniatures">${maps}</div>`,
    );
  }

  /**
   * @param {Plan | false | undefined} plan the one on show, if it is up to date
   * @param {import("./map/map.js").World | undefined} world
   * @param {import("./map/miniature.js").Basemap} basemap
   */
  return (plan, world, basemap) =>
    world &&
    html`<section class="section depots-scenarios">
      <h2>Scenarios</h2>${remark(LEAD)}
      ${row(
        textField({
          label: "Name of the scenario",
          placeholder: plan ? usualName(plan) : "",
          value: typedName.value,
          onChange(name) {
            typedName.value = name;
          },
        }),
        button("Keep as a scenario", () => plan && keep(plan), {
          disabled: !plan || kept().length >= MOST_SCENARIOS,
        }),
      )}
      ${kept().length > 0 && compared(world, basemap)}
    </section>`;
}
