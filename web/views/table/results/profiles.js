// Each segment's averages and shares in the columns' own units, beside those of all rows.
import { format } from "d3";
import { html, styled } from "../../../controls/html.js";
import { remark } from "../../../controls/parts.js";
import { dataTable } from "../../../controls/table.js";
import { MOST_SHOWN, segmentLabel } from "../legend.js";

const MOST_CELLS = 3000;
/** In standard deviations: where a bar is full. */
const LONGEST_BAR = 2;

/**
 * @param {import("../result.js").Result} result
 * @param {import("../result.js").Legend} legend
 */
export function profileTables({ profiles }, legend) {
  const segments = [...legend.names.keys()].slice(0, MOST_SHOWN);

  /**
   * @param {string} label
   * @param {boolean} forms
   */
  function table(label, forms) {
    const all = profiles
      .filter((profile) => profile.forms === forms)
      .flatMap((profile) =>
        profile.measures.map((measure, i) => ({ profile, measure, isFirst: !i })),
      );
    const shown = all.slice(0, MOST_CELLS / segments.length);
    const rows = shown.map(({ profile, measure, isFirst }) => [
      [
        html`<span class=${isFirst ? "profile-column" : "unseen"}>${profile.column}</span>`,
        measure.level !== null && html`<span class="profile-level"> ${measure.level}</span>`,
      ],
      isFirst ? format(".0%")(profile.separation) : "",
      measure.overall,
      ...segments.map((j) => departure(measure.shown[j], measure.effects[j], legend.colors[j])),
    ]);
    const columns = [
      label,
      "Explained",
      "All rows",
      ...segments.map((j) => segmentLabel(legend, j)),
    ];
    return [
      rows.length > 0 &&
        html`<div class="profiles">${dataTable({ label, columns, rows, numeric: [1, 2] })}</div>`,
      shown.length < all.length &&
        remark("These are the most telling columns. The report has them all."),
    ];
  }

  return (
    profiles.length > 0 && [
      remark(
        "Averages, and shares for categories. A bar to the right is above the figure for all rows, and " +
          "one to the left below it. “Explained” is the part of a column’s variance that lies between segments.",
      ),
      table("Forms the segments", true),
      table("Only describes them", false),
    ]
  );
}

/**
 * @param {string} text
 * @param {number} effect
 * @param {string} color
 */
function departure(text, effect, color) {
  const reach = Math.max(-1, Math.min(1, effect / LONGEST_BAR));
  const style = { "--segment": color, "--reach": reach.toFixed(3) };
  const title = `${Math.abs(effect).toFixed(1)} standard deviations ${effect < 0 ? "below" : "above"} all rows`;
  const kind = Math.abs(effect) >= 0.5 ? "departure is-strong" : "departure";
  return html`<span class=${kind} title=${title} ${styled(style)}>${text || "–"}</span>`;
}
