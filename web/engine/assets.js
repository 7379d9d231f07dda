// The files that the page loads on demand: from its own folder, or from inside the one-file build.
import manifest from "#generated/assets.json" with { type: "json" };
import { EngineError } from "./errors.js";
import { gunzip } from "./gzip.js";

/** @type {Record<string, {path: string, size: number}>} */
const places = manifest;
const STALL_MS = 30_000;

/** The folder that holds the site, wherever the page that uses it may be. */
export const siteFolder = new URL(".", import.meta.url);

/** @param {string} name */
export const assetSize = (name) => places[name].size;

/**
 * An asset, to be read with `.json()`, `.text()` or `.arrayBuffer()`.
 * @param {string} name
 */
export async function loadAsset(name) {
  return new Response(await unpackedAsset(name));
}

/**
 * An asset as if the user had dropped it.
 * @param {string} name
 */
export async function assetFile(name, type = "") {
  return new File([await unpackedAsset(name)], name.split("/").at(-1) ?? name, { type });
}

/** @param {string} name */
async function unpackedAsset(name) {
  const attempt = async (fresh = false) => gunzip(await packedAsset(name, { fresh }), name);
  return attempt().catch(() => attempt(true));
}

/**
 * An asset's bytes, still gzipped. `fresh` replaces the browser's copy, which may be damaged.
 * @param {string} name
 * @param {{fresh?: boolean, onBytes?: (count: number) => void}} [options]
 * @returns {Promise<Uint8Array<ArrayBuffer>>}
 */
export async function packedAsset(name, { fresh = false, onBytes } = {}) {
  const inlined = document.getElementById(`asset:${name}`);
  if (inlined instanceof HTMLScriptElement) return fromBase64(inlined.text);
  // Private windows fail simultaneous fetches that both write to the cache.
  return download(name, fresh ? "reload" : "default", onBytes).catch(() =>
    download(name, "no-store", onBytes),
  );
}

/**
 * @param {string} name
 * @param {RequestCache} cache
 * @param {(count: number) => void} [onBytes]
 */
async function download(name, cache, onBytes) {
  const { path, size } = places[name];
  const stalled = new AbortController();
  const wait = () => setTimeout(() => stalled.abort(), STALL_MS);
  let timer = wait();
  let cause = "Check the connection, then try again.";
  try {
    const response = await fetch(new URL(path, siteFolder), { cache, signal: stalled.signal });
    if (!response.ok || !response.body) {
      cause = `The server answered ${response.status}. If the site was updated, reload the page.`;
      throw new Error(cause);
    }
    const bytes = new Uint8Array(size);
    const reader = response.body.getReader();
    let count = 0;
    for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
      bytes.set(chunk.value, count);
      count += chunk.value.length;
      onBytes?.(count);
      clearTimeout(timer);
      timer = wait();
    }
    return bytes;
  } catch {
    throw new EngineError("load", `${name} could not be downloaded. ${cause}`);
  } finally {
    clearTimeout(timer);
  }
}

/** @param {string} text */
function fromBase64(text) {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  return bytes;
}
