/** The figure's controls by name, for the view and the embed to pick from. */
import { el } from "../../controls/element.js";
import { numberField, select, slider } from "../../controls/fields.js";
import { button } from "../../controls/parts.js";
import { settingControl } from "../../controls/setting.js";

/** @typedef {import("../../state/settings.js").Settings} Settings */

const COUNTS = [20, 40, 60, 90, 120, 150, 200, 240, 300, 500, 1000, 2000, 5000, 10_000, 20_000];
/** Edits belong to the points that they were made on. */
const UNEDITED = { erased: "", strays: "" };

export const START_NAMES = {
  random: "Random points",
  "k-means++": "k-means++",
  greedy: "Greedy k-means++",
  hand: "Placed by hand",
};
const METHOD_NAMES = {
  lloyd: "Plain Lloyd",
  hamerly: "Skip work: Hamerly",
  elkan: "Skip work: Elkan",
  "mini-batch": "Mini-batch",
  bisecting: "Bisecting",
};

/**
 * A slider whose stops grow, since 20 against 40 points matters as much as 10,000 against 20,000.
 * @param {import("../../controls/fields.js").Field<number>} field
 */
function countSlider(field) {
  let count = field.value;
  const stopOf = () => COUNTS.findIndex((each) => each >= count);
  const control = slider({
    ...field,
    low: 0,
    high: COUNTS.length - 1,
    step: 1,
    value: stopOf(),
    format: () => count.toLocaleString("en"),
    onChange: (stop) => field.onChange(COUNTS[stop]),
  });
  /** @param {number} value */
  const set = (value) => {
    count = value;
    control.set(stopOf());
  };
  return { element: control.element, set };
}

/**
 * Calls `update` now, and whenever the settings change.
 * @param {Settings} settings
 * @param {(values: import("./presets.js").Values) => void} update
 */
export function follow(settings, update) {
  update(settings.values);
  settings.subscribe(update);
}

/**
 * A control that is greyed out while its setting has no effect.
 * @param {Settings} settings
 * @param {string} name
 * @param {(values: import("./presets.js").Values) => boolean} isIdle
 * @param {Record<string, any>} [changes] as for `settingControl`, and `also`: settings set with it
 */
function control(settings, name, isIdle, { also, ...changes } = {}) {
  const onChange = (/** @type {unknown} */ value) => settings.set({ ...also, [name]: value });
  const element = settingControl(settings, name, { onChange, ...changes });
  const input = element.querySelector("input, select");
  follow(settings, (values) => input?.toggleAttribute("disabled", isIdle(values)));
  return element;
}

const never = () => false;
/** @type {(values: import("./presets.js").Values) => boolean} */
const isBlank = ({ shape }) => shape === "blank";
/** @type {typeof isBlank} */
const hasNoGroups = ({ shape }) => shape === "blank" || shape === "uniform";

/**
 * @param {Settings} settings
 * @param {string} name
 * @param {number} value
 */
const following = (settings, name, value) => (value + 1) % Number(settings.option(name).high) || 1;

/** @type {Record<string, (settings: Settings) => HTMLElement>} */
export const CONTROLS = {
  shape: (settings) => {
    const labels = { blobs: "Blobs", moons: "Moons", rings: "Rings", stretched: "Stretched" };
    return control(settings, "shape", never, {
      also: { ...UNEDITED, painted: "" },
      labels: { ...labels, uniform: "Uniform", blank: "Blank canvas" },
    });
  },
  n: (settings) => control(settings, "n", isBlank, { as: countSlider }),
  groups: (settings) => control(settings, "groups", hasNoGroups),
  spread: (settings) => control(settings, "spread", hasNoGroups),
  imbalance: (settings) => control(settings, "imbalance", hasNoGroups),
  outliers: (settings) => control(settings, "outliers", isBlank, { also: { strays: "" } }),
  seed(settings) {
    const field = control(settings, "seed", isBlank, { as: numberField, also: UNEDITED });
    const next = button("New points", () =>
      settings.set({ ...UNEDITED, seed: following(settings, "seed", settings.values.seed) }),
    );
    follow(settings, (values) => next.toggleAttribute("disabled", isBlank(values)));
    return el("div", { class: "learn-pair" }, field, next);
  },
  unit: (settings) => control(settings, "unit", never, { format: (by = 1) => `×${by}` }),
  noise: (settings) => control(settings, "noise", never),
  k: (settings) => control(settings, "k", never),
  center: (settings) => control(settings, "center", never),
  start: (settings) => control(settings, "start", never, { as: select, labels: START_NAMES }),
  method: (settings) =>
    control(settings, "method", ({ center }) => center === "medoid", { labels: METHOD_NAMES }),
  run(settings) {
    const another = () => {
      const { start, run } = settings.values;
      const rule = start === "hand" ? "random" : start;
      const next = following(settings, "run", run);
      settings.set({ run: next, start: rule, centers: "", escape: false });
    };
    return button("New start", another);
  },
  escape(settings) {
    const toggle = button("Escape", () => settings.set({ escape: !settings.values.escape }));
    toggle.title = settings.option("escape").help ?? "";
    follow(settings, (values) => toggle.setAttribute("aria-pressed", values.escape));
    return toggle;
  },
};
