// What `<centroidal-demo>`'s attributes ask for, and the attributes that ask for given settings.
import { EngineError } from "../engine/errors.js";
import { parsed } from "../state/options.js";
import { optionsOf } from "../state/tasks.js";
import { CONTROLS } from "../views/learn/controls.js";
import { OPTIONS, PRESETS, presetOf } from "../views/learn/presets.js";

/** @typedef {import("../state/store.js").Store} Store */
/** @typedef {Map<string, string>} Attributes */

export const TABLE_OPTIONS = optionsOf("embed.points");
/** What a link to the iframe form may set. It may not make the page fetch an address. */
export const LINKABLE = [
  ...OPTIONS.map(({ name }) => name),
  ...["preset", "points", "x-label", "y-label", "controls", "theme", "autoplay", "loop"],
];
export const ATTRIBUTES = [...LINKABLE, "src", ...TABLE_OPTIONS.map(({ name }) => name)];

const USUAL_CONTROLS = "k center run";
const READOUTS = ["curve", "numbers"];

/**
 * The settings that the attributes spell: the preset's, then the others, each clamped.
 * @param {Attributes} attributes
 * @param {Store} store
 */
export function valuesOf(attributes, store) {
  const name = attributes.get("preset")?.trim().toLowerCase();
  const preset = PRESETS.find((each) => each.name === name);
  if (name && !preset) {
    const names = PRESETS.map((each) => each.name).join(", ");
    throw new EngineError("input", `There is no preset "${name.slice(0, 40)}". Use ${names}.`);
  }
  return { ...preset?.values, ...store.parse(attributes) };
}

/**
 * The names of the controls and readouts to show. Unknown ones are ignored.
 * @param {Attributes} attributes
 */
export function controlsOf(attributes) {
  const known = [...Object.keys(CONTROLS), ...READOUTS];
  const names = (attributes.get("controls") ?? USUAL_CONTROLS).toLowerCase().split(/[\s,]+/);
  return names.includes("all") ? known : [...new Set(names)].filter((name) => known.includes(name));
}

/**
 * @param {Attributes} attributes
 * @param {string} name
 * @param {boolean} usual
 * @returns {boolean}
 */
export const flagOf = (attributes, name, usual) =>
  parsed({ name, kind: "flag", default: usual }, attributes.get(name) ?? `${usual}`);

/**
 * The fewest attributes that show what `store` holds.
 * @param {Store} store
 * @returns {[string, string][]}
 */
export function attributesFor(store) {
  const pairs = store.spell().filter(([name]) => LINKABLE.includes(name));
  const preset = presetOf(store.values);
  return preset ? [["preset", preset.name], ...pairs.filter(([name]) => name === "center")] : pairs;
}
