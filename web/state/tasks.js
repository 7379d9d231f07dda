// The tasks' tables of options, as Python declares them.
import tables from "#generated/options.json" with { type: "json" };

/** @typedef {import("./options.js").Option} Option */

/**
 * A task's options that can be settings: files, arrays and structures are users' data.
 * @param {string} task
 * @param {string[]} [names] only these
 * @returns {Option[]}
 */
export function optionsOf(task, names) {
  const table = /** @type {Record<string, Option[]>} */ (tables)[task];
  const settable = table.filter(({ kind }) => !["file", "array", "any"].includes(kind));
  return names ? settable.filter(({ name }) => names.includes(name)) : settable;
}
