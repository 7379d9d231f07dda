/** What a reader can take away from the stage: its picture, and the Python that repeats its run. */
import { stageAsPng, stageAsSvg } from "../../charts/stage/export.js";
import { download } from "../../controls/files.js";
import { html } from "../../controls/html.js";
import { marked } from "../../controls/job.js";
import { button, copyButton, folded, row } from "../../controls/parts.js";

/** @param {import("./figure.js").Figure} figure */
export function takeaways({ job, playback: { stage } }) {
  const code = job.result?.value.run.python || "# There are no points yet.";
  const disabled = !job.current;
  const script = button("Save as a script", () => download("k-means.py", `${code}\n`), {
    disabled,
  });
  const saveSvg = () => download("k-means.svg", stageAsSvg(stage), "image/svg+xml");
  const savePng = async () => download("k-means.png", await stageAsPng(stage), "image/png");
  return html`<div class="learn-takeaways">
    ${folded("Show the Python", [
      marked(job, html`<pre tabindex="0"><code>${code}</code></pre>`),
      row(copyButton(code, disabled), script),
    ])}
    ${row(
      button("Save SVG", saveSvg, { look: "quiet", disabled }),
      button("Save PNG", savePng, { look: "quiet", disabled }),
    )}
  </div>`;
}
