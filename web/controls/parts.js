// Small pieces without state of their own.
import { el } from "./element.js";

/** @typedef {import("./element.js").Child} Child */

/**
 * @param {Child} text
 * @param {(event: MouseEvent) => void} onclick
 * @param {"primary" | "quiet"} [kind] a view has one primary button
 */
export const button = (text, onclick, kind) =>
  el("button", { type: "button", class: kind, onclick }, text);

/**
 * Rare options, folded away.
 * @param {Child} summary
 * @param {...(Child | Child[])} children
 */
export const folded = (summary, ...children) =>
  el("details", { class: "folded" }, el("summary", null, summary), stack(...children));

/** @param {...(Child | Child[])} children */
export const stack = (...children) => el("div", { class: "stack" }, ...children);

/** @param {...(Child | Child[])} children */
export const row = (...children) => el("div", { class: "row" }, ...children);

/** @param {...(Child | Child[])} children */
export const columns = (...children) => el("div", { class: "columns" }, ...children);

/**
 * @param {string} title
 * @param {Child} lead
 */
export const viewHead = (title, lead) =>
  el("header", { class: "view-head" }, el("h1", null, title), el("p", null, lead));

/**
 * @param {string} title
 * @param {...(Child | Child[])} children
 */
export const section = (title, ...children) =>
  el("section", { class: "section" }, el("h2", null, title), ...children);

/** @param {...Child} text */
export const remark = (...text) => el("p", { class: "muted small remark" }, ...text);

/**
 * @param {"note" | "warning" | "error"} kind
 * @param {Child} message
 * @param {...Child} more
 */
export const notice = (kind, message, ...more) =>
  el("div", { class: `notice is-${kind}`, role: kind === "error" && "alert" }, message, more);

/**
 * Dims what no longer matches the controls, until the run that replaces it ends.
 * @param {HTMLElement[]} parts
 * @param {boolean} isStale
 */
export function markStale(parts, isStale) {
  for (const part of parts) part.classList.toggle("is-stale", isStale);
}

/**
 * Headline numbers, as pairs of a name and a value.
 * @param {[string, Child][]} pairs
 */
export const figures = (pairs) =>
  el(
    "dl",
    { class: "figures" },
    pairs.map(([name, value]) => el("div", null, el("dt", null, name), el("dd", null, value))),
  );

/** @param {string} color */
export const swatch = (color) => el("span", { class: "swatch", style: { background: color } });
