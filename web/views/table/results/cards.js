// One card for each segment: its name, which can be edited, its size and what sets it apart.

import { counted, formatPercent } from "../../../charts/numbers.js";
import { el } from "../../../controls/element.js";
import { remark } from "../../../controls/parts.js";
import { MOST_SHOWN } from "../legend.js";

/**
 * @param {import("../result.js").Result} result
 * @param {import("../result.js").Legend} legend
 * @param {(segment: number, name: string) => void} onRename an empty name means the suggested one
 */
export function segmentCards(result, legend, onRename) {
  const cards = result.sizes.slice(0, MOST_SHOWN).map((size, segment) => {
    const label = `Name of segment ${segment}`;
    const name = el("textarea", {
      rows: 1,
      "aria-label": label,
      maxlength: 200,
      spellcheck: "false",
    });
    name.value = legend.names[segment];
    name.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || event.isComposing) return;
      event.preventDefault();
      name.blur();
    });
    name.addEventListener("change", () => {
      const typed = name.value.replace(/\s+/g, " ").trim();
      name.value = typed || result.names[segment];
      onRename(segment, typed);
    });
    const share = size / result.n_rows;
    return el(
      "li",
      {
        class: "segment-card",
        style: { "--segment": legend.colors[segment], "--share": `${share}` },
      },
      el("div", { class: "segment-title" }, el("span", { class: "segment-number" }, segment), name),
      el(
        "p",
        { class: "segment-size" },
        el("b", null, formatPercent(share)),
        ` ${counted(size, "row")}`,
      ),
      el(
        "ul",
        null,
        result.traits[segment].map((trait) => el("li", null, trait)),
      ),
    );
  });
  return [
    el("ol", { class: "segment-cards" }, cards),
    result.k > MOST_SHOWN &&
      remark(`The first ${MOST_SHOWN} are shown. The downloads hold all ${result.k}.`),
  ];
}
