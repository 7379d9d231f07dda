/// <reference lib="webworker" />
// Keeps one whole version of the site, for when the server is gone.
//
// Versions cannot mix. A page or script names each file that it needs by a hash of its content, and
// a version is put to use only once all of its files are kept and checked.

/** @type {{version: string, checksums: Record<string, string>, onDemand: string[]}} */
// @ts-expect-error: the build defines it.
const { version, checksums, onDemand } = RELEASE;
const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));
const { scope } = worker.registration;
// Several copies of the site may share an origin, and with it these caches.
const FAMILY = `centroidal ${scope} `;
const CACHE = FAMILY + version;
// It outlives versions, so that an update does not cost these large files again.
const LARGE_CACHE = `centroidal-large ${scope}`;
const HASHED = /\.[0-9a-f]{10}\.\w+$/;
const PATIENCE_MS = 2000;

worker.addEventListener("install", (event) => event.waitUntil(install()));
worker.addEventListener("activate", (event) => {
  event.waitUntil(worker.clients.claim().then(dropEarlierVersions));
});
worker.addEventListener("fetch", (event) => {
  const [address] = event.request.url.split(/[?#]/);
  if (event.request.method !== "GET" || !address.startsWith(scope)) return;
  const path = address.slice(scope.length) || "index.html";
  if (onDemand.includes(path)) event.respondWith(keptOnceFetched(event));
  else if (HASHED.test(path)) event.respondWith(keptOrFetched(event.request));
  else if (Object.hasOwn(checksums, path)) event.respondWith(fetchedOrKept(event.request, path));
});

async function install() {
  const paths = Object.keys(checksums);
  const responses = await Promise.all(paths.map(checked));
  await caches.delete(CACHE); // if it exists, so that the order of caches is the order of versions
  const cache = await caches.open(CACHE);
  await Promise.all(paths.map((path, i) => cache.put(scope + path, responses[i])));
  await worker.skipWaiting();
}

/**
 * A file of this version: from an earlier one if it is unchanged, or else from the server.
 * @param {string} path
 */
async function checked(path) {
  const integrity = checksums[path];
  /** @param {RequestCache} cache */
  const download = (cache) => fetch(scope + path, { cache, integrity });
  const isHashed = HASHED.test(path);
  const response =
    (isHashed && (await caches.match(scope + path))) ||
    (await download(isHashed ? "force-cache" : "no-cache").catch(() => download("no-store")));
  const body = await response.blob();
  if (!response.ok || !(integrity || (await body.text()).includes(version))) {
    throw new Error(`${path} is missing, or belongs to another version.`);
  }
  // A new response, because one that was redirected may not answer a navigation.
  return new Response(body, { headers: { "Content-Type": body.type } });
}

/**
 * Any version's copy will do, since the name fixes the content.
 * @param {Request} request
 */
async function keptOrFetched(request) {
  const isRetry = request.cache === "no-store";
  return (!isRetry && (await caches.match(request.url))) || fetch(request);
}

/**
 * A copy that turns out damaged is replaced by the page's next attempt.
 * @param {FetchEvent} event
 */
async function keptOnceFetched(event) {
  const kept = event.request.cache === "default" && (await caches.match(event.request.url));
  if (kept) return kept;
  const response = await fetch(event.request);
  if (response.ok) event.waitUntil(keepLarge(event.request.url, response.clone()).catch(() => {}));
  return response;
}

/** @type {(address: string, response: Response) => Promise<void>} */
async function keepLarge(address, response) {
  const cache = await caches.open(LARGE_CACHE);
  const stale = (await cache.keys()).filter(
    ({ url }) => !onDemand.includes(url.slice(scope.length)),
  );
  await Promise.all([cache.put(address, response), ...stale.map((each) => cache.delete(each))]);
}

/**
 * The server's, so that an update shows on the next visit. Ours if the server fails or is slow.
 * @param {Request} request
 * @param {string} path
 * @returns {Promise<Response>}
 */
async function fetchedOrKept(request, path) {
  const kept = await caches.match(scope + path, { cacheName: CACHE });
  if (!kept) return fetch(request);
  const fetched = fetch(request).then(
    (response) => (response.status < 400 ? response : kept),
    () => kept,
  );
  return Promise.race([fetched, new Promise((resolve) => setTimeout(resolve, PATIENCE_MS, kept))]);
}

/** An open tab may still load parts of its own version, so the last earlier one always stays. */
async function dropEarlierVersions() {
  if ((await worker.clients.matchAll({ type: "window" })).length > 1) return;
  const family = (await caches.keys()).filter((name) => name.startsWith(FAMILY));
  const stale = family.slice(0, Math.max(family.indexOf(CACHE) - 1, 0));
  await Promise.all(stale.map((name) => caches.delete(name)));
}
