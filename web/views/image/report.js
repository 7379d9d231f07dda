// What the reduction cost and saved.
import { format } from "d3";
import { formatPercent } from "../../charts/numbers.js";
import { el, fill } from "../../controls/element.js";
import { figures, stack } from "../../controls/parts.js";

/** @typedef {{error: number, psnr: number | null, bit_depth: number, k: number}} Summary */

/** @param {number} bytes */
const size = (bytes) => format(".3~s")(bytes).replace(/[kMG]?$/, (unit) => ` ${unit}B`);

export function createReport() {
  const numbers = el("div");
  const sentence = el("p", { class: "muted small" });
  const element = stack(numbers, sentence);
  element.classList.add("image-report");

  /**
   * @param {Summary} [summary]
   * @param {{before: number, after: number}} [bytes] known once the file is ready
   */
  function update(summary, bytes) {
    const psnr = summary?.psnr?.toFixed(1);
    fill(
      numbers,
      figures([
        ["OKLab error", summary ? format(".3~r")(summary.error) : "–"],
        ["RGB PSNR", psnr ? `${psnr} dB` : summary ? "Exact" : "–"],
        ["File size", bytes ? size(bytes.after) : "–"],
      ]),
    );
    const error =
      summary?.error === 0
        ? "The palette holds every colour."
        : "The error is the mean squared distance.";
    const file =
      bytes &&
      `The ${summary?.bit_depth}-bit PNG is ${formatPercent(bytes.after / bytes.before)} of the original’s ${size(bytes.before)}.`;
    fill(sentence, summary && `${error} ${file ?? ""}`);
  }

  update();
  return { element, update };
}
