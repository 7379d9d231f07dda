// The control for an option, made from its declaration and kept in step with the settings.
import { checkbox, numberField, segmented, select, slider, textField } from "./fields.js";

const MOST_SEGMENTS = 3;
const MOST_SLIDER_STOPS = 1000;

/**
 * @param {import("../state/settings.js").Settings} settings
 * @param {string} name
 * @param {Record<string, any>} [changes] to the field's label, labels, hint, format, range and so
 *   on; `as` picks the field, such as `slider` or `select`
 * @returns {HTMLElement}
 */
export function settingControl(settings, name, { as, ...changes } = {}) {
  const option = settings.option(name);
  const field = {
    ...option,
    label: option.label || inWords(name),
    labels: Object.fromEntries((option.choices ?? []).map((word) => [word, inWords(word)])),
    step: option.step ?? (option.kind === "integer" ? 1 : null),
    placeholder: typeof option.default === "string" ? option.default : undefined,
    value: settings.values[name],
    onChange: (/** @type {unknown} */ value) => settings.set({ [name]: value }),
    ...changes,
  };
  const control = (as ?? usualField(field))(field);
  settings.subscribe((values, changed) => changed.includes(name) && control.set(values[name]));
  return control.element;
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
