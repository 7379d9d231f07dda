/** A small, still stage. */
import { createStage } from "../../charts/stage/stage.js";
import { el } from "../../controls/element.js";

/**
 * A picture with its words. With `onPick` it is a button.
 * @param {import("../../charts/stage/stage.js").Scene} scene
 * @param {import("../../charts/stage/stage.js").Picture} picture
 * @param {{title: string, detail?: string, onPick?: () => void}} words
 */
export function thumbnail(scene, picture, { title, detail, onPick }) {
  const stage = createStage({ label: title });
  stage.setScene({ firstNumber: 1, ...scene, axes: false, note: "" }, picture);
  stage.element.ariaHidden = "true";
  const content = [stage.element, el("b", null, title), detail && el("span", null, detail)];
  return onPick
    ? el("button", { type: "button", class: "learn-thumbnail", onclick: onPick }, content)
    : el("div", { class: "learn-thumbnail" }, content);
}
