import { clamped, parsed, spelled } from "./options.js";

/** @typedef {import("./options.js").Option} Option */
/** @typedef {Record<string, any>} Values */

/** The current value of each option. Whatever is set, every value stays within its range. */
export class Settings {
  #options;
  #defaults;
  /** @type {((values: Values, changed: string[]) => void)[]} */
  #listeners = [];
  /** @type {Readonly<Values>} */
  values;

  /** @param {Option[]} options */
  constructor(options) {
    this.#options = new Map(options.map((option) => [option.name, option]));
    this.#defaults = Object.fromEntries(options.map((each) => [each.name, each.default ?? null]));
    this.values = this.#defaults;
  }

  /** @param {string} name */
  option(name) {
    const option = this.#options.get(name);
    if (!option) throw new RangeError(`${name} is not a setting`);
    return option;
  }

  /**
   * Change some values; null means the default. Listeners hear of it if anything differs.
   * @param {Values} changes
   */
  set(changes) {
    const values = { ...this.values };
    for (const name in changes) values[name] = clamped(this.option(name), changes[name]);
    const changed = Object.keys(changes).filter((name) => !same(values[name], this.values[name]));
    if (!changed.length) return;
    this.values = values;
    for (const listener of this.#listeners) listener(this.values, changed);
  }

  /**
   * Set these values, and the default everywhere else.
   * @param {Values} [values]
   */
  reset(values) {
    this.set({ ...this.#defaults, ...values });
  }

  /** @param {(values: Values, changed: string[]) => void} listener */
  subscribe(listener) {
    this.#listeners.push(listener);
  }

  /**
   * The values that pairs of texts spell, as in a link. Unknown names are ignored.
   * @param {Iterable<[string, string]>} pairs
   * @returns {Values}
   */
  parse(pairs) {
    const known = [...pairs].filter(([name]) => this.#options.has(name));
    return Object.fromEntries(known.map(([name, text]) => [name, parsed(this.option(name), text)]));
  }

  /**
   * The values that differ from their defaults, as pairs of texts.
   * @returns {[string, string][]}
   */
  spell() {
    return Object.entries(this.values)
      .filter(([name, value]) => !same(value, this.#defaults[name]))
      .map(([name, value]) => [name, spelled(value)]);
  }
}

/** @type {(a: unknown, b: unknown) => boolean} */
const same = (a, b) => a === b || JSON.stringify(a) === JSON.stringify(b);
