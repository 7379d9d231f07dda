import { EngineError } from "./errors.js";

/**
 * Gzip ends in a checksum, so this is also where a damaged download is found.
 * @param {Uint8Array<ArrayBuffer>} packed
 * @param {string} name
 */
export async function gunzip(packed, name) {
  try {
    const stream = new Response(packed).body?.pipeThrough(new DecompressionStream("gzip"));
    return await new Response(stream).arrayBuffer();
  } catch {
    throw new EngineError("load", `${name} arrived damaged. Try again.`);
  }
}
