import { Directive, directive } from "lit-html/directive.js";
import { same } from "../state/same.js";
import { createCurve } from "./curve.js";

/** @typedef {Parameters<typeof createCurve>[0]} Options */
/** @typedef {import("./curve.js").Lines} Lines */

class Curve extends Directive {
  /** @type {ReturnType<typeof createCurve> | undefined} */
  #chart;
  /** @type {Lines | undefined} */
  #lines;

  /** @type {(options: Options, lines: Lines) => HTMLElement} */
  render(options, lines) {
    this.#chart ??= createCurve(options);
    if (!same(lines, this.#lines)) this.#chart.update(lines);
    this.#lines = lines;
    return this.#chart.element;
  }
}

/** A line chart in a template. It keeps its first options, and the keyboard's focus. */
export const curve = directive(Curve);
