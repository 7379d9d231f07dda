/** A small, still stage. */
import { guard } from "lit-html/directives/guard.js";
import { html } from "../controls/html.js";
import { createStage } from "./stage/stage.js";

/**
 * A picture with its words. With `onPick` it is a button.
 * @param {import("./stage/stage.js").Scene} scene
 * @param {import("./stage/stage.js").Picture} picture
 * @param {{title: string, detail?: string, more?: string, isCurrent?: boolean, onPick?: () => void}} words
 */
export function thumbnail(scene, picture, { title, detail, more, isCurrent, onPick }) {
  const still = guard([scene, picture], () => {
    const stage = createStage({ label: title });
    stage.setScene({ firstNumber: 1, ...scene, axes: false, note: "" }, picture);
    stage.element.setAttribute("aria-hidden", "true");
    return stage.element;
  });
  const content = html`${still}<b>${title}</b>${detail && html`<span>${detail}</span>`}${
    more && html`<small>${more}</small>`
  }`;
  return onPick
    ? html`<button type="button" class="thumbnail" aria-current=${isCurrent && "true"}
        @click=${onPick}>${content}</button>`
    : html`<div class="thumbnail">${content}</div>`;
}

export const gallery = (/** @type {unknown[]} */ items) =>
  html`<div class="gallery">${items}</div>`;
