// The files that the page loads on demand: from its own folder, or from inside the one-file build.
import manifest from "#generated/assets.json" with { type: "json" };
import { EngineError } from "./errors.js";

/** @type {Record<string, {path: string, size: number, unpackedSize: number}>} */
const places = manifest;
const STALL_MS = 30_000;
const BASE64_CHUNK = 1 << 19; // a multiple of four, which decodes without holding up a frame

export const isOneFile = Boolean(
  globalThis.document?.querySelector("meta[name=centroidal-one-file]"),
);

/** The folder that holds the site, wherever the page that uses it may be. */
export const siteFolder = new URL(".", import.meta.url);

/** @param {string} name */
export const assetSize = (name) => places[name]?.size ?? 0;

/**
 * An asset, to be read with `.json()`, `.text()` or `.arrayBuffer()`.
 * @param {string} name
 */
export async function loadAsset(name) {
  return new Response(await assetBytes(name));
}

/**
 * Has the service worker keep an asset that it does not keep unasked.
 * @param {string} name
 */
export function keepOffline(name) {
  if (isOneFile || !navigator.serviceWorker?.controller) return;
  fetch(new URL(places[name].path, siteFolder), { priority: "low" }).catch(() => {});
}

/** @typedef {{name: string, isAsset: true}} Asset one of the site's files, not yet fetched */

/**
 * @param {string} name
 * @returns {Asset}
 */
export const asset = (name) => ({ name, isAsset: true });

/**
 * An asset as if the user had dropped it.
 * @param {File | Asset} file
 */
export const fileOf = async (file) =>
  "isAsset" in file ? new File([await assetBytes(file.name)], file.name) : file;

/**
 * @param {string} name
 * @param {(fraction: number) => void} [onProgress]
 */
export function assetBytes(name, onProgress) {
  if (isOneFile && name.startsWith("arro3")) {
    const message = "The one-file app has no Parquet. Use CSV or XLSX, or the full site.";
    return Promise.reject(new EngineError("load", message));
  }
  if (isOneFile && name === "onnxruntime.wasm") {
    const message =
      "The one-file app needs the encoder.zip of the full site, which has its runtime.";
    return Promise.reject(new EngineError("load", message));
  }
  // The second attempt replaces a damaged copy in the browser's cache. The third is for private
  // windows, which fail simultaneous fetches that write to that cache.
  return read(name, "default", onProgress)
    .catch(() => read(name, "reload", onProgress))
    .catch(() => read(name, "no-store", onProgress));
}

/**
 * Unpacks an asset as it arrives. Gzip ends in a checksum, so any damage is found here.
 * @param {string} name
 * @param {RequestCache} cache
 * @param {(fraction: number) => void} [onProgress]
 */
async function read(name, cache, onProgress) {
  const stalled = new AbortController();
  const wait = () => setTimeout(() => stalled.abort(), STALL_MS);
  let timer = wait();
  let problem = "could not be downloaded. Check the connection, then try again.";
  try {
    const response = await open(name, { cache, signal: stalled.signal });
    if (!response.ok || !response.body) {
      problem = `is not on the server (${response.status}). If the site has been updated, reload.`;
      throw new Error(problem);
    }
    problem = "arrived damaged or incomplete. Check the connection, then try again.";
    const reader = response.body.pipeThrough(new DecompressionStream("gzip")).getReader();
    const bytes = new Uint8Array(places[name].unpackedSize);
    let count = 0;
    for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
      bytes.set(chunk.value, count);
      count += chunk.value.length;
      onProgress?.(count / bytes.length);
      clearTimeout(timer);
      timer = wait();
    }
    return bytes;
  } catch {
    throw new EngineError("load", `The file ${name} ${problem}`);
  } finally {
    clearTimeout(timer);
  }
}

/**
 * @param {string} name
 * @param {RequestInit} how
 */
async function open(name, how) {
  if (!isOneFile) return fetch(new URL(places[name].path, siteFolder), how);
  // The app starts while the browser is still reading the assets that follow it.
  if (document.readyState === "loading") {
    await new Promise((resolve) => document.addEventListener("DOMContentLoaded", resolve));
  }
  return new Response(decoded(document.getElementById(`asset:${name}`)?.textContent ?? ""));
}

/** @param {string} base64 */
function decoded(base64) {
  let start = 0;
  return new ReadableStream({
    async pull(controller) {
      await new Promise((resolve) => (document.hidden ? resolve(null) : setTimeout(resolve)));
      const binary = atob(base64.slice(start, start + BASE64_CHUNK));
      const bytes = new Uint8Array(binary.length);
      for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
      controller.enqueue(bytes);
      start += BASE64_CHUNK;
      if (start >= base64.length) controller.close();
    },
  });
}
