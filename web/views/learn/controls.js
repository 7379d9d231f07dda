/** The figure's controls by name, for the view and the embed to pick from. */
import { METHOD_NAMES } from "../../charts/methods.js";
import { numberField, select, slider } from "../../controls/fields.js";
import { html } from "../../controls/html.js";
import { button } from "../../controls/parts.js";
import { settingControl } from "../../controls/setting.js";
import { hasCenters } from "./presets.js";

/** @typedef {import("../../state/store.js").Store} Store */

const COUNTS = [20, 40, 60, 90, 120, 150, 200, 240, 300, 500, 1000, 2000, 5000, 10_000, 20_000];
/** Edits belong to the points that they were made on. */
const UNEDITED = { erased: "", strays: "" };

export const START_NAMES = {
  random: "Random points",
  "k-means++": "k-means++",
  greedy: "Greedy k-means++",
  hand: "Placed by hand",
};
const STAGE_METHODS = {
  ...METHOD_NAMES,
  lloyd: "Plain Lloyd",
  hamerly: "Skip work: Hamerly",
  elkan: "Skip work: Elkan",
  "mini-batch": "Mini-batch",
  bisecting: "Bisecting",
};
const SHAPE_NAMES = {
  blobs: "Blobs",
  moons: "Moons",
  rings: "Rings",
  stretched: "Stretched",
  uniform: "Uniform",
  blank: "Blank canvas",
};

/** The controls that make points, which have no place beside an author's own. */
export const GENERATING = ["shape", "n", "groups", "spread", "imbalance", "outliers", "seed"];

/**
 * A slider whose stops grow, since 20 against 40 points matters as much as 10,000 against 20,000.
 * @param {import("../../controls/fields.js").Field<number>} field
 */
const countSlider = (field) =>
  slider({
    ...field,
    low: 0,
    high: COUNTS.length - 1,
    step: 1,
    value: COUNTS.findIndex((each) => each >= field.value),
    format: () => field.value.toLocaleString("en"),
    onChange: (stop) => field.onChange(COUNTS[stop]),
  });

/**
 * @param {Store} store
 * @param {string} name
 * @param {Record<string, any>} [changes] as for `settingControl`, and `also`: settings set with it
 */
function control(store, name, { also, ...changes } = {}) {
  const onChange = (/** @type {unknown} */ value) => store.set({ ...also, [name]: value });
  return settingControl(store, name, { onChange, ...changes });
}

const isBlank = (/** @type {Store} */ { values }) => values.shape === "blank";
const ofGroups = (/** @type {Store} */ store) => ({
  disabled: isBlank(store) || store.values.shape === "uniform",
});

/** @type {(store: Store, name: string) => number} */
const following = (store, name) => (store.values[name] + 1) % Number(store.option(name).high) || 1;

/**
 * Each is greyed out while its setting has no effect.
 * @type {Record<string, (store: Store) => unknown>}
 */
export const CONTROLS = {
  shape: (store) =>
    control(store, "shape", { also: { ...UNEDITED, painted: "" }, labels: SHAPE_NAMES }),
  n: (store) => control(store, "n", { as: countSlider, disabled: isBlank(store) }),
  groups: (store) => control(store, "groups", ofGroups(store)),
  spread: (store) => control(store, "spread", ofGroups(store)),
  imbalance: (store) => control(store, "imbalance", ofGroups(store)),
  outliers: (store) =>
    control(store, "outliers", { also: { strays: "" }, disabled: isBlank(store) }),
  seed(store) {
    const disabled = isBlank(store);
    const next = () => store.set({ ...UNEDITED, seed: following(store, "seed") });
    return html`<div class="learn-pair">
      ${control(store, "seed", { as: numberField, also: UNEDITED, disabled })}
      ${button("New points", next, { disabled })}
    </div>`;
  },
  unit: (store) => control(store, "unit", { format: (by = 1) => `×${by}` }),
  noise: (store) => control(store, "noise"),
  k: (store) =>
    control(store, "k", {
      disabled: !hasCenters(store.values) && store.values.method === "dbscan",
    }),
  center: (store) => control(store, "center"),
  start: (store) =>
    control(store, "start", {
      as: select,
      labels: START_NAMES,
      disabled: !hasCenters(store.values),
    }),
  method: (store) =>
    control(store, "method", { labels: STAGE_METHODS, disabled: store.values.center === "medoid" }),
  run(store) {
    const start = store.values.start.replace("hand", "random");
    const another = () =>
      store.set({ run: following(store, "run"), start, centers: "", escape: false });
    return button("New start", another, { disabled: !hasCenters(store.values) });
  },
  escape: (store) =>
    button("Escape", () => store.set({ escape: !store.values.escape }), {
      title: store.option("escape").help,
      pressed: store.values.escape,
      disabled: !hasCenters(store.values),
    }),
};
