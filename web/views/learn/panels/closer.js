/** The section under the stage. It computes only the open panel, and only while it is in sight. */
import { signal } from "@preact/signals-core";
import { guard } from "lit-html/directives/guard.js";
import { segmented } from "../../../controls/fields.js";
import { drawn, html } from "../../../controls/html.js";
import { jobView, marked } from "../../../controls/job.js";
import { settingControl } from "../../../controls/setting.js";
import { engine } from "../../../engine/engine.js";
import { Derivation } from "../../../state/derivation.js";
import { same } from "../../../state/same.js";
import { experimentOf } from "../presets.js";
import { PANELS } from "./panels.js";

/** @typedef {import("../presets.js").Values} Values */

/** @type {import("../../../state/options.js").Option} */
export const PANEL_OPTION = {
  name: "panel",
  kind: "choice",
  default: "starts",
  choices: Object.keys(PANELS),
};
const LABELS = Object.fromEntries(Object.entries(PANELS).map(([name, { title }]) => [name, title]));
/** The stage comes first: a panel waits until the controls have come to rest. */
const REST_MS = 300;
const ABOUT_ONE_RUN = { start: null, centers: null, run: null, method: null, escape: null };

/**
 * @param {import("../figure.js").Figure} figure
 * @param {import("../../../state/store.js").Store} store
 * @param {(changes: Values) => void} play
 */
export function createCloserLook(figure, store, play) {
  const isInSight = signal(false);
  const sight = new IntersectionObserver(
    (entries) => {
      isInSight.value = Boolean(entries.at(-1)?.isIntersecting);
    },
    { rootMargin: "80px" },
  );

  /** @returns {Values} */
  function question() {
    const { panel, center, k } = store.values;
    const varied = { center: panel === "starts" ? center : null, k: panel === "k" ? null : k };
    return { panel, ...experimentOf(store.values), ...ABOUT_ONE_RUN, ...varied };
  }

  /** @type {Derivation<Values, any>} */
  const job = new Derivation({
    inputs: () => isInSight.value && figure.job.current && question(),
    work: (inputs, how) => engine.call("learn.panel", inputs, how),
    rest: (next, last) => (next.panel === last?.panel ? REST_MS : 0),
  });

  function view() {
    const { inputs, value } = (job.phase !== "failed" && job.result) || {};
    const matches = same(inputs, question());
    const k = inputs?.panel === "k" && store.values.k;
    const panel = inputs && guard([value, k], () => PANELS[inputs.panel].draw(value, { play, k }));
    return html`<section class="section learn-closer">
      <h2>Look closer at these points</h2>
      ${settingControl(store, "panel", { as: segmented, label: "Compare", labels: LABELS })}
      <div class="learn-panel-frame" ${drawn(sight, (frame) => sight.observe(frame))}>
        <div class="learn-panel" data-panel=${inputs?.panel} aria-busy=${`${!matches}`}>
          ${panel && marked({ matches }, panel)}
        </div>
        ${jobView([job])}
      </div>
    </section>`;
  }
  return { job, view };
}
