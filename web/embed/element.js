// `<centroidal-demo>`: a live figure for any page, in a shadow root that keeps its styles apart.
import styles from "#generated/element-styles.json" with { type: "json" };
import { isSupported, TOO_OLD } from "../app/support.js";
import { hasThemes } from "../charts/colors.js";
import { ATTRIBUTES } from "./attributes.js";
import { createDemo } from "./demo.js";

const TAG = "centroidal-demo";

const apology = () =>
  class extends HTMLElement {
    constructor() {
      super();
      this.attachShadow({ mode: "open" }).appendChild(document.createElement("p")).append(TOO_OLD);
    }
  };

export function defineElement() {
  // Workers have no elements, and a page may hold the script twice.
  if (!globalThis.customElements || customElements.get(TAG)) return;
  if (!isSupported()) return customElements.define(TAG, apology());
  // Adopted, not inline, so that the host's policy needs no `style-src`.
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(styles);

  class DemoElement extends HTMLElement {
    static observedAttributes = ATTRIBUTES;
    #root = Object.assign(document.createElement("div"), { className: "demo" });
    /** @type {ReturnType<typeof createDemo> | undefined} */
    #demo;
    /** @type {import("../types.js").CentroidalDemo["points"]} */
    #points;
    #isStale = false;

    constructor() {
      super();
      const shadow = this.attachShadow({ mode: "open" });
      shadow.adoptedStyleSheets = [sheet];
      shadow.append(this.#root, Object.assign(document.createElement("slot"), { name: "caption" }));
      // A page may have set it before this script arrived, which would hide the accessor.
      const early = Object.getOwnPropertyDescriptor(this, "points");
      Reflect.deleteProperty(this, "points");
      this.#points = early?.value;
    }

    get points() {
      return this.#points;
    }

    set points(points) {
      this.#points = points;
      this.#redrawSoon();
    }

    play() {
      this.#demo?.player()?.play();
    }

    pause() {
      this.#demo?.player()?.pause();
    }

    /** @param {number} index */
    seek(index) {
      this.#demo?.player()?.seek(Math.trunc(index) || 0, true);
    }

    connectedCallback() {
      this.#redrawSoon();
    }

    disconnectedCallback() {
      this.#redrawSoon();
    }

    /** @param {string} name */
    attributeChangedCallback(name) {
      if (name === "theme") this.#applyTheme();
      else this.#redrawSoon();
    }

    /** Once, however many attributes a script sets in a row. */
    #redrawSoon() {
      if (!this.#isStale) queueMicrotask(() => this.#redraw());
      this.#isStale = true;
    }

    #redraw() {
      this.#isStale = false;
      this.#demo?.dispose();
      this.#demo = undefined;
      if (!this.isConnected) return;
      const attributes = new Map([...this.attributes].map(({ name, value }) => [name, value]));
      const demo = createDemo(
        attributes,
        this.#points ?? attributes.get("points"),
        (name, detail) => {
          const event = new CustomEvent(name, { detail, bubbles: true, composed: true });
          if (demo === this.#demo) this.dispatchEvent(event);
        },
      );
      this.#demo = demo;
      this.#applyTheme();
      this.#root.replaceChildren(demo.element);
    }

    /** The attribute, or else the page's own `color-scheme`, or else the reader's system. */
    #applyTheme() {
      const asked = this.getAttribute("theme")?.trim().toLowerCase();
      const ofPage = /light|dark/.test(getComputedStyle(this).colorScheme)
        ? "inherit"
        : "light dark";
      if (!hasThemes) return;
      this.#root.style.colorScheme = asked === "light" || asked === "dark" ? asked : ofPage;
    }
  }
  customElements.define(TAG, DemoElement);
}
