// Keeps the plan in step with the rules, the pins and the depots that are dragged.
import { formatPercent } from "../../charts/numbers.js";
import { createJob } from "../../controls/job.js";

/**
 * @typedef {import("./shapes.js").Plan} Plan
 * @typedef {import("./shapes.js").Site} Site
 * @typedef {import("./shapes.js").CurvePoint} CurvePoint
 */

/**
 * @param {object} options
 * @param {import("../../engine/session.js").Session} options.session
 * @param {ReturnType<typeof createJob>} options.job
 * @param {() => Record<string, any>} options.rules
 * @param {(plan: Plan | undefined, how?: {animate?: boolean, remark?: string}) => void} options.onPlan
 * @param {(points: CurvePoint[]) => void} options.onCurve
 * @param {(sites: Site[]) => void} options.onDrag shows depots whose cost is not yet known
 * @param {(isStale: boolean) => void} options.onStale whether the plan on show is for earlier rules
 */
export function createPlanning({ session, job, rules, onPlan, onCurve, onDrag, onStale }) {
  const curveJob = createJob();
  /** @type {Plan | undefined} */
  let plan;
  /** @type {Site[] | null} null for those that the table of today's depots pins */
  let pinned = null;
  /** @type {Site[] | undefined} where a drag has put the depots, until that is measured */
  let dragged;
  /** @type {Promise<unknown> | undefined} set while there is a study, once its map is drawn */
  let ready;
  let [isMeasuring, plannedCost, hasOwnCapacities] = [false, 0, false];
  let curve = { key: "", points: /** @type {Map<number, CurvePoint>} */ (new Map()) };

  /** A reopened plan may have a capacity for each depot, which holds until one is set for all. */
  function capacities() {
    if (!hasOwnCapacities || !plan || rules().capacity !== null) return null;
    const isPinned = (/** @type {Site} */ site) => pinned?.some(({ name }) => name === site.name);
    return plan.sites.filter((site) => !isPinned(site)).map((site) => `${site.capacity}`);
  }

  async function replan(animate = false) {
    if (!ready) return;
    onStale(true);
    curveJob.cancel();
    dragged = undefined;
    /** @type {Record<string, any>} */
    const options = { ...rules(), capacities: capacities(), pinned, rounds: true };
    const found = await job.run(async (how) => {
      const quick = { ...options, bound: false, method: "search" };
      const first = await session.call("depots.plan", quick, how);
      await ready;
      how.signal.throwIfAborted();
      show(first, animate);
      // A proof takes longer than the plan, so it follows when the plan is already on the map.
      if (!first.has_listed_sites || (options.cover && options.method !== "exact")) return first;
      const proved = await session.call("depots.plan", options, how);
      how.signal.throwIfAborted();
      show(proved);
      return proved;
    });
    if (found) traceCurve();
  }

  /** @param {Plan} found */
  function show(found, animate = false) {
    [plan, plannedCost] = [found, found.summary.cost];
    onStale(false);
    onPlan(plan, { animate });
  }

  function traceCurve() {
    const key = JSON.stringify([{ ...rules(), k: null }, pinned]);
    if (key !== curve.key) curve = { key, points: new Map() };
    const { points } = curve;
    onCurve([...points.values()]);
    const onStep = (/** @type {CurvePoint} */ point) => {
      points.set(point.k, point);
      if (curve.points === points) onCurve([...points.values()]);
    };
    const known = [...points.keys()];
    curveJob.run((how) => session.call("depots.curve", { known }, { ...how, onStep }));
  }

  /** One measurement at a time, always of the newest places, so that a drag never queues up. */
  async function measure() {
    isMeasuring = true;
    while (dragged) {
      const depots = dragged;
      /** @type {Plan | undefined} */
      const placed = await job.run((how) =>
        session.call("depots.place", { ...rules(), depots }, how),
      );
      if (dragged === depots) dragged = undefined;
      if (!placed) {
        if (job.element.dataset.state === "failed") onPlan(plan);
        continue;
      }
      plan = placed;
      onStale(false);
      pinned = plan.sites.filter((site) => site.pinned);
      onPlan(plan, { remark: compared(plan.summary.cost, plannedCost) });
      if (dragged) onDrag(dragged);
    }
    isMeasuring = false;
  }

  return {
    curveProgress: curveJob.element,
    plan: () => plan,
    replan,

    /** @param {Promise<unknown>} drawn settles when the new study's map can show a plan */
    start(drawn) {
      [ready, pinned, curve.key, hasOwnCapacities] = [drawn, null, "", false];
      replan(true);
    },

    /**
     * @param {Plan} saved
     * @param {{capacities: number[]}} itsRules
     */
    resume(saved, itsRules) {
      [ready, curve.key, hasOwnCapacities] = [
        Promise.resolve(),
        "",
        itsRules.capacities.length > 0,
      ];
      pinned = saved.sites.filter((site) => site.pinned);
      show(saved);
      traceCurve();
    },

    /** Leaves the plan as it is, but ends the work on it. */
    pause() {
      job.cancel();
      curveJob.cancel();
      dragged = undefined;
    },

    /** The study is gone, and its plan with it. */
    forget() {
      curveJob.cancel();
      ready = plan = dragged = undefined;
    },

    /**
     * A depot that is moved by hand is pinned there, and takes the name of its new town.
     * @param {number} depot
     * @param {import("./shapes.js").Position} position
     */
    move(depot, position) {
      if (!plan) return;
      curveJob.cancel();
      onCurve([]);
      const sites = dragged ?? plan.sites;
      dragged = sites.with(depot, { ...sites[depot], position, name: "", pinned: true });
      onDrag(dragged);
      if (!isMeasuring) measure();
    },

    /**
     * @param {number} depot
     * @param {Partial<Site>} changes
     */
    edit(depot, changes) {
      if (!plan) return;
      const sites = plan.sites.with(depot, { ...plan.sites[depot], ...changes });
      pinned = sites.filter((site) => site.pinned);
      replan();
    },

    resetPins() {
      pinned = null;
      replan();
    },
  };
}

/**
 * @param {number} cost
 * @param {number} planned
 */
function compared(cost, planned) {
  const share = Math.abs(cost / planned - 1) || 0;
  const change = `${formatPercent(share)} ${cost < planned ? "less" : "more"} than`;
  const verdict = Number.isFinite(share) ? `, it costs ${change} the planned network` : "";
  return `Moved by hand${verdict}. “Plan depots” places the unpinned ones anew.`;
}
