// Templates. lit-html sets every value as text, so users' data can never become markup.
import { effect } from "@preact/signals-core";
import { html as litHtml, noChange, nothing, render } from "lit-html";
import { Directive, directive } from "lit-html/directive.js";
import { same } from "../state/same.js";

/** @type {(value: unknown) => unknown} */
const present = (value) =>
  value === false || value == null ? nothing : Array.isArray(value) ? value.map(present) : value;

/**
 * As lit's, but false, null and undefined leave out their child or attribute.
 * @type {(strings: TemplateStringsArray, ...values: unknown[]) => import("lit-html").TemplateResult}
 */
export const html = (strings, ...values) => litHtml(strings, ...values.map(present));

/**
 * Draws `template` in `root`, and again whenever what it reads changes. Elements stay in place, so
 * a field keeps its focus. Returns the function that ends this.
 * @param {HTMLElement} root
 * @param {() => unknown} template
 */
export const show = (root, template) => effect(() => void render(present(template()), root));

class Drawn extends Directive {
  /** @type {unknown} */
  #source = noChange;

  /** @type {(source: unknown, draw: (element: any) => unknown) => unknown} */
  render(_source, _draw) {
    return noChange;
  }

  /** @type {(part: any, given: any[]) => unknown} */
  update({ element }, [source, draw]) {
    if (!same(source, this.#source)) draw(element);
    this.#source = source;
    return noChange;
  }
}

/** On an element: calls `draw` with it whenever `source` has changed. */
export const drawn = directive(Drawn);

/**
 * On an element: CSS properties. A `style` attribute would need the host page's permission.
 * @param {Record<string, string | number>} properties
 */
export const styled = (properties) =>
  drawn(properties, (/** @type {HTMLElement} */ { style }) => {
    for (const [name, value] of Object.entries(properties)) style.setProperty(name, `${value}`);
  });

let idCount = 0;

class WithId extends Directive {
  #id = `centroidal-${++idCount}`;

  /** @param {(id: string) => unknown} template */
  render(template) {
    return template(this.#id);
  }
}

/** Gives a template an id that is its own, and stays the same. */
export const withId = directive(WithId);
