// Labelled inputs. Each shows a value, and reports every change to it at once.
import { live } from "lit-html/directives/live.js";
import { during } from "../state/gestures.js";
import { html, styled, withId } from "./html.js";
import { typed } from "./typing.js";

/**
 * @template Value
 * @typedef {object} Field
 * @property {string} label
 * @property {Value} value
 * @property {(value: Value) => void} onChange
 * @property {string} [name] the input's `name`
 * @property {string} [help] a tooltip
 * @property {string} [hint] a line under the control
 * @property {string} [placeholder]
 * @property {boolean} [disabled]
 */

/** @typedef {{low?: number | null, high?: number | null, step?: number | null}} Range */
/** @typedef {{choices: readonly string[], labels?: Record<string, string>}} Choices */

/** One drag of a slider. */
let slide = {};

/**
 * @param {Field<any>} field
 * @param {(id: string) => unknown} input
 * @param {string} [kind]
 */
const labelled = ({ label, help, hint }, input, kind = "") =>
  withId(
    (id) => html`<div class="field ${kind}" title=${help}>
      <label class="field-label" for=${kind !== "is-group" && id}>${label}</label>
      ${input(id)}
      <p class="field-hint" id="${id}-hint">${hint}</p>
    </div>`,
  );

/** @param {Field<number> & Range & {format?: (value: number) => string}} field */
export function slider(field) {
  const { value, format = (value) => value.toLocaleString("en") } = field;
  const [min, max] = [field.low ?? 0, field.high ?? 100];
  const move = (/** @type {any} */ { target }) =>
    during(slide, () => field.onChange(target.valueAsNumber));
  const end = () => {
    slide = {};
  };
  const input = (/** @type {string} */ id) => html`
    <output aria-hidden="true">${!field.disabled && format(value)}</output>
    <input type="range" id=${id} name=${field.name} min=${min} max=${max} step=${field.step ?? 1}
      .value=${live(`${value}`)} ?disabled=${field.disabled} aria-valuetext=${format(value)}
      aria-describedby="${id}-hint" @input=${move} @change=${end} @blur=${end}
      ${styled({ "--filled": `${(100 * (value - min)) / (max - min)}%` })}>`;
  return labelled(field, input, "is-slider");
}

/**
 * A typed number; blank is null. One that is not allowed is explained, and not passed on.
 * @param {Field<number | null> & Range} field
 * @param {string} [id] of a label elsewhere; without one, it is named for screen readers alone
 */
export function numberBox(field, id) {
  const text = typeof field.value === "number" ? `${field.value}` : "";
  return html`<input type="number" id=${id} name=${field.name} min=${field.low} max=${field.high}
      step=${field.step ?? "any"} placeholder=${field.placeholder} ?disabled=${field.disabled}
      title=${!id && field.help} aria-label=${!id && field.label}
      aria-describedby=${id && `${id}-hint`}
      ${typed(text, (next) => field.onChange(next ? Number(next) : null))}>
    <p class="field-hint field-problem" aria-live="polite"></p>`;
}

/** @param {Field<number | null> & Range} field */
export const numberField = (field) => labelled(field, (id) => numberBox(field, id));

/** @param {Field<string> & {type?: "date"}} field */
export const textField = (field) =>
  labelled(
    field,
    (id) => html`<input type=${field.type ?? "text"} id=${id} name=${field.name} autocomplete="off"
      placeholder=${field.placeholder} aria-describedby="${id}-hint"
      ${typed(field.value ?? "", field.onChange)}>`,
  );

/**
 * @param {Field<string> & Choices} field
 * @param {string} [id] as for `numberBox`
 */
export const selectBox = (field, id) =>
  html`<select id=${id} name=${field.name} ?disabled=${field.disabled} title=${!id && field.help}
    aria-label=${!id && field.label} aria-describedby=${id && `${id}-hint`}
    @change=${(/** @type {any} */ { target }) => field.onChange(target.value)}>${field.choices.map(
      (choice) => html`<option value=${choice}
        .selected=${live(choice === field.value)}>${labelOf(field, choice)}</option>`,
    )}</select>`;

/** @param {Field<string> & Choices} field */
export const select = (field) => labelled(field, (id) => selectBox(field, id));

/**
 * A few choices, all in sight.
 * @param {Field<string> & Choices} field
 */
export function segmented(field) {
  /** @type {(choice: string, id: string) => unknown} */
  const segment = (choice, id) => html`<label class=${choice === field.value && "is-checked"}><input
    type="radio" name=${id} value=${choice} .checked=${live(choice === field.value)}
    @change=${() => field.onChange(choice)}>${labelOf(field, choice)}</label>`;
  const group = (/** @type {string} */ id) =>
    html`<div class="segmented" role="radiogroup" aria-label=${field.label}>
      ${field.choices.map((choice) => segment(choice, id))}
    </div>`;
  return labelled(field, group, "is-group");
}

/**
 * @param {Field<boolean>} field
 * @param {boolean} [isLabelled] elsewhere; otherwise it is named for screen readers alone
 */
export const tickBox = ({ label, name, value, onChange }, isLabelled) =>
  html`<input type="checkbox" name=${name} aria-label=${!isLabelled && label}
    .checked=${live(value)} @change=${(/** @type {any} */ { target }) => onChange(target.checked)}>`;

/** @param {Field<boolean> & {aside?: string}} field */
export const checkbox = (field) =>
  html`<label class="check" title=${field.help}>${tickBox(field, true)}${field.label}${
    field.aside && html`<span class="muted small">${field.aside}</span>`
  }</label>`;

/** @type {(field: Choices, choice: string) => string} */
const labelOf = ({ labels = {} }, choice) =>
  Object.hasOwn(labels, choice) ? labels[choice] : choice;
