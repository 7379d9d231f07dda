// The control for one of a store's settings, made from its declaration.
import { checkbox, numberField, segmented, select, slider, textField } from "./fields.js";

const MOST_SEGMENTS = 3;
const MOST_SLIDER_STOPS = 1000;

/**
 * @param {import("../state/store.js").Store} store
 * @param {string} name
 * @param {Record<string, any>} [changes] to the field's label, labels, hint, format, range and so
 *   on; `as` picks the field, such as `slider` or `select`
 * @returns {unknown}
 */
export function settingControl(store, name, { as, ...changes } = {}) {
  const option = store.option(name);
  const field = {
    ...option,
    label: option.label || inWords(name),
    labels: Object.fromEntries((option.choices ?? []).map((word) => [word, inWords(word)])),
    step: option.step ?? (option.kind === "integer" ? 1 : null),
    placeholder: typeof option.default === "string" ? option.default : undefined,
    value: store.values[name],
    onChange: (/** @type {unknown} */ value) => store.set({ [name]: value }),
    ...changes,
  };
  return (as ?? usualField(field))(field);
}

/** @param {import("../state/options.js").Option} option */
function usualField({ kind, choices = [], low, high, step, default: usual }) {
  if (kind === "flag") return checkbox;
  if (kind === "choice") return choices.length <= MOST_SEGMENTS ? segmented : select;
  if (kind === "text") return textField;
  const stops = low != null && high != null && step ? (high - low) / step : Infinity;
  return stops <= MOST_SLIDER_STOPS && typeof usual === "number" ? slider : numberField;
}

/**
 * "max_iter" is "Max iter", but "k" and "k-means++" keep their small k.
 * @param {string} name
 */
const inWords = (name) =>
  name.replaceAll("_", " ").replace(/^[a-z](?=[a-z])/, (c) => c.toUpperCase());
