// Plays the rounds that led to a plan: once quickly, and again at the reader's pace.
import { formatNumber } from "../../charts/numbers.js";
import { createPlayer } from "../../charts/player.js";
import { prefersStillness } from "../../charts/stage/stage.js";

/** @typedef {import("./shapes.js").Plan} Plan */

const QUICK_MS = 150;
/** @type {Record<string, [string, string]>} */
const PHASES = {
  start: ["Start", "New depots open at customers drawn by what they cost."],
  move: ["Move", "Each depot steps towards the best place for its customers."],
  jump: ["Jump", "A depot is tried elsewhere, and the network settles lower."],
  swap: ["Swap", "A depot goes to a better site."],
  capacity: ["Balance", "Full depots hand customers to their neighbours, and all move."],
};

/** @param {ReturnType<typeof import("./map/map.js").createMap>} map */
export function createRounds(map) {
  /** @type {Plan} */
  let plan;
  /** @type {Uint8Array | null} */
  let marked = null;
  let timer = 0;

  /**
   * @param {number} index
   * @param {number} duration
   */
  function draw(index, duration) {
    clearTimeout(timer);
    const { rounds = [], sites, summary } = plan;
    const round = rounds[index];
    const coordinates = round?.centers ?? sites.flatMap((site) => site.position);
    const shown = { coordinates, labels: round?.labels ?? plan.labels, units: summary.units };
    if (!round) {
      map.show({ ...shown, sites, marked }, duration);
      return { name: "Plan", text: `${plan.title}.`, place: "" };
    }
    const trail = rounds.slice(0, index).map((earlier) => earlier.centers);
    map.show({ ...shown, trail }, duration);
    const [name, text] = PHASES[round.beat];
    const aside = `The cost is about ${formatNumber(Number(round.objective.toPrecision(4)))}.`;
    return { name, text, aside, place: `Round ${index}` };
  }

  const player = createPlayer({ onFrame: draw });

  /** @param {number} index */
  function hurry(index) {
    draw(index, index && QUICK_MS);
    if (index < (plan.rounds?.length ?? 0)) timer = window.setTimeout(hurry, QUICK_MS, index + 1);
  }

  return {
    element: player.element,

    /**
     * @param {Plan} next
     * @param {{animate?: boolean, onlyChanged?: boolean}} how
     */
    show(next, { animate, onlyChanged }) {
      plan = next;
      marked = onlyChanged ? next.changed : null;
      player.load((next.rounds?.length ?? 0) + 1, { at: -1 });
      if (animate && !prefersStillness()) hurry(0);
    },

    /**
     * @param {import("./shapes.js").Site[]} sites where the depots are, ahead of any plan for them
     * @param {Plan} [earlier] whose colours the customers keep meanwhile
     */
    preview(sites, earlier) {
      clearTimeout(timer);
      player.pause();
      const coordinates = sites.flatMap((site) => site.position);
      map.show({ coordinates, sites, labels: earlier?.labels, units: earlier?.summary.units });
    },
  };
}
