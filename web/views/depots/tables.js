// Which columns mean what, the optional tables, and what was wrong with the rows.
import { el, fill } from "../../controls/element.js";
import { checkbox, select } from "../../controls/fields.js";
import { fileDrop } from "../../controls/files.js";
import { button, columns, folded, notice, row, stack } from "../../controls/parts.js";

/** @typedef {import("./shapes.js").Customers} Customers */

const EXTRAS = [
  ["existing", "Today's depots", "Name and place; capacity, fixed cost, pinned"],
  ["candidates", "Candidate sites", "Name and place; capacity, fixed cost"],
  ["matrix", "Cost matrix", "Such as road times, customers by sites"],
];

/** @param {(undo?: () => void) => void} onChange `undo` takes an optional table back */
export function createTables(onChange) {
  /** @type {Record<string, File | undefined>} */
  const files = {};
  let [isFromSample, axes, weight] = [false, ["", ""], ""];

  const slots = EXTRAS.map(([name, label, hint]) => {
    const element = el("div");
    /** @param {File} [file] */
    const set = (file) => {
      files[name] = file;
      const choose = (/** @type {File | undefined} */ next) => {
        const wasFromSample = isFromSample;
        isFromSample &&= name !== "existing";
        set(next);
        onChange(() => {
          isFromSample = wasFromSample;
          set(file);
        });
      };
      const remove = button("Remove", () => choose(undefined), "quiet");
      remove.ariaLabel = `Remove ${label.toLowerCase()}`;
      fill(
        element,
        file
          ? row(el("span", null, `${label}: `, el("b", null, file.name)), remove)
          : fileDrop({ label: `${label} (optional)`, hint, name, onFile: choose }),
      );
    };
    set();
    return { element, set };
  });

  /**
   * @param {string} label
   * @param {string} name
   * @param {string} blank what the empty choice means
   */
  const chooser = (label, name, blank) =>
    select({ label, name, value: "", choices: [""], labels: { "": blank }, onChange: read });
  const choosers = [
    chooser("Latitude or x", "first", "Choose"),
    chooser("Longitude or y", "second", "Choose"),
    chooser("Column of demand", "weight", "The same for all"),
  ];
  const plane = checkbox({ label: "These are x and y in a plane", value: false, onChange: read });
  function read() {
    const [first, second, third] = choosers.map(({ input }) => input.value);
    [axes, weight] = [[first, second], third || "none"];
    onChange();
  }
  const coordinates = folded(
    "Coordinates",
    columns(choosers[0].element, choosers[1].element),
    plane.element,
  );
  const extras = el(
    "div",
    { class: "depots-extras" },
    slots.map(({ element }) => element),
  );

  return {
    element: stack(choosers[2].element, extras, coordinates),

    /**
     * @param {string[]} names of the new table's columns
     * @param {File} [existing] the depots that belong to a sample
     */
    start(names, existing) {
      [axes, weight] = [["", ""], ""];
      for (const { set } of choosers) set("", ["", ...names]);
      if (existing) for (const { set } of slots) set();
      if (existing || isFromSample) slots[0].set(existing);
      isFromSample = Boolean(existing);
    },

    /** The options of `depots.load`. */
    values() {
      const [first, second] = plane.input.checked ? ["x", "y"] : ["lat", "lon"];
      const chosen = axes.every(Boolean) ? { [first]: axes[0], [second]: axes[1] } : {};
      return { ...files, ...chosen, weight: weight || null };
    },

    /** @param {Customers} [customers] absent if the table could not be used */
    show(customers) {
      if (!customers) {
        coordinates.open = true;
        coordinates.scrollIntoView({ block: "nearest" });
        return;
      }
      const { lat, lon, x, y, weight: used } = customers.columns;
      [lat ?? x, lon ?? y, used].forEach((name, i) => {
        choosers[i].set(name ?? "");
      });
      plane.set(!customers.sphere);
    },
  };
}

/**
 * @param {string[]} warnings
 * @param {Customers["skipped"]} skipped
 */
export function warningList(warnings, skipped) {
  const long = skipped.filter(({ count }) => count > 10);
  const lists = long.map(({ reason, lines }) =>
    el(
      "p",
      { class: "depots-lines small", tabindex: 0 },
      el("b", null, `Because ${reason}: `),
      lines.join(", "),
    ),
  );
  return [
    ...warnings.map((warning) => notice("warning", warning)),
    lists.length > 0 && folded("The rows that were left out", lists),
  ];
}
