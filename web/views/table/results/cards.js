// One card for each segment: its name, which can be edited, its figures, and what can be done to it.

import { counted, formatPercent } from "../../../charts/numbers.js";
import { selectBox } from "../../../controls/fields.js";
import { html, styled } from "../../../controls/html.js";
import { button, remark, row } from "../../../controls/parts.js";
import { typed } from "../../../controls/typing.js";
import { same } from "../../../state/same.js";
import { MOST_SHOWN } from "../legend.js";
import { sparkline } from "./trend.js";

/**
 * @typedef {object} Actions
 * @property {(segment: number, name: string) => void} rename an empty name means the suggested one
 * @property {(segment: number) => void} browse
 * @property {(edit: string) => void} [edit] absent while the cards are out of date
 */

/** Each card lists all the others to merge with. */
const MOST_MERGED = 40;

/** @param {KeyboardEvent & {target: HTMLElement}} event */
function endOnEnter(event) {
  if (event.key !== "Enter" || event.isComposing) return;
  event.preventDefault();
  event.target.blur();
}

/**
 * @param {import("../result.js").Shown} segments
 * @param {import("../segmenting.js").Name[]} given which the legend may not have caught up with
 * @param {number | null | undefined} browsed
 * @param {Actions} actions
 */
export function segmentCards({ result, legend }, given, browsed, { rename, browse, edit }) {
  /** @param {number} segment */
  function edits(segment) {
    const others = legend.names.flatMap((name, j) =>
      j === segment ? [] : [[`${j}`, `${j} ${name}`]],
    );
    const disabled = !edit;
    return [
      button("Split", () => edit?.(`split ${segment}`), {
        look: "quiet",
        disabled,
        label: `Split segment ${segment}`,
      }),
      others.length > 0 &&
        others.length < MOST_MERGED &&
        selectBox({
          label: `Merge segment ${segment} with`,
          value: "",
          disabled,
          choices: ["", ...others.map(([j]) => j)],
          labels: { "": "Merge with…", ...Object.fromEntries(others) },
          onChange: (other) => other && edit?.(`merge ${segment} ${other}`),
        }),
    ];
  }

  const cards = result.sizes.slice(0, MOST_SHOWN).map((size, segment) => {
    const [share, rule, outcome] = [
      size / result.n_rows,
      result.rules[segment],
      result.outcome?.segments[segment],
    ];
    const own = given.findLast(({ portrait }) => same(portrait, result.portraits[segment]));
    const write = (/** @type {string} */ text) => rename(segment, text.replace(/\s+/g, " ").trim());
    const open = (/** @type {any} */ { target }) =>
      target.closest("textarea, button, select") || getSelection()?.toString() || browse(segment);
    return html`<li class=${segment === browsed ? "segment-card is-browsed" : "segment-card"} @click=${open}
      ${styled({ "--segment": legend.colors[segment], "--share": share })}>
      <div class="segment-title">
        <span class="segment-number">${segment}</span>
        <textarea rows="1" aria-label="Name of segment ${segment}" maxlength="200" spellcheck="false"
          title="Type over the name to change it"
          @keydown=${endOnEnter} ${typed(own?.name ?? legend.names[segment], write)}></textarea>
      </div>
      ${outcome && html`<p class="segment-outcome"><b>${outcome.text}</b> ${outcome.interval && html`<span title="95% interval">(${outcome.interval})</span>`}</p>`}
      <p class="segment-size"><b>${formatPercent(share)}</b> ${counted(size, "row")}</p>
      <p class="segment-sentence">${result.sentences[segment] || result.traits[segment].join(" ")}</p>
      ${result.trend && sparkline(result.trend, segment)}
      ${rule && html`<p class="segment-rule">${rule.text} <span>(${rule.account})</span></p>`}
      ${row(
        button("Rows", () => browse(segment), {
          look: "quiet",
          label: `Rows of segment ${segment}`,
        }),
        result.can_edit && edits(segment),
      )}
    </li>`;
  });
  /** @type {(label: string, items: unknown[]) => unknown} */
  const list = (label, items) => html`<ol class="segment-cards" aria-label=${label}>${items}</ol>`;
  const themes = result.themes.map(({ name, topics }, at) => {
    const share = topics.reduce((total, j) => total + result.sizes[j], 0) / result.n_rows;
    return html`<details class="folded theme" ?open=${!at}>
      <summary><span>${name}</span> <small>${counted(topics.length, "topic")}, ${formatPercent(share)}</small></summary>
      ${list(
        name,
        topics.map((j) => cards[j]),
      )}
    </details>`;
  });
  return [
    themes.length ? html`<div>${themes}</div>` : list("The segments", cards),
    result.k > MOST_SHOWN &&
      remark(`The first ${MOST_SHOWN} are shown. The downloads hold all ${result.k}.`),
  ];
}
