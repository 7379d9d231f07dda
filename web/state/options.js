// Options as `centroidal/support/options.py` declares them: their ranges, and their text form.

/**
 * @typedef {object} Option
 * @property {string} name
 * @property {string} kind one of `Kind` in `options.py`
 * @property {any} [default]
 * @property {string} [help]
 * @property {string} [label]
 * @property {number | null} [low]
 * @property {number | null} [high]
 * @property {number | null} [step]
 * @property {string[]} [choices]
 */

const LONGEST_TEXT = 300_000;
const LISTS = ["texts", "numbers"];

/**
 * `value` brought within the option's range. What cannot be is replaced by the default.
 * @param {Option} option
 * @param {unknown} value
 */
export function clamped({ kind, low, high, choices = [], default: usual = null }, value) {
  if (typeof value === "string" && choices.includes(value)) return value;
  if (kind === "effort") return typeof value === "boolean" ? value : usual;
  if ((kind === "integer" || kind === "number") && Number.isFinite(value)) {
    const number = kind === "integer" ? Math.round(Number(value)) : Number(value);
    return Math.min(Math.max(number, low ?? -Infinity), high ?? Infinity);
  }
  if (kind === "flag" && typeof value === "boolean") return value;
  if (kind === "text" && isText(value)) return value;
  if (LISTS.includes(kind) && Array.isArray(value) && value.every(isText)) return value;
  return usual;
}

/**
 * The value that a link or an attribute spells, clamped.
 * @param {Option} option
 * @param {string} text
 */
export function parsed(option, text) {
  const word = text.trim().toLowerCase();
  const choice = option.choices?.find((each) => each.toLowerCase() === word);
  if (choice !== undefined || option.kind === "text") return clamped(option, choice ?? text);
  if (option.kind === "flag" || option.kind === "effort") return clamped(option, FLAGS.get(word));
  if (LISTS.includes(option.kind))
    return clamped(option, text ? text.split(",").map(unescaped) : []);
  return clamped(option, word ? Number(word) : null);
}

/**
 * The reverse of `parsed`.
 * @param {unknown} value
 */
export const spelled = (value) =>
  Array.isArray(value) ? value.map(escaped).join(",") : `${value}`;

const FLAGS = new Map(Object.entries({ "": true, 1: true, true: true, 0: false, false: false }));
/** @param {unknown} value */
const isText = (value) => typeof value === "string" && value.length <= LONGEST_TEXT;
/** @param {string} name */
const escaped = (name) => name.replaceAll("~", "~0").replaceAll(",", "~1");
/** @param {string} name */
const unescaped = (name) => name.replaceAll("~1", ",").replaceAll("~0", "~");
