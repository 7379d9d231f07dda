// The cuts on offer, from coarse to fine, each as the segments on show would fall into it.

import { formatPercent } from "../../../charts/numbers.js";
import { html, styled } from "../../../controls/html.js";

/** @type {(segments: import("../result.js").Shown, onSelect: (k: number) => void) => unknown} */
export function cutList({ result: { choice, flows, k }, legend }, onSelect) {
  if (!choice || choice.cuts.length < 2) return;
  /** @param {[number, number][]} parts */
  function block(parts) {
    const total = parts.reduce((sum, [, share]) => sum + share, 0);
    const told = parts.filter(([, share]) => share > total / 20);
    const title = told.map(([j, share]) => `${formatPercent(share / total)} ${legend.names[j]}`);
    return html`<span title=${title.join("\n")} ${styled({ "flex-grow": 100 * total })}>${parts.map(
      ([j, share]) =>
        html`<i ${styled({ "flex-grow": (100 * share) / total, background: legend.colors[j] })}></i>`,
    )}</span>`;
  }
  const cuts = choice.cuts.map(
    (
      cut,
    ) => html`<button type="button" class="cut" aria-pressed=${`${cut.k === k}`} @click=${() => onSelect(cut.k)}>
      <b>${cut.k} segments</b>
      <span class="cut-bar" aria-hidden="true" ${styled({ "--blocks": cut.k })}>${flows[cut.k]?.map(block)}</span>
      <small>${cut.k === choice.k && "Our pick. "}${cut.merit}</small>
    </button>`,
  );
  return html`<div class="cuts" role="group" aria-label="Other cuts">${cuts}</div>`;
}
