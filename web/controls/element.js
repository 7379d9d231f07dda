/** @typedef {Node | string | number | null | undefined | false} Child */

/**
 * Builds an element. Text is always set as text, so users' data can never become markup.
 *
 * `on…` attributes are listeners, and `style` is an object of CSS properties. Any other is left out
 * when false, null or undefined, except that `aria-…` attributes spell their booleans.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, any> | null} [attributes]
 * @param {...(Child | Child[])} children
 */
export function el(tag, attributes, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (value == null) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2).toLowerCase(), value);
    else if (name === "style") for (const key in value) element.style.setProperty(key, value[key]);
    else if (name.startsWith("aria-")) element.setAttribute(name, value);
    else if (value !== false) element.setAttribute(name, value === true ? "" : value);
  }
  fill(element, ...children);
  return element;
}

/**
 * Replaces an element's children, skipping those that are false, null or undefined.
 * @param {Element | ShadowRoot} element
 * @param {...(Child | Child[])} children
 */
export function fill(element, ...children) {
  const present = children.flat().filter((child) => child != null && child !== false);
  element.replaceChildren(...present.map((child) => (child instanceof Node ? child : `${child}`)));
}

/**
 * As `fill`, for a part that is drawn anew while it is in use: a field of the same name keeps the
 * focus, and its table stays scrolled as it was.
 * @param {Element} element
 * @param {...(Child | Child[])} children
 */
export function refill(element, ...children) {
  const focused = element.querySelector(":focus")?.getAttribute("name");
  const { scrollLeft = 0, scrollTop = 0 } = element.querySelector(".data-table") ?? {};
  fill(element, ...children);
  if (!focused) return;
  element.querySelector(".data-table")?.scrollTo(scrollLeft, scrollTop);
  const same = element.querySelector(`[name="${CSS.escape(focused)}"]`);
  if (same instanceof HTMLElement) same.focus({ preventScroll: true });
}

let idCount = 0;
export const uniqueId = () => `centroidal-${++idCount}`;
