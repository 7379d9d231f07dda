// The footer's ways to take Centroidal offline: kept by the browser, installed, or as one file.
import { el } from "../controls/element.js";
import { button } from "../controls/parts.js";
import { isOneFile } from "../engine/assets.js";
import { engine } from "../engine/engine.js";

export function offlineTools() {
  if (isOneFile) return [];
  const status = el("p", { id: "offline-status", role: "status" });
  // Only once Python is in, so that keeping the rest does not slow the first visit.
  engine.addEventListener("change", () => engine.state === "ready" && keepSite(status));
  const example = { class: "button quiet", href: "example.html" };
  const oneFile = { class: "button quiet", href: "centroidal.html", download: "centroidal.html" };
  return [
    status,
    installButton(),
    el("a", example, "Embed it"),
    el("a", oneFile, "Download as one file"),
  ];
}

/** @param {HTMLElement} status */
async function keepSite(status) {
  try {
    await navigator.serviceWorker.register("sw.js");
  } catch {
    return; // refused on plain HTTP and in some frames and private windows, where the page still works
  }
  await navigator.serviceWorker.ready;
  status.textContent = "Ready for offline use.";
}

function installButton() {
  /** @type {any} */
  let offer;
  const install = button("Install", () => offer.prompt(), "quiet");
  install.hidden = true;
  addEventListener("beforeinstallprompt", (event) => {
    offer = event;
    install.hidden = false;
    offer.userChoice.then(() => install.setAttribute("hidden", ""));
  });
  return install;
}
