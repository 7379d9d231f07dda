// The image view: reduce an image to k colours.
import "./image.css";
import { counted } from "../../charts/numbers.js";
import { el, fill } from "../../controls/element.js";
import { slider } from "../../controls/fields.js";
import { download, openingBar } from "../../controls/files.js";
import { createJob } from "../../controls/job.js";
import { button, folded, stack, viewHead } from "../../controls/parts.js";
import { namedAfter, takeawaySection } from "../../controls/saving.js";
import { settingControl } from "../../controls/setting.js";
import { assetFile } from "../../engine/assets.js";
import { Session } from "../../engine/session.js";
import { linkedSettings } from "../../state/address.js";
import { optionsOf } from "../../state/options.js";
import { createComparison } from "./compare.js";
import { decodeImage, LIMIT } from "./decode.js";
import { createLocks } from "./locks.js";
import { createPalette } from "./palette.js";
import { createReport } from "./report.js";
import { createRounds } from "./rounds.js";

/** @typedef {import("../../controls/job.js").How} How */
/** @typedef {{used: unknown, k: number, png: Blob}} Finished `used` is the settings' values */

const SAMPLE = { name: "pagoda.jpg", credit: "Photograph: danielbuechele, CC BY 2.0." };
const PALETTE_FILES = { css: "CSS", json: "JSON", gpl: "GPL (GIMP)" };
const USUAL_COUNTS = [2, 4, 8, 16, 32, 64, 128, 256];
/** Larger images are first reduced as a thumbnail. */
const MOST_PIXELS_AT_ONCE = 300_000;
/** The slower work waits this long, since a slider that has just moved will move again. */
const SETTLE_MS = 100;

/**
 * @param {HTMLElement} root
 * @returns {import("../view.js").View}
 */
export function mount(root) {
  const settings = linkedSettings("image", optionsOf("image.reduce"));
  const job = createJob({ floats: true });
  const comparison = createComparison();
  const caption = el("figcaption", { class: "muted small" });
  const locks = createLocks(settings);
  const palette = createPalette({ onSelect: comparison.showSegment, onToggleLock: locks.toggle });
  const report = createReport();
  const rounds = createRounds();
  /** @type {{file: File, session: Session, isLarge: boolean, finished?: Finished} | undefined} */
  let image;
  /** @type {AbortSignal | undefined} of work that will itself notice a change of settings */
  let drafting;
  let running = Promise.resolve();

  /**
   * Python keeps the image before until this one has been read, so a bad file loses nothing.
   * @param {File} file
   * @param {How} how
   */
  async function load(file, how, credit = "") {
    how.onStatus({ message: `Reading ${file.name}` });
    const decoded = await decodeImage(file, how.signal);
    const { width, height } = decoded;
    /** @param {string} colours */
    const present = (colours) => {
      const size = [width, height].map((side) => side.toLocaleString("en")).join(" × ");
      comparison.setOriginal(file, decoded);
      fill(caption, `${file.name}: ${size} pixels${colours}. ${credit}`);
    };
    if (!image) present("");
    const session = new Session();
    const { n_distinct: count } = await session.call("image.load", decoded, how).catch((error) => {
      session.release();
      throw error;
    });
    image?.session.release();
    image = { file, session, isLarge: width * height > MOST_PIXELS_AT_ONCE };
    present(`, ${counted(count, "colour")}`);
    palette.update([], []);
    rounds.element.hidden = true;
  }

  /**
   * @param {Session} session
   * @param {boolean} preview
   * @param {How} how
   */
  async function reduce(session, preview, how) {
    const locked = locks.locked();
    const result = await session.call("image.show", { ...settings.values, locked, preview }, how);
    comparison.setResult(result.picture, result.palette);
    palette.update(result.palette, locked);
    report.update(result);
    root.dataset.shows = preview ? "preview" : "result";
    return result;
  }

  /**
   * A draft at once, then the whole image, its file and its rounds.
   * @param {How} how
   * @param {(how: How) => Promise<void>} [open]
   */
  async function work(how, open) {
    let [used, result] = /** @type {[unknown, any]} */ ([undefined, undefined]);
    drafting = how.signal;
    try {
      await open?.(how);
      // Cancelling each draft for the next would show none while a slider is dragged.
      while (image && used !== settings.values) {
        used = settings.values;
        result = await reduce(image.session, image.isLarge, how);
      }
    } finally {
      if (drafting === how.signal) drafting = undefined;
    }
    if (!image) return;
    const { file, session, isLarge } = image;
    if (!open) await new Promise((resolve) => setTimeout(resolve, SETTLE_MS));
    if (isLarge) result = await reduce(session, false, how);
    const content = await session.call("image.export", { format: "png" }, how);
    const png = new Blob([content], { type: "image/png" });
    image.finished = { used, k: result.k, png };
    report.update(result, { before: file.size, after: png.size });
    root.dataset.shows = "file";
    const swapped = comparison.setFile(png, how.signal);
    rounds.show(await session.call("image.rounds", {}, how));
    await swapped;
  }

  /** @param {(how: How) => Promise<void>} [open] */
  function run(open) {
    if (open || !drafting || drafting.aborted) running = job.run((how) => work(how, open));
    return running;
  }

  /**
   * Waits for the whole image, and starts on it again if that work was cancelled.
   * @param {string} format
   */
  async function save(format) {
    await running;
    if (image?.finished?.used !== settings.values) await run();
    if (image?.finished?.used !== settings.values) return;
    const { file, session, finished } = image;
    const name = namedAfter(file.name, `${finished.k}-colours.${format}`);
    if (format === "png") return download(name, finished.png, finished.png.type);
    job.run(async (how) => download(name, await session.call("image.export", { format }, how)));
  }

  const counts = USUAL_COUNTS.map((k) => button(k, () => settings.set({ k })));
  const markCount = () => {
    for (const each of counts) each.ariaPressed = `${each.textContent === `${settings.values.k}`}`;
  };
  const panel = stack(
    report.element,
    el(
      "div",
      { class: "colour-count" },
      settingControl(settings, "k", { as: slider }),
      el("div", { class: "usual-counts", role: "group", "aria-label": "Usual counts" }, counts),
    ),
    settingControl(settings, "dither", { label: "Dither, to smooth gradients" }),
    locks.element,
    button("Download the PNG", () => save("png"), "primary"),
    folded(
      "Segments and start",
      settingControl(settings, "position_weight", {
        hint: "Above 0, each colour keeps to one area of the image.",
      }),
      settingControl(settings, "seed"),
    ),
  );
  const stage = stack(el("figure", null, comparison.element, caption), palette.element);
  root.append(
    viewHead(
      "Reduce an image to k colours",
      "Find its palette, see its segments, and save a smaller PNG.",
    ),
    openingBar({
      noun: "an image",
      formats: `PNG, JPEG or WebP, up to ${LIMIT}`,
      accept: "image/png,image/jpeg,image/webp",
      name: "image",
    }),
    el("div", { class: "workbench" }, stage, panel),
    takeawaySection(
      "The palette’s colours, for a style sheet, a program or an image editor.",
      Object.entries(PALETTE_FILES).map(([format, name]) =>
        button(`Palette as ${name}`, () => save(format)),
      ),
    ),
    rounds.element,
    job.element,
  );
  settings.subscribe(() => run());
  settings.subscribe(markCount);
  markCount();
  run(async (how) => load(await assetFile(SAMPLE.name, "image/jpeg"), how, SAMPLE.credit));
  return { openFile: (file) => run((how) => load(file, how)) };
}
