// The site's sentence encoder, fetched when topics by meaning first need it.

import { assetBytes, assetSize, isOneFile } from "../../engine/assets.js";

const NAME = "encoder.zip";
/** The one-file app has none, nor has a build that could not reach the hub. */
export const hasEncoder = !isOneFile && assetSize(NAME) > 0;
export const ENCODER_MB = Math.round((assetSize(NAME) + assetSize("onnxruntime.wasm")) / 1e6);

/** @type {Promise<File> | undefined} */
let fetched;
/** @type {import("../../state/job.js").How | undefined} */
let waiting;

/**
 * The user's own encoder, or else the site's if it has one.
 * @param {File | null} own
 * @param {import("../../state/job.js").How} how
 */
export async function encoderFor(own, how) {
  if (own || !hasEncoder) return own;
  waiting = how;
  const message = `Fetching the encoder (${ENCODER_MB} MB, once)`;
  fetched ??= assetBytes(NAME, (fraction) => waiting?.onStatus({ message, fraction })).then(
    (bytes) => new File([bytes], NAME),
    (error) => {
      fetched = undefined;
      throw error;
    },
  );
  return fetched;
}
