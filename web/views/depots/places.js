// The places that were not found or are uncertain, each with a way to correct it.
import { formatPercent } from "../../charts/numbers.js";
import { selectBox } from "../../controls/fields.js";
import { html } from "../../controls/html.js";
import { remark } from "../../controls/parts.js";
import { dataTable } from "../../controls/table.js";
import { typed } from "../../controls/typing.js";

const HELP =
  "Correct a place with a postcode, a town and its region, or a latitude and longitude. Your file stays as it is.";

/** @type {(store: import("../../state/store.js").Store, customers?: import("./shapes.js").Customers) => unknown} */
export function placesSection(store, customers) {
  if (!customers?.doubts.length) return;
  const { corrections } = store.values;
  // In a fixed order, so that a row stays under the hand that corrects it.
  const doubts = customers.doubts.toSorted((a, b) => b.share - a.share || a.lines[0] - b.lines[0]);
  const rows = doubts.map(({ place, is_placed, finding, count, lines, share, choices }) => {
    const value = Object.hasOwn(corrections, place) ? corrections[place] : "";
    function correct(/** @type {string} */ text) {
      const { [place]: _, ...others } = store.values.corrections;
      store.set({ corrections: text.trim() ? { ...others, [place]: text } : others });
    }
    const labels = Object.fromEntries(choices.map(({ correction, label }) => [correction, label]));
    return [
      place,
      is_placed ? finding : html`<b>Left out:</b> ${finding}`,
      lines.join(", ") + (count > lines.length ? ` and ${count - lines.length} more` : ""),
      formatPercent(share),
      html`<div class="row">${
        choices.length > 0 &&
        selectBox({
          label: `Which town is ${place}`,
          choices: ["", ...Object.keys(labels)],
          labels: { "": "Choose a town", ...labels },
          value,
          onChange: correct,
        })
      }<input type="text" aria-label="Correct ${place}" autocomplete="off" ${typed(value, correct)}></div>`,
    ];
  });
  const columns = ["Place", "Finding", "Rows", "Share of demand", "Correction"];
  return html`<section class="section depots-places">
    <h2>Places to check</h2>${remark(HELP)}
    ${dataTable({ label: "Places to check", columns, rows, numeric: [3] })}
  </section>`;
}
