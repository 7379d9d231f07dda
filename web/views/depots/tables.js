// Which columns mean what, and the optional tables.
import { checkbox, select } from "../../controls/fields.js";
import { fileDrop } from "../../controls/files.js";
import { drawn, html } from "../../controls/html.js";
import { button, columns, folded, row, stack } from "../../controls/parts.js";

const EXTRAS = [
  ["existing", "Today's depots", "Name and place; capacity, fixed cost, pinned"],
  ["candidates", "Candidate sites", "Name and place; capacity, fixed cost"],
  ["matrix", "Cost matrix", "Such as road times, customers by sites"],
];

/**
 * @param {import("../../state/store.js").Store} store
 * @param {import("../../controls/source/types.js").Preview} table
 * @param {import("./shapes.js").Customers | undefined} customers
 * @param {boolean} isUnusable as the columns now stand
 */
export function tableChoices(store, table, customers, isUnusable) {
  const { values } = store;
  const { lat, lon, x, y, weight } = customers?.columns ?? {};
  const found = { first: lat ?? x ?? "", second: lon ?? y ?? "", isPlane: Boolean(x) };
  const axes = values.axes ?? found;
  const choices = ["", ...table.columns.map(({ name }) => name)];
  const setAxes = (/** @type {object} */ changes) => store.set({ axes: { ...axes, ...changes } });
  /** @type {(label: string, name: string) => unknown} */
  const axis = (label, name) =>
    select({
      label,
      name,
      choices,
      labels: { "": "Choose" },
      value: axes[name],
      onChange: (column) => setAxes({ [name]: column }),
    });
  const extras = EXTRAS.map(([name, label, hint]) => {
    const set = (/** @type {File | null} */ file) => store.set({ [name]: file });
    if (!values[name]) return fileDrop({ label: `${label} (optional)`, hint, name, onFile: set });
    return row(
      html`<span>${label}: <b>${values[name].name}</b></span>`,
      button("Remove", () => set(null), { look: "quiet", label: `Remove ${label.toLowerCase()}` }),
    );
  });
  /** @param {HTMLElement} content */
  function reveal(content) {
    if (!isUnusable) return;
    // Once the template that holds it is in the page.
    queueMicrotask(() => {
      content.closest("details")?.toggleAttribute("open", true);
      content.scrollIntoView({ block: "center" });
    });
  }
  return stack(
    select({
      label: "Column of demand",
      name: "weight",
      choices,
      labels: { "": "The same for all" },
      value: values.weight === "none" ? "" : (values.weight ?? weight ?? ""),
      onChange: (column) => store.set({ weight: column || "none" }),
    }),
    html`<div class="depots-extras">${extras}</div>`,
    folded(
      "Coordinates",
      html`<div class="stack" ${drawn(isUnusable, reveal)}>
        ${columns(axis("Latitude or x", "first"), axis("Longitude or y", "second"))}
        ${checkbox({
          label: "These are x and y in a plane",
          value: axes.isPlane,
          onChange: (isPlane) => setAxes({ isPlane }),
        })}
      </div>`,
      store.differs(["axes"]),
    ),
  );
}
