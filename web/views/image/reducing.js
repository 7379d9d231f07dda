// From a file to its pixels, their reduction, its PNG and its rounds.
import { fileOf } from "../../engine/assets.js";
import { Session } from "../../engine/session.js";
import { Derivation } from "../../state/derivation.js";
import { lockedOf } from "./colours.js";
import { decodeImage, isReadingNoisy } from "./decode.js";

/**
 * @typedef {{blob: File, width: number, height: number, session?: Session, isNoisy?: boolean}} Original
 * @typedef {{hex: string, rgba: number[], share: number}} Colour
 * @typedef {{indices: Uint8Array, width: number, height: number}} Picture
 * @typedef {{k: number, palette: Colour[], picture: Picture, error: number, psnr: number | null,
 *   bit_depth: number}} Summary
 * @typedef {{summary: Summary, session?: Session}} Reduced a draft has no session
 */

/** Larger images are first reduced as a thumbnail. */
const MOST_PIXELS_AT_ONCE = 300_000;
/** The slower work waits this long, since a slider that has just moved will move again. */
const SETTLE_MS = 100;
/** Cancelling each draft for the next would show none while a slider is dragged. */
const PATIENCE_MS = 1000;

/** @param {import("../../state/store.js").Store} store */
export function createReducing(store) {
  const root = new Session();

  /** @type {Derivation<any, Original>} */
  const image = new Derivation({
    inputs: () => store.values.file,
    async work(file, how) {
      how.onStatus({ message: `Reading ${file.name}` });
      const blob = await fileOf(file);
      let mayDraft = !image.result;
      const session = await root.next("image.load", { file }, how, async ({ signal }) => {
        const decoded = await decodeImage(blob, signal);
        // The first image need not wait for Python. A later one may yet be refused.
        if (mayDraft) how.onDraft({ blob, width: decoded.width, height: decoded.height });
        mayDraft = false;
        return decoded;
      });
      const { width, height } = session.value;
      return { blob, width, height, session, isNoisy: await isReadingNoisy() };
    },
    onRefusal: (error) => store.retract(["file"], error),
  });

  /** @type {Derivation<{image: Original, options: Record<string, any>}, Reduced>} */
  const reduction = new Derivation({
    inputs: () =>
      image.current && {
        image: image.current,
        options: { ...store.settings, locked: lockedOf(store.values.locked) },
      },
    async work({ image: { session: loaded = root, width, height }, options }, how) {
      if (width * height > MOST_PIXELS_AT_ONCE) {
        const isFirst = reduction.result?.inputs.image.session !== loaded;
        how.onDraft({
          summary: await loaded.call("image.show", { ...options, preview: true }, how),
        });
        if (!isFirst) await new Promise((resolve) => setTimeout(resolve, SETTLE_MS));
      }
      const session = await loaded.next("image.show", options, how);
      return { summary: session.value, session };
    },
    patience: (next, running) => (next.image === running.image ? PATIENCE_MS : 0),
  });

  /** @type {Derivation<Reduced, Blob>} */
  const png = new Derivation({
    inputs: () => reduction.current,
    async work({ session = root }, how) {
      return new Blob([await session.call("image.export", { format: "png" }, how)], {
        type: "image/png",
      });
    },
    rest: ({ summary: { picture } }) =>
      picture.indices.length > MOST_PIXELS_AT_ONCE ? 0 : SETTLE_MS,
  });

  /** @type {Derivation<{image?: Original, session?: Session}, import("./rounds.js").Rounds>} */
  const rounds = new Derivation({
    inputs: () => png.current && { image: image.current, session: reduction.current?.session },
    work: ({ session = root }, how) => session.call("image.rounds", {}, how),
  });

  return { image, reduction, png, rounds };
}
