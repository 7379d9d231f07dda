/** The presets, with the runs that the build recorded for them, so that they need no Python. */
import recorded from "#generated/learn-presets.json" with { type: "json" };
import { optionsOf } from "../../state/tasks.js";

/**
 * @typedef {import("../../state/store.js").Values} Values
 *
 * @typedef {object} Watched what the task `learn` returns
 * @property {import("../../charts/recording.js").Recording} recording
 * @property {import("../../charts/playback.js").Setting} setting
 * @property {ArrayLike<number>} truth each point's group; `OUTLIER`, or below for one without
 * @property {number} inertia
 * @property {number} distances
 * @property {number | null} misassigned
 * @property {number} n_frames_unaided
 * @property {string} python
 *
 * @typedef {object} Preset
 * @property {string} name
 * @property {string} title
 * @property {Values} values those that differ from the defaults
 * @property {Record<string, Watched>} runs by the kind of centre
 */

export const OUTLIER = -1;
export const OPTIONS = optionsOf("learn");
export const DEFAULTS = Object.fromEntries(OPTIONS.map((option) => [option.name, option.default]));
export const PRESETS = /** @type {Preset[]} */ (/** @type {unknown} */ (recorded));

/**
 * Only the task's options, of settings that may hold more.
 * @param {Values} values
 */
export const experimentOf = (values) =>
  Object.fromEntries(OPTIONS.map(({ name }) => [name, values[name]]));

/**
 * The methods for comparison show only their result: no start and no rounds.
 * @param {Values} values
 */
export const hasCenters = ({ center, method }) =>
  center === "medoid" ||
  !["ensemble", "subspace", "birch", "mixture", "dbscan", "ward", "spectral"].includes(method);

/**
 * The preset that `values` spell, with either kind of centre.
 * @param {Values} values
 */
export const presetOf = (values) =>
  PRESETS.find((preset) =>
    Object.entries({ ...DEFAULTS, ...preset.values }).every(
      ([name, value]) => name === "center" || values[name] === value,
    ),
  );
