// One card for each segment: its name, which can be edited, its size and what sets it apart.
import { counted, formatPercent } from "../../../charts/numbers.js";
import { html, styled } from "../../../controls/html.js";
import { remark } from "../../../controls/parts.js";
import { typed } from "../../../controls/typing.js";
import { same } from "../../../state/same.js";
import { MOST_SHOWN } from "../legend.js";

/** @param {KeyboardEvent & {target: HTMLElement}} event */
function endOnEnter(event) {
  if (event.key !== "Enter" || event.isComposing) return;
  event.preventDefault();
  event.target.blur();
}

/**
 * @param {import("../result.js").Shown} segments
 * @param {import("../segmenting.js").Name[]} given which the legend may not have caught up with
 * @param {(segment: number, name: string) => void} onRename an empty name means the suggested one
 */
export function segmentCards({ result, legend }, given, onRename) {
  const cards = result.sizes.slice(0, MOST_SHOWN).map((size, segment) => {
    const share = size / result.n_rows;
    const own = given.findLast(({ portrait }) => same(portrait, result.portraits[segment]));
    const write = (/** @type {string} */ text) =>
      onRename(segment, text.replace(/\s+/g, " ").trim());
    return html`<li class="segment-card" ${styled({ "--segment": legend.colors[segment], "--share": share })}>
      <div class="segment-title">
        <span class="segment-number">${segment}</span>
        <textarea rows="1" aria-label="Name of segment ${segment}" maxlength="200" spellcheck="false"
          @keydown=${endOnEnter} ${typed(own?.name ?? legend.names[segment], write)}></textarea>
      </div>
      <p class="segment-size"><b>${formatPercent(share)}</b> ${counted(size, "row")}</p>
      <ul>${result.traits[segment].map((trait) => html`<li>${trait}</li>`)}</ul>
    </li>`;
  });
  return [
    html`<ol class="segment-cards">${cards}</ol>`,
    result.k > MOST_SHOWN &&
      remark(`The first ${MOST_SHOWN} are shown. The downloads hold all ${result.k}.`),
  ];
}
