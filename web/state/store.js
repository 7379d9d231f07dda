// All that the user has put into one view. Controls write here, and the screen follows from it.
import { batch, signal } from "@preact/signals-core";
import { gestureNow } from "./gestures.js";
import { clamped, parsed, spelled } from "./options.js";
import { changedKeys, pick, same } from "./same.js";

/**
 * @typedef {import("./options.js").Option} Option
 * @typedef {Record<string, any>} Values never changed in place
 *
 * @typedef {object} Contents what a view holds beside its settings
 * @property {Values} [blank] each further input, as it is with no file
 * @property {string[]} [handmade] the inputs that it would hurt to lose
 * @property {Record<string, string>} [offered] those that may suit the next file, with their names
 * @property {(changes: Values, values: Values) => Values} [implied] what else a change brings
 */

const MOST_UNDONE = 200;

export class Store {
  #options;
  #contents;
  /** @type {Values} */
  #defaults;
  /** @type {import("@preact/signals-core").Signal<{past: Values[], now: Values, future: Values[]}>} */
  #history;
  #saved;
  /** @type {object | undefined} */
  #gesture;
  #isRecalled = true;
  /**
   * Why some inputs were taken back, until the next change.
   * @type {import("@preact/signals-core").Signal<{error: unknown, refused: Values} | undefined>}
   */
  refusal = signal();

  /**
   * @param {Option[]} options the settings, which stay within their ranges and go into links
   * @param {Contents} [contents]
   */
  constructor(options, contents = {}) {
    this.#options = new Map(options.map((option) => [option.name, option]));
    this.#contents = contents;
    const settings = Object.fromEntries(options.map((each) => [each.name, each.default ?? null]));
    this.#defaults = { ...settings, ...contents.blank, offer: null, isFromLink: false };
    this.#history = signal({ past: [], now: this.#defaults, future: [] });
    this.#saved = this.#defaults;
  }

  get values() {
    return this.#history.value.now;
  }

  get settings() {
    return pick(this.values, [...this.#options.keys()]);
  }

  get canUndo() {
    return this.#history.value.past.length > 0;
  }

  get canRedo() {
    return this.#history.value.future.length > 0;
  }

  get isUnsaved() {
    const made = pick(this.values, this.#contents.handmade ?? []);
    return [this.#saved, this.#defaults].every((known) => changedKeys(known, made).length > 0);
  }

  /** @param {Values} [values] those that a file or a link now holds */
  markSaved(values = this.values) {
    this.#saved = values;
  }

  /** @param {string} name */
  option(name) {
    const option = this.#options.get(name);
    if (!option) throw new RangeError(`${name} is not a setting`);
    return option;
  }

  /**
   * Whether any of these differs from its default.
   * @param {string[]} names
   */
  differs(names) {
    return changedKeys(this.#defaults, pick(this.values, names)).length > 0;
  }

  /**
   * One step to undo. A setting of null takes its default.
   * @param {Values} changes
   */
  set(changes) {
    const { past, now } = this.#history.peek();
    const asked = this.#with(now, changes);
    const changed = changedKeys(now, asked);
    if (!changed.length) return;
    const isFromLink = now.isFromLink && !changed.some((name) => this.#options.has(name));
    const next = this.#with(now, {
      isFromLink,
      ...this.#contents.implied?.(changes, asked),
      ...changes,
    });
    const continues = this.#gesture && this.#gesture === gestureNow();
    this.#go(continues ? past : [...past, now].slice(-MOST_UNDONE), next, []);
    [this.#gesture, this.#isRecalled] = [gestureNow(), false];
  }

  /**
   * Changes that belong to the last step, such as the rules that its file turned out to hold.
   * @param {Values} changes
   */
  amend(changes) {
    const history = this.#history.peek();
    this.#history.value = { ...history, now: this.#with(history.now, changes) };
  }

  undo() {
    const { past, now, future } = this.#history.peek();
    if (past.length) this.#go(past.slice(0, -1), past[past.length - 1], [now, ...future]);
  }

  redo() {
    const { past, now, future } = this.#history.peek();
    if (future.length) this.#go([...past, now], future[0], future.slice(1));
  }

  /**
   * Takes back the step that gave `keys` their values, as if it had never been made. Inputs that
   * were once accepted, and came back by undo or from storage, stay.
   * @param {string[]} keys
   * @param {unknown} error why they were refused
   */
  retract(keys, error) {
    const { past, now } = this.#history.peek();
    const at = past.findLastIndex((earlier) => !same(pick(earlier, keys), pick(now, keys)));
    if (at < 0 || this.#isRecalled) return;
    const [before, after] = [past[at], past[at + 1] ?? now];
    const restored = { ...now, ...pick(before, changedKeys(before, after)) };
    batch(() => {
      this.#go(past.slice(0, same(before, restored) ? at : at + 1), restored, []);
      this.refusal.value = { error, refused: now };
    });
  }

  /**
   * A new file starts from the defaults, or from a link that no file has used yet. What went with
   * the last file becomes the `offer`.
   * @param {Values} inputs
   */
  startOver(inputs) {
    const now = this.values;
    const fresh = { ...this.#defaults, ...(now.isFromLink && this.settings), ...inputs };
    const wanted = [...this.#options.keys(), ...Object.keys(this.#contents.offered ?? {})];
    const left = changedKeys(fresh, pick(now, wanted)).filter(
      (name) => !now[name]?.isAsset && this.differs([name]),
    );
    const isFromLink = now.isFromLink && Boolean(inputs.file?.isAsset);
    this.set({ ...fresh, isFromLink, offer: left.length ? pick(now, left) : null });
  }

  /** What the `offer` holds, in words. */
  get offered() {
    return Object.entries(this.values.offer ?? {}).map(([name, value]) => {
      const option = this.#options.get(name);
      const label = option?.label || name.replaceAll("_", " ");
      return option ? `${label.toLowerCase()}: ${value}` : `${this.#contents.offered?.[name]}`;
    });
  }

  /**
   * The settings that pairs of texts spell, as in a link. Unknown names are ignored.
   * @param {Iterable<[string, string]>} pairs
   * @returns {Values}
   */
  parse(pairs) {
    const known = [...pairs].filter(([name]) => this.#options.has(name));
    return Object.fromEntries(known.map(([name, text]) => [name, parsed(this.option(name), text)]));
  }

  /**
   * Every setting: as given, or else at its default.
   * @param {Values} given
   */
  completed(given) {
    return pick(this.#with(this.#defaults, given), [...this.#options.keys()]);
  }

  /**
   * The settings that differ from their defaults, as pairs of texts.
   * @returns {[string, string][]}
   */
  spell() {
    const { settings } = this;
    return changedKeys(this.#defaults, settings).map((name) => [name, spelled(settings[name])]);
  }

  /** @type {(values: Values, changes: Values) => Values} */
  #with(values, changes) {
    const next = { ...values };
    for (const [name, value] of Object.entries(changes)) {
      const option = this.#options.get(name);
      if (Object.hasOwn(values, name)) next[name] = option ? clamped(option, value) : value;
    }
    return next;
  }

  /** @type {(past: Values[], now: Values, future: Values[]) => void} */
  #go(past, now, future) {
    [this.#gesture, this.#isRecalled] = [undefined, true];
    batch(() => {
      this.#history.value = { past, now, future };
      this.refusal.value = undefined;
    });
  }
}
