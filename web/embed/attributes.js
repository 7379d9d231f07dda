// What `<centroidal-demo>`'s attributes ask for, and the attributes that ask for given settings.
import { EngineError } from "../engine/errors.js";
import { optionsOf, parsed } from "../state/options.js";
import { CONTROLS } from "../views/learn/controls.js";
import { OPTIONS, PRESETS, presetOf } from "../views/learn/presets.js";

/** @typedef {import("../state/settings.js").Settings} Settings */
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
const MOST_POINTS = 5000;

/**
 * The settings that the attributes spell: the preset's, then the others, each clamped.
 * @param {Attributes} attributes
 * @param {Settings} settings
 */
export function valuesOf(attributes, settings) {
  const name = attributes.get("preset")?.trim().toLowerCase();
  const preset = PRESETS.find((each) => each.name === name);
  if (name && !preset) {
    const names = PRESETS.map((each) => each.name).join(", ");
    throw new EngineError("input", `There is no preset "${name.slice(0, 40)}". Use ${names}.`);
  }
  return { ...preset?.values, ...settings.parse(attributes) };
}

/**
 * The settings that draw these points and no others.
 * @param {string | Iterable<number | Iterable<number>>} points x, y, x, y and so on, or pairs
 */
export function ownPoints(points) {
  const items = typeof points === "string" ? points.match(/[^\s,;[\]()]+/g) : Array.from(points);
  const given = (items ?? []).flatMap((item) => (item instanceof Object ? [...item] : [item]));
  const bad = given.findIndex((item) => !Number.isFinite(Number(item ?? Number.NaN)));
  const problem =
    (bad >= 0 && `Value ${bad + 1} of points is "${`${given[bad]}`.slice(0, 20)}".`) ||
    ((given.length % 2 || given.length > 2 * MOST_POINTS) && `points has ${given.length} values.`);
  const remedy = `Give two numbers, x and y, for each of at most ${MOST_POINTS} points.`;
  if (problem) throw new EngineError("input", `${problem} ${remedy}`);
  return { shape: "blank", painted: given.map(Number).join() };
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
 * The fewest attributes that show what `settings` show.
 * @param {Settings} settings
 * @returns {[string, string][]}
 */
export function attributesFor(settings) {
  const pairs = settings.spell().filter(([name]) => LINKABLE.includes(name));
  const preset = presetOf(settings.values);
  return preset ? [["preset", preset.name], ...pairs.filter(([name]) => name === "center")] : pairs;
}
