// The method, and those options that it takes.
import { METHOD_NAMES } from "../../../charts/methods.js";
import { select } from "../../../controls/fields.js";
import { columns } from "../../../controls/parts.js";
import { settingControl } from "../../../controls/setting.js";

/** @type {(store: import("./panel.js").Store, choices: import("./panel.js").Choices) => unknown} */
export function methodControls(store, { taken, allowed }) {
  /** @param {string} name */
  function changesFor(name) {
    const [option, value] = [store.option(name), store.values[name]];
    if (name === "refine") {
      return {
        as: select,
        value: `${value}`,
        choices: ["auto", "true", "false"],
        labels: { true: "yes", false: "no" },
        onChange: (/** @type {string} */ next) =>
          store.set({ refine: next === "auto" ? next : next === "true" }),
      };
    }
    if (name === "threshold") return { placeholder: "Automatic" };
    if (option.kind !== "choice") return {};
    // A value that belongs to another method is held back.
    const choices = allowed[name] ?? option.choices;
    return {
      as: select,
      labels: {},
      choices,
      value: choices?.includes(value) ? value : option.default,
    };
  }
  return [
    settingControl(store, "method", { labels: METHOD_NAMES }),
    columns(taken.map((name) => settingControl(store, name, changesFor(name)))),
  ];
}
