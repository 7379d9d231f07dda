// What is said about a plan: its figures, its depots and its two curves.
import { clusterColor } from "../../charts/colors.js";
import { createCurve } from "../../charts/curve.js";
import { formatNumber } from "../../charts/numbers.js";
import { el, fill, refill } from "../../controls/element.js";
import { checkbox } from "../../controls/fields.js";
import { columns, figures, section, stack, swatch } from "../../controls/parts.js";
import { dataTable } from "../../controls/table.js";

/**
 * @typedef {import("./shapes.js").Plan} Plan
 * @typedef {import("./shapes.js").Site} Site
 */

/**
 * @param {object} options
 * @param {(depot: number, changes: Partial<Site>) => void} options.onEdit
 * @param {(k: number) => void} options.onCount
 * @param {() => void} options.onMarking
 */
export function createResults({ onEdit, onCount, onMarking }) {
  const [numbers, table] = [el("div", { class: "stack", role: "status" }), el("div")];
  const changed = checkbox({
    label: "Show who changes depot",
    value: false,
    onChange: onMarking,
  });
  const costs = createCurve({
    title: "Cost",
    xLabel: "Number of depots",
    height: 210,
    onSelect: onCount,
  });
  const reach = createCurve({
    title: "Demand",
    xLabel: "Distance",
    height: 210,
  });
  const headline = stack(numbers, changed.element);
  headline.classList.add("depots-headline");
  const details = section("Each depot and its load", table, columns(costs.element, reach.element));
  details.classList.add("depots-details");
  /** @type {Plan | undefined} */
  let shown;
  /** @type {import("./shapes.js").CurvePoint[]} */
  let curve = [];

  function drawCosts() {
    if (!shown) return;
    const own = { k: shown.sites.length, cost: shown.summary.cost };
    const points = [...curve.filter(({ k }) => k !== own.k), own].sort((a, b) => a.k - b.k);
    const series = { name: "Cost", x: points.map(({ k }) => k), y: points.map(({ cost }) => cost) };
    costs.update({ series: [series], marked: own.k, title: "Cost by number of depots" });
  }

  return {
    headline,
    details,
    onlyChanged: () => changed.input.checked,

    /**
     * @param {Plan} [plan]
     * @param {string} [remark] on how it came about
     */
    show(plan, remark) {
      shown = plan;
      headline.hidden = details.hidden = !plan;
      if (!plan) return;
      const sentences = [...plan.findings, remark].filter(Boolean).join(" ");
      fill(numbers, figures(plan.figures), el("p", null, sentences));
      changed.element.hidden = !plan.changed;
      refill(table, depotTable(plan, onEdit));
      const percents = plan.reach.shares.map((share) => 100 * share);
      reach.update({
        series: [{ name: "Demand, %", x: plan.reach.distances, y: percents }],
        title: `% of demand by distance in ${plan.summary.units}`,
      });
      drawCosts();
    },

    /** @param {import("./shapes.js").CurvePoint[]} points */
    showCurve(points) {
      curve = points;
      drawCosts();
    },
  };
}

/**
 * @param {Plan} plan
 * @param {(depot: number, changes: Partial<Site>) => void} onEdit
 */
function depotTable({ summary: { depots, units }, sites }, onEdit) {
  const longest = Math.max(...depots.map(({ load, capacity }) => Math.max(load, capacity ?? 0)));
  const width = (/** @type {number} */ amount) => `${(100 * amount) / longest}%`;
  const rows = depots.map((depot, j) => {
    const { name, load, capacity } = depot;
    const pin = el("input", {
      type: "checkbox",
      name: `pin ${name}`,
      checked: depot.pinned,
      "aria-label": `Pin ${name}`,
      onchange: () => onEdit(j, { pinned: pin.checked }),
    });
    const limit = el("input", {
      type: "number",
      name: `capacity of ${name}`,
      min: 0,
      step: "any",
      value: capacity,
      placeholder: "unlimited",
      title: "A capacity of its own pins the depot.",
      "aria-label": `Capacity of ${name}`,
      onchange: () =>
        limit.reportValidity() &&
        onEdit(j, { pinned: true, capacity: limit.value ? limit.valueAsNumber : null }),
    });
    const bar = el(
      "div",
      { class: "depots-load" },
      capacity ? el("span", { class: "is-capacity", style: { width: width(capacity) } }) : null,
      el("span", { style: { width: width(load), background: clusterColor(j) } }),
    );
    return [
      [swatch(clusterColor(j)), `${j}`],
      name,
      pin,
      sites[j].position.map((value) => formatNumber(value)).join(", "),
      load,
      bar,
      limit,
      depot.n_customers,
      Number(depot.mean_distance.toPrecision(4)),
    ];
  });
  const headings = ["No.", "Depot", "Pinned", "Position", "Load", "Against capacity", "Capacity"];
  return dataTable({ label: "Depots", columns: [...headings, "Customers", `Mean ${units}`], rows });
}
