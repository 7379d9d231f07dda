// Everything under the stage: the segments, the reasons for them, and the ways to take them away.
import { el, fill } from "../../../controls/element.js";
import { createJob } from "../../../controls/job.js";
import { folded, remark, section } from "../../../controls/parts.js";
import { createSaving, takeawaySection } from "../../../controls/saving.js";
import { legendOf } from "../legend.js";
import { segmentCards } from "./cards.js";
import { createChoice } from "./choice.js";
import { exampleSections } from "./examples.js";
import { profileSection } from "./profiles.js";
import { createSilhouettePlot } from "./silhouette.js";

/**
 * @param {object} options
 * @param {import("../../../engine/session.js").Session} options.session
 * @param {() => string} options.sourceName
 * @param {(k: number) => void} options.onSelectK
 * @param {(legend: import("../result.js").Legend) => void} options.onLegend when names or colours change
 */
export function createResults({ session, sourceName, onSelectK, onLegend }) {
  const [renaming, saving] = [createJob(), createSaving(session, "table.export", sourceName)];
  const [cards, profiles, examples] = [el("div", { class: "stack" }), el("div"), el("div")];
  const [choice, plot, plotNote] = [createChoice(onSelectK), createSilhouettePlot(), remark()];
  const fit = section("How well each row fits", plotNote, plot.element);
  const buttons = [
    saving.button("Rows as CSV", "csv", "clusters.csv"),
    saving.button("Rows as XLSX", "xlsx", "clusters.xlsx"),
    saving.button("Report", "report", "report.html"),
    saving.button("Model", "model", "model.json"),
    saving.button("SQL", "sql", "model.sql"),
  ];
  const methods = el("p", { class: "prose methods" });
  const element = el(
    "div",
    null,
    section(
      "The segments",
      remark(
        "Type over a name to change it. Names and colours stay with their rows when you run again.",
      ),
      cards,
      renaming.element,
    ),
    profiles,
    choice.element,
    fit,
    examples,
    takeawaySection(
      "Your rows come back unaltered and in order, with each one’s cluster, its name and its distance.",
      buttons,
      saving.element,
      folded("The methods, in a paragraph", methods),
    ),
  );

  /** @param {import("../result.js").Result} result */
  function showNamed(result) {
    const [legend, { silhouettes }] = [legendOf(result), result.findings];
    fill(profiles, profileSection(result, legend));
    fill(examples, exampleSections(result, legend));
    fit.hidden = !silhouettes;
    if (silhouettes) {
      plot.update(silhouettes, legend);
      plotNote.textContent =
        "Near 1, a row is deep inside its segment; below 0, it is nearer to another. The dashed " +
        `line is the mean silhouette, ${silhouettes.score.toFixed(2)}. ${silhouettes.note}`;
    }
    onLegend(legend);
  }

  return {
    element,

    /**
     * Segments that no longer match the controls can be read, but not named or saved.
     * @param {boolean} isLocked
     */
    lock(isLocked) {
      for (const part of [cards, ...buttons]) part.inert = isLocked;
    },

    /** @param {import("../result.js").Result} result */
    show(result) {
      /** @type {(segment: number, name: string) => void} */
      const rename = (segment, name) => {
        result.own_names[segment] = name;
        renaming.run((how) => session.call("table.rename", { names: result.own_names }, how));
        showNamed(result);
      };
      fill(cards, segmentCards(result, legendOf(result), rename));
      choice.update(result);
      showNamed(result);
      methods.textContent = result.methods;
      for (const each of buttons) {
        each.disabled = !result.exports.includes(each.value);
        each.title = each.disabled
          ? "This needs a method with centres among the table’s own columns."
          : "";
      }
    },
  };
}
