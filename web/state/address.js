// Keeps each view's settings and the browser's address in step.
import { batch, signal } from "@preact/signals-core";
import { watch } from "./derivation.js";
import { readLink, writeLink } from "./links.js";
import { same } from "./same.js";

// Safari throws if the address is rewritten more than 100 times in 30 seconds.
const REWRITE_MS = 320;

/** @type {Map<string, import("./store.js").Store>} */
const linked = new Map();
let timer = 0;
let isOwed = false;
/** The address as it was last read or written here. */
let known = "";

/** What was wrong with the link that was last followed. */
export const linkProblem = signal("");

export const viewInAddress = () => readLink(location.hash).view;

/**
 * The address of `view` as it now stands, from the # on.
 * @param {string} view
 */
export const hashOf = (view) => writeLink(view, linked.get(view)?.spell() ?? []);

/**
 * @param {string} view
 * @param {import("./store.js").Store} store may hold kept work, which a bare address leaves alone
 * @param {boolean} hasWork
 * @param {string} hash the address by which the view was first reached
 */
export function link(view, store, hasWork, hash) {
  /** @type {(hash: string, how: "set" | "amend") => void} */
  function follow(hash, how) {
    known = location.hash;
    const { view: named, pairs, problem = "" } = readLink(hash);
    if (named !== view) return;
    linkProblem.value = problem;
    const settings = store.completed(store.parse(pairs));
    if (!same(settings, store.settings)) store[how]({ ...settings, isFromLink: true });
  }
  linked.set(view, store);
  known = location.hash;
  if (!hasWork || readLink(hash).pairs.length) follow(hash, hasWork ? "set" : "amend");
  if (!hasWork) store.markSaved();
  let isFirst = !hasWork;
  watch(
    () => store.settings,
    () => {
      if (!isFirst) rewrite();
      isFirst = false;
    },
  );
  addEventListener("hashchange", () => follow(location.hash, "set"));
}

/**
 * Puts the address of `view` in the bar, without a `hashchange`.
 * @param {string} view
 * @param {"pushState" | "replaceState"} [how]
 */
export function writeAddress(view, how = "replaceState") {
  if (hashOf(view) !== location.hash) history[how](null, "", hashOf(view));
  known = location.hash;
}

/**
 * Makes a change from which the browser's Back returns.
 * @param {string} view
 * @param {() => void} change
 */
export function asNewEntry(view, change) {
  batch(() => {
    writeAddress(view);
    change();
    writeAddress(view, "pushState");
  });
}

function rewrite() {
  isOwed = timer !== 0;
  if (isOwed) return;
  const view = viewInAddress();
  // An address that has just been entered, and whose `hashchange` is still to come, must stay.
  if (linked.has(view) && location.hash === known) writeAddress(view);
  timer = window.setTimeout(() => {
    timer = 0;
    if (isOwed) rewrite();
  }, REWRITE_MS);
}
