// Settings live in the address, as in `#learn?v=1&k=4`: after the #, which no server is sent.
import { Settings } from "./settings.js";

// Links must open in every later release, so each says how it was written.
const LINK_VERSION = "1";
// Browsers refuse an address that is rewritten more than about ten times a second.
const REWRITE_MS = 120;

/** @type {Map<string, Settings>} */
const linked = new Map();
let timer = 0;
let isOwed = false;
/** The address as it was last read or written here. */
let known = "";

export function readAddress(hash = location.hash) {
  const [, view, query] = hash.match(/^#?([^?]*)\??(.*)$/s) ?? ["", "", ""];
  return { view: view || "learn", query: new URLSearchParams(query) };
}

/**
 * The address of `view` as it now stands, from the # on.
 * @param {string} view
 */
export function hashOf(view, pairs = linked.get(view)?.spell() ?? []) {
  if (!pairs.length) return `#${view}`;
  const query = new URLSearchParams([["v", LINK_VERSION], ...pairs]).toString();
  return `#${view}?${query.replaceAll("%2C", ",")}`;
}

/**
 * A view's settings, read from the address and written back to it as they change.
 * @param {string} view
 * @param {import("./options.js").Option[]} options
 */
export function linkedSettings(view, options) {
  const settings = new Settings(options);
  const follow = () => {
    known = location.hash;
    const address = readAddress();
    if (address.view === view) settings.reset(settings.parse(address.query));
  };
  follow();
  linked.set(view, settings);
  settings.subscribe(rewrite);
  addEventListener("hashchange", follow);
  return settings;
}

/** @param {string} view */
export const settingsOf = (view) => linked.get(view);

/**
 * Puts the address of `view` in the bar, without a `hashchange`.
 * @param {string} view
 * @param {"pushState" | "replaceState"} [how]
 */
export function writeAddress(view, how = "replaceState") {
  history[how](null, "", hashOf(view));
  known = location.hash;
}

function rewrite() {
  isOwed = timer !== 0;
  if (isOwed) return;
  const { view } = readAddress();
  // An address that has just been entered, and whose `hashchange` is still to come, must stay.
  if (linked.has(view) && location.hash === known) writeAddress(view);
  timer = window.setTimeout(() => {
    timer = 0;
    if (isOwed) rewrite();
  }, REWRITE_MS);
}
