// Labelled inputs. Each gives `{element, set}`, and `set` never calls `onChange`.
import { el, uniqueId } from "./element.js";

/**
 * @template Value
 * @typedef {object} Field
 * @property {string} label
 * @property {Value} value
 * @property {(value: Value) => void} onChange
 * @property {string} [name] the input's `name`
 * @property {string} [help] a tooltip
 * @property {string} [hint] a line under the control
 */
/** @typedef {{low?: number | null, high?: number | null, step?: number | null}} Range */
/** @typedef {{choices: readonly string[], labels?: Record<string, string>}} Choices */

/**
 * @param {Field<any>} field
 * @param {HTMLElement} input
 * @param {HTMLElement} [beside] shown on the label's line
 */
function labelled({ label, name, help, hint }, input, beside) {
  input.id = uniqueId();
  if (name) input.setAttribute("name", name);
  const note = el("p", { class: "field-hint", id: uniqueId() }, hint);
  input.setAttribute("aria-describedby", note.id);
  const title = el("label", { class: "field-label", for: input.role ? null : input.id }, label);
  return { element: el("div", { class: "field", title: help }, title, beside, input, note), note };
}

/** @param {Field<number> & Range & {format?: (value: number) => string}} field */
export function slider(field) {
  const { format = (value) => value.toLocaleString("en") } = field;
  const [min, max] = [field.low ?? 0, field.high ?? 100];
  const input = el("input", { type: "range", min, max, step: field.step ?? 1 });
  const output = el("output", { "aria-hidden": true });
  /** @param {number} value */
  const set = (value) => {
    input.value = `${value}`;
    input.ariaValueText = output.value = format(value);
    input.style.setProperty("--filled", `${(100 * (value - min)) / (max - min)}%`);
  };
  input.addEventListener("input", () => {
    set(input.valueAsNumber);
    field.onChange(input.valueAsNumber);
  });
  set(field.value);
  return { element: labelled(field, input, output).element, input, set };
}

/**
 * A typed number; blank is null. One that is not allowed is explained, and not passed on.
 * @param {Field<number | null> & Range & {placeholder?: string}} field
 */
export function numberField(field) {
  const { low: min, high: max, step, placeholder } = field;
  const input = el("input", { type: "number", min, max, step: step ?? "any", placeholder });
  const { element, note } = labelled(field, input);
  const explain = () => {
    const isValid = input.validity.valid;
    input.ariaInvalid = `${!isValid}`;
    note.classList.toggle("is-problem", !isValid);
    note.textContent = isValid ? (field.hint ?? "") : input.validationMessage;
    return isValid;
  };
  /** @param {number | null} value */
  const set = (value) => {
    input.value = typeof value === "number" ? `${value}` : "";
    explain();
  };
  input.addEventListener("change", () => {
    if (explain()) field.onChange(input.value ? input.valueAsNumber : null);
  });
  set(field.value);
  return { element, input, set };
}

/** @param {Field<string> & {placeholder?: string}} field */
export function textField(field) {
  const input = el("input", { type: "text", placeholder: field.placeholder, autocomplete: "off" });
  /** @param {string} value */
  const set = (value) => {
    input.value = value ?? "";
  };
  input.addEventListener("change", () => field.onChange(input.value));
  set(field.value);
  return { element: labelled(field, input).element, input, set };
}

/** @param {Field<string> & Choices} field */
export function select(field) {
  const input = el("select", { onchange: () => field.onChange(input.value) });
  /**
   * @param {string} value
   * @param {readonly string[]} [choices] replaces those on offer
   */
  const set = (value, choices) => {
    const options = choices?.map((choice) => new Option(labelOf(field, choice), choice));
    if (options) input.replaceChildren(...options);
    input.value = value;
  };
  set(field.value, field.choices);
  return { element: labelled(field, input).element, input, set };
}

/**
 * A few choices, all in sight.
 * @param {Field<string> & Choices} field
 */
export function segmented(field) {
  const name = uniqueId();
  const inputs = field.choices.map((value) =>
    el("input", { type: "radio", name, value, onchange: () => field.onChange(value) }),
  );
  const group = el(
    "div",
    { class: "segmented", role: "radiogroup", "aria-label": field.label },
    inputs.map((input) => el("label", null, input, labelOf(field, input.value))),
  );
  /** @param {string} value */
  const set = (value) => {
    for (const input of inputs) input.checked = input.value === value;
  };
  set(field.value);
  return { element: labelled(field, group).element, inputs, set };
}

/** @param {Field<boolean>} field */
export function checkbox({ label, name, help, value, onChange }) {
  const input = el("input", { type: "checkbox", name, onchange: () => onChange(input.checked) });
  /** @param {boolean} checked */
  const set = (checked) => {
    input.checked = checked;
  };
  set(value);
  return { element: el("label", { class: "check", title: help }, input, label), input, set };
}

/**
 * @param {Choices} field
 * @param {string} choice
 */
const labelOf = ({ labels = {} }, choice) =>
  Object.hasOwn(labels, choice) ? labels[choice] : choice;
