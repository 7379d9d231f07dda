// The image view: reduce an image to k colours.
import "./image.css";
import { computed, signal } from "@preact/signals-core";
import { format } from "d3";
import { counted, formatPercent } from "../../charts/numbers.js";
import { slider } from "../../controls/fields.js";
import { download, openingBar, previousSettings } from "../../controls/files.js";
import { html, show } from "../../controls/html.js";
import { jobView, marked } from "../../controls/job.js";
import { button, figures, folded, notice, stack, viewHead } from "../../controls/parts.js";
import { namedAfter, takeawaySection } from "../../controls/saving.js";
import { settingControl } from "../../controls/setting.js";
import { asset } from "../../engine/assets.js";
import { Downloads } from "../../state/downloads.js";
import { Store } from "../../state/store.js";
import { optionsOf } from "../../state/tasks.js";
import { createComparison } from "./compare.js";
import { LIMIT } from "./decode.js";
import { createLocks, toggleLock } from "./locks.js";
import { paletteView } from "./palette.js";
import { createReducing } from "./reducing.js";
import { createRounds } from "./rounds.js";

const SAMPLE = { file: asset("pagoda.jpg"), credit: "Photograph: danielbuechele, CC BY 2.0." };
const PALETTE_FILES = { css: "CSS", json: "JSON", gpl: "GPL (GIMP)" };
const USUAL_COUNTS = [2, 4, 8, 16, 32, 64, 128, 256];
const KIND = {
  noun: "an image",
  formats: `PNG, JPEG or WebP, up to ${LIMIT}`,
  accept: "image/png,image/jpeg,image/webp",
  name: "image",
};
const NOISY =
  "This browser alters the pixels that a page reads, to guard against fingerprinting, so flat " +
  "colours cannot come back unchanged. Turn that off for this site, or use an ordinary window.";

export const createStore = () =>
  new Store(optionsOf("image.reduce"), { blank: { file: SAMPLE.file } });

/** @type {import("../view.js").ViewModule["mount"]} */
export function mount(root, store) {
  const downloads = new Downloads(store);
  const { image, reduction, png, rounds } = createReducing(store);
  const jobs = [image, reduction, png, downloads, rounds];
  const [comparison, locks, roundsView] = [createComparison(), createLocks(store), createRounds()];
  /** The number and the colour of the entry whose segment is shown. */
  const picked = signal({ entry: -1, hex: "" });

  /** What is on show may be out of date, but is never of another image. */
  const shown = computed(() => {
    const isOnShow = image.matches || image.phase === "running";
    const original = isOnShow ? image.result?.value : undefined;
    const { inputs, value } = reduction.result ?? {};
    const reduced = original && inputs?.image === original ? value : undefined;
    const file = reduced && png.result?.inputs === reduced ? png.result.value : undefined;
    const frames =
      original && rounds.result?.inputs.image === original ? rounds.result.value : undefined;
    return { original, reduced, locked: inputs?.options.locked ?? [], file, frames };
  });

  /** @param {string} kind */
  function save(kind) {
    const [reserved, { name }] = [reduction.reserve(), store.values.file];
    downloads.add(async (how) => {
      const reduced = await reserved(how);
      if (!reduced?.session) return;
      const made = kind === "png" && png.result?.inputs === reduced && png.result.value;
      const content = made || (await reduced.session.call("image.export", { format: kind }, how));
      download(
        namedAfter(name, `${reduced.summary.k}-colours.${kind}`),
        content,
        kind === "png" ? "image/png" : undefined,
      );
    });
  }

  show(root, () => {
    const { original, reduced, locked, file, frames } = shown.value;
    const palette = reduced?.summary.palette ?? [];
    const { entry, hex } = picked.value;
    const selected =
      palette[entry]?.hex === hex ? entry : palette.findIndex((each) => each.hex === hex);
    const select = (/** @type {number} */ next) => {
      picked.value = { entry: next, hex: palette[next]?.hex ?? "" };
    };
    const disabled = !image.current || reduction.phase === "failed";
    const stage =
      !reduced || !reduction.matches
        ? "nothing"
        : file
          ? "file"
          : reduced.session
            ? "result"
            : "preview";
    if (root.dataset.shows !== stage) root.dataset.shows = stage;
    const counts = USUAL_COUNTS.map((k) =>
      button(k, () => store.set({ k }), { pressed: k === store.values.k }),
    );
    const tag = !reduction.matches ? "Out of date: " : stage === "preview" ? "Draft: " : "";
    return html`${viewHead("Reduce an image to k colours", "Find its palette, see its segments, and save a smaller PNG.", "image")}
      <div class="stack source">
        ${openingBar(KIND)}${previousSettings(store)}${original?.isNoisy && notice("warning", NOISY)}
      </div>
      <div class="workbench">
        ${stack(
          html`<figure class="image-figure">
            ${comparison({ original, summary: reduced?.summary, file, selected, tag })}
            <figcaption class="muted small">${original && caption(original)}</figcaption>
          </figure>`,
          reduced &&
            marked(
              reduction,
              paletteView(palette, locked, selected, select, (colour) => toggleLock(store, colour)),
            ),
        )}
        ${stack(
          marked(
            reduced ? reduction : { matches: true },
            report(reduced?.summary, original?.blob, file),
          ),
          html`<div class="colour-count">
            ${settingControl(store, "k", { as: slider })}
            <div class="usual-counts" role="group" aria-label="Usual counts">${counts}</div>
          </div>`,
          settingControl(store, "dither", { label: "Dither, to smooth gradients" }),
          locks(),
          button("Download the PNG", () => save("png"), { look: "primary", disabled }),
          folded(
            "Segments and start",
            [
              settingControl(store, "position_weight", {
                hint: "Above 0, each colour keeps to one area of the image.",
              }),
              settingControl(store, "seed"),
            ],
            store.differs(["position_weight", "seed"]),
          ),
        )}
      </div>
      ${takeawaySection(
        "The palette’s colours, for a style sheet, a program or an image editor.",
        Object.entries(PALETTE_FILES).map(([kind, name]) =>
          button(`Palette as ${name}`, () => save(kind), { disabled }),
        ),
      )}
      ${roundsView(frames, rounds.matches)}${jobView(jobs, { view: root, store })}`;
  });
  return { jobs, openFile: (file) => store.startOver({ file }) };
}

/** @param {import("./reducing.js").Original} original */
function caption({ blob, width, height, session }) {
  const size = [width, height].map((side) => side.toLocaleString("en")).join(" × ");
  const colours = session ? `, ${counted(session.value.n_distinct, "colour")}` : "";
  const credit = blob.name === SAMPLE.file.name && !blob.type ? SAMPLE.credit : "";
  return `${blob.name}: ${size} pixels${colours}. ${credit}`;
}

/** @param {Blob} file */
const sizeOf = ({ size }) => format(".3~s")(size).replace(/[kMG]?$/, (unit) => ` ${unit}B`);

/**
 * What the reduction cost and saved.
 * @type {(summary?: import("./reducing.js").Summary, before?: Blob, after?: Blob) => unknown}
 */
function report(summary, before, after) {
  const psnr = summary?.psnr?.toFixed(1);
  const error =
    summary?.error === 0
      ? "The palette holds every colour."
      : "The error is the mean squared distance.";
  const saving =
    before &&
    after &&
    `The ${summary?.bit_depth}-bit PNG is ${formatPercent(after.size / before.size)} of the original’s ${sizeOf(before)}.`;
  return html`<div class="stack image-report">
    ${figures([
      ["OKLab error", summary ? format(".3~r")(summary.error) : "–"],
      ["RGB PSNR", psnr ? `${psnr} dB` : summary ? "Exact" : "–"],
      ["File size", after ? sizeOf(after) : "–"],
    ])}
    <p class="muted small">${summary && error} ${saving}</p>
  </div>`;
}
