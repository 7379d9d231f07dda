// What is said about a plan: its figures, its depots and its curves.
import { clusterColor } from "../../charts/colors.js";
import { formatNumber, formatPercent } from "../../charts/numbers.js";
import { curve } from "../../charts/templated-curve.js";
import { numberBox, tickBox } from "../../controls/fields.js";
import { html, styled } from "../../controls/html.js";
import { marked } from "../../controls/job.js";
import { button, columns, figures, folded, swatch, warningList } from "../../controls/parts.js";
import { dataTable } from "../../controls/table.js";

/**
 * @typedef {import("./shapes.js").Plan} Plan
 * @typedef {import("./pins.js").Row} Row
 * @typedef {(row: Row, changes: Partial<import("./shapes.js").Site>) => void} Edit
 */

const MOST_ROWS_IN_A_WARNING = 10;

/** @type {(plan: Plan, byHand?: {plannedCost: number}) => unknown} */
export function headline(plan, byHand) {
  const sentences = [
    ...plan.findings,
    byHand ? compared(plan.summary.cost, byHand.plannedCost) : "",
  ];
  return html`<div class="stack depots-headline" role="status">
    ${figures(plan.figures)}<p>${sentences.join(" ")}</p>
  </div>`;
}

/** @type {(cost: number, planned: number) => string} */
function compared(cost, planned) {
  const share = Math.abs(cost / planned - 1) || 0;
  const change = share
    ? `${formatPercent(share)} ${cost < planned ? "less" : "more"} than`
    : "the same as";
  const verdict = Number.isFinite(share) ? `, it costs ${change} the planned network` : "";
  return `Moved by hand${verdict}. “Plan depots” places the unpinned ones anew.`;
}

/** @type {(warnings: string[], skipped: import("./shapes.js").Customers["skipped"]) => unknown} */
export function findings(warnings, skipped) {
  const lists = skipped
    .filter(({ count }) => count > MOST_ROWS_IN_A_WARNING)
    .map(
      ({ reason, lines }) =>
        html`<p class="depots-lines small" tabindex="0"><b>Because ${reason}: </b>${lines.join(", ")}</p>`,
    );
  return [warningList(warnings), lists.length > 0 && folded("The rows that were left out", lists)];
}

/**
 * The section under the map.
 * @param {import("../../state/store.js").Store} store
 * @param {{plan?: Plan, rows: Row[], closed: Row[], customers?: import("./shapes.js").Customers}} shown
 * @param {boolean} isCurrent
 * @param {import("./shapes.js").CurvePoint[]} others the costs with other numbers of depots
 * @param {Edit} onEdit
 * @param {(k: number) => void} onCount
 */
export const details = (
  store,
  { plan, rows, closed, customers },
  isCurrent,
  others,
  onEdit,
  onCount,
) =>
  html`<section class="section depots-details" ?hidden=${!rows.length && !closed.length}>
    <h2>Each depot and its load</h2>
    ${depotTable(rows, plan, isCurrent, store.values.capacity, onEdit, customers?.sketched === "nothing")}
    ${closedTable(closed, onEdit)}
    ${plan && marked({ matches: isCurrent }, curves(plan, others, onCount))}
  </section>`;

/** @type {(closed: Row[], onEdit: Edit) => unknown} */
const closedTable = (closed, onEdit) =>
  closed.length > 0 &&
  html`<div class="row depots-closed"><span>Closed in this plan:</span>${closed.map((row) =>
    button(`Keep ${row.site.name || row.site.position.join(", ")}`, () =>
      onEdit(row, { pinned: true }),
    ),
  )}</div>`;

/** @type {(plan: Plan, others: import("./shapes.js").CurvePoint[], onSelect: (k: number) => void) => unknown} */
function curves({ sites, summary, reach, record }, others, onSelect) {
  const own = { k: sites.length, cost: summary.cost, covered: summary.covered };
  const points = [...others.filter(({ k }) => k !== own.k), own].sort((a, b) => a.k - b.k);
  const costs = { name: "Cost", x: points.map(({ k }) => k), y: points.map(({ cost }) => cost) };
  const shares = {
    name: "Demand, %",
    x: reach.distances,
    y: Array.from(reach.shares, (share) => 100 * share),
  };
  const covers = {
    ...costs,
    name: "Demand, %",
    y: points.map(({ covered }) => 100 * (covered ?? NaN)),
  };
  const byCount = { xLabel: "Number of depots", height: 210, onSelect };
  return columns(
    curve({ title: "Cost by number of depots", ...byCount }, { series: [costs], marked: own.k }),
    own.covered !== undefined &&
      curve(
        { title: "Cover", ...byCount, format: (share) => `${Math.floor(10 * share + 1e-6) / 10}%` },
        {
          series: [covers],
          marked: own.k,
          title: `% of demand within ${formatNumber(record.rules.within)} ${summary.units}`,
        },
      ),
    curve(
      { title: "Demand", xLabel: "Distance", height: 210 },
      { series: [shares], title: `% of demand by distance in ${summary.units}` },
    ),
  );
}

/**
 * Pins and capacities are the user's, and are never out of date. The other cells are the plan's.
 * @type {(rows: Row[], plan: Plan | undefined, isCurrent: boolean, usual: number | null, onEdit: Edit, hasPlaces: boolean) => unknown}
 */
function depotTable(rows, plan, isCurrent, usual, onEdit, hasPlaces) {
  const depots = plan?.summary.depots ?? [];
  const longest = Math.max(...depots.map(({ load, capacity }) => Math.max(load, capacity ?? 0)));
  const width = (/** @type {number} */ amount) => `${(100 * amount) / longest}%`;
  const figure = (/** @type {unknown} */ value) =>
    html`<div class=${!isCurrent && "is-stale"}>${typeof value === "number" ? formatNumber(value) : value}</div>`;
  const cells = rows.map((row) => {
    const { number, site, planned = -1 } = row;
    const [depot, placed] = [depots[planned], (isCurrent && plan?.sites[planned]) || site];
    const name = placed.name || depot?.name || `Depot ${number}`;
    const own = site.capacity ?? (isCurrent ? placed.capacity : null);
    const bar =
      depot &&
      html`<div class="depots-load">
        <span class="is-capacity" ?hidden=${!depot.capacity} ${styled({ width: width(depot.capacity ?? 0) })}></span>
        <span ${styled({ width: width(depot.load), background: clusterColor(number) })}></span>
      </div>`;
    return [
      [swatch(clusterColor(number)), `${number}`],
      name,
      tickBox({
        label: `Pin ${name}`,
        value: site.pinned,
        onChange: (pinned) => onEdit(row, { pinned }),
      }),
      numberBox({
        label: `Capacity of ${name}`,
        help: "A capacity of its own pins the depot.",
        low: 0,
        value: typeof own === "number" ? own : null,
        placeholder: own === "unlimited" || usual === null ? "unlimited" : `${usual}`,
        onChange: (capacity) => onEdit(row, { capacity }),
      }),
      figure(depot?.load),
      figure(bar),
      figure(depot?.n_customers),
      figure(depot && Number(depot.mean_distance.toPrecision(4))),
      ...(hasPlaces ? [placed.position.map((value) => formatNumber(value)).join(", ")] : []),
    ];
  });
  const headings = ["No.", "Depot", "Pinned", "Capacity", "Load", "Against capacity", "Customers"];
  const columns = [
    ...headings,
    `Mean ${plan?.summary.units ?? "distance"}`,
    ...(hasPlaces ? ["Position"] : []),
  ];
  return dataTable({ label: "Depots", columns, rows: cells, numeric: [4, 6, 7] });
}
