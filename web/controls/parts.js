// Small pieces that hold none of the user's inputs.
import { keyed } from "lit-html/directives/keyed.js";
import { isOneFile } from "../engine/assets.js";
import { html, styled } from "./html.js";

/**
 * @param {unknown} text
 * @param {(event: any) => unknown} onClick
 * @param {{look?: "primary" | "quiet", disabled?: boolean, label?: string, title?: string | false,
 *   pressed?: boolean}} [how] a view has one primary button
 */
export const button = (text, onClick, { look, disabled, label, title, pressed } = {}) =>
  html`<button type="button" class=${look} ?disabled=${disabled} aria-label=${label} title=${title}
    aria-pressed=${pressed !== undefined && `${pressed}`} @click=${onClick}>${text}</button>`;

export const QUIET = /** @type {const} */ ({ look: "quiet" });

/**
 * Rare options, folded away.
 * @param {unknown} summary
 * @param {unknown} content
 * @param {boolean} [isChanged] so that nothing takes effect out of sight
 */
export const folded = (summary, content, isChanged) =>
  html`<details class="folded">
    <summary><span>${summary}</span>${isChanged && html`<small>changed</small>`}</summary>
    ${stack(content)}
  </details>`;

/**
 * As `folded`, for content that is costly to draw and holds no input: it is drawn only while open.
 * @param {string} summary
 * @param {import("@preact/signals-core").Signal<string[]>} open the summaries of those that are
 * @param {() => unknown} content
 */
export function lazilyFolded(summary, open, content) {
  const toggle = (/** @type {any} */ { target }) => {
    open.value = [
      ...open.value.filter((each) => each !== summary),
      ...(target.open ? [summary] : []),
    ];
  };
  const isOpen = open.value.includes(summary);
  return html`<details class="folded" ?open=${isOpen} @toggle=${toggle}>
    <summary><span>${summary}</span></summary>${isOpen && stack(content())}
  </details>`;
}

/** @param {...unknown} children */
export const stack = (...children) => html`<div class="stack">${children}</div>`;

/** @param {...unknown} children */
export const row = (...children) => html`<div class="row">${children}</div>`;

/** @param {...unknown} children */
export const columns = (...children) => html`<div class="columns">${children}</div>`;

/**
 * The manual opens in a tab of its own, so that the work in this one stays.
 * @type {(title: string, lead: string, manualPage: string) => unknown}
 */
export const viewHead = (title, lead, manualPage) =>
  html`<header class="view-head"><h1>${title}</h1>
    <p>${lead} ${!isOneFile && html`<a href="manual/${manualPage}.html" target="_blank">How to</a>`}</p>
  </header>`;

/** @type {(title: string, ...children: unknown[]) => unknown} */
export const section = (title, ...children) =>
  html`<section class="section"><h2>${title}</h2>${children}</section>`;

/** @param {string} text */
export const remark = (text) => html`<p class="muted small remark">${text}</p>`;

/**
 * Once dismissed, it stays away until its message changes or its cause has ended.
 * @param {"note" | "warning" | "error"} kind
 * @param {string} message
 * @param {...unknown} more
 */
export function notice(kind, message, ...more) {
  const dismiss = (/** @type {any} */ { target }) => target.parentElement.toggleAttribute("hidden");
  return keyed(
    message,
    html`<div class="notice is-${kind}" role=${kind === "error" && "alert"}>
      <div><p>${message}</p>${more}</div>
      <button type="button" class="quiet" aria-label="Dismiss" @click=${dismiss}></button>
    </div>`,
  );
}

/** @param {string[]} warnings */
export const warningList = (warnings) => warnings.map((warning) => notice("warning", warning));

/**
 * Headline numbers, as pairs of a name and a value.
 * @param {[string, unknown][]} pairs
 */
export const figures = (pairs) =>
  html`<dl class="figures">
    ${pairs.map(([name, value]) => html`<div><dt>${name}</dt><dd>${value}</dd></div>`)}
  </dl>`;

/** @param {string} color */
export const swatch = (color) =>
  html`<span class="swatch" ${styled({ background: color })}></span>`;

/** @param {string} path on a grid of 20 by 20 */
export const icon = (path) =>
  html`<svg class="icon" viewBox="0 0 20 20" aria-hidden="true"><path d=${path}></path></svg>`;

const SAID_MS = 1500;

/**
 * Plain HTTP has no clipboard, and gets no button.
 * @param {string} text
 * @param {boolean} [disabled]
 */
export function copyButton(text, disabled) {
  const copy = async (/** @type {any} */ { target }) => {
    target.textContent = await navigator.clipboard.writeText(text).then(
      () => "Copied",
      () => "Not allowed here",
    );
    setTimeout(() => target.replaceChildren("Copy"), SAID_MS);
  };
  return (
    navigator.clipboard &&
    html`<button type="button" ?disabled=${disabled} @click=${copy}>Copy</button>`
  );
}
