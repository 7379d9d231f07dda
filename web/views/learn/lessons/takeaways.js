/** What a reader can take away from the stage: its picture, and the Python that repeats its run. */
import { stageAsPng, stageAsSvg } from "../../../charts/stage/export.js";
import { copyButton } from "../../../controls/copy.js";
import { el } from "../../../controls/element.js";
import { download } from "../../../controls/files.js";
import { button, folded, row } from "../../../controls/parts.js";

/** @param {import("../figure.js").Figure} figure */
export function createTakeaways(figure) {
  const { stage } = figure.playback;
  const code = el("code");
  const copy = copyButton(() => code.textContent);
  const script = button("Save as a script", () => download("k-means.py", `${code.textContent}\n`));
  const python = folded("Show the Python", el("pre", { tabindex: 0 }, code), row(copy, script));
  const saveSvg = () => download("k-means.svg", stageAsSvg(stage), "image/svg+xml");
  const savePng = async () => download("k-means.png", await stageAsPng(stage), "image/png");
  const pictures = row(button("Save SVG", saveSvg, "quiet"), button("Save PNG", savePng, "quiet"));
  return {
    element: el("div", { class: "learn-takeaways" }, python, pictures),

    /** @param {import("../presets.js").Watched} run */
    update(run) {
      code.textContent = run.python || "# There are no points yet.";
    },
  };
}
