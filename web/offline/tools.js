// The footer's ways to take Centroidal elsewhere: kept by the browser, installed, embedded or as one file.
import { signal } from "@preact/signals-core";
import { html } from "../controls/html.js";
import { button, QUIET } from "../controls/parts.js";
import { isOneFile } from "../engine/assets.js";
import { engine } from "../engine/engine.js";

/** Returns their template. */
export function offlineTools() {
  if (isOneFile) return () => {};
  const [isKept, offer] = [signal(false), signal(/** @type {any} */ (undefined))];
  // Only once Python is in, so that keeping the rest does not slow the first visit.
  engine.addEventListener("change", async () => {
    if (engine.state === "ready") isKept.value = await keepSite();
  });
  addEventListener("beforeinstallprompt", async (event) => {
    offer.value = event;
    await offer.value.userChoice;
    offer.value = undefined;
  });
  // The guides open in tabs of their own, so that the work in this one stays.
  return () => html`
    <p id="offline-status" role="status">${isKept.value && "Ready for offline use."}</p>
    ${offer.value && button("Install", () => offer.value.prompt(), QUIET)}
    <a class="button quiet" href="manual/index.html" target="_blank">Manual</a>
    <a class="button quiet" href="example.html" target="_blank">Embed it</a>
    <a class="button quiet" href="centroidal.html" download="centroidal.html">Download as one file</a>`;
}

async function keepSite() {
  try {
    await navigator.serviceWorker.register("sw.js");
  } catch {
    return false; // refused on plain HTTP and in some frames and private windows
  }
  await navigator.serviceWorker.ready;
  return true;
}
