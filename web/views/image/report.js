// What the reduction cost and saved, and its files.
import { format } from "d3";
import { el, fill } from "../../controls/element.js";
import { button, figures, row, stack } from "../../controls/parts.js";

/** @typedef {{error: number, psnr: number | null, bit_depth: number, k: number}} Summary */

const PALETTE_FILES = { css: "CSS", json: "JSON", gpl: "GIMP" };

/** @param {number} bytes */
const size = (bytes) => format(".3~s")(bytes).replace(/[kMG]?$/, (unit) => ` ${unit}B`);

/** @param {(format: string) => void} onExport */
export function createReport(onExport) {
  const numbers = el("div");
  const sentence = el("p", { class: "muted small" });
  const buttons = [
    button("Download PNG", () => onExport("png"), "primary"),
    ...Object.entries(PALETTE_FILES).map(([kind, name]) =>
      Object.assign(
        button(name, () => onExport(kind)),
        { title: `Download the palette: .${kind}` },
      ),
    ),
  ];
  const element = stack(numbers, sentence, row(buttons));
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
      `The ${summary?.bit_depth}-bit PNG is ${share(bytes)} of the original's ${size(bytes.before)}.`;
    fill(sentence, summary && `${error} ${file ?? ""}`);
  }

  update();
  return { element, update };
}

/** @param {{before: number, after: number}} bytes */
const share = ({ before, after }) => format(after < before / 10 ? ".2~p" : ",.0%")(after / before);
