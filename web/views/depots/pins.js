// Which depots are pinned: today's table, and over it what the user has done by hand.
import { same } from "../../state/same.js";

/**
 * @typedef {import("./shapes.js").Site} Site
 *
 * @typedef {object} Pin
 * @property {number} number of its row and its marker, which it keeps
 * @property {Site} site unpinned only for one of today's depots that the user has let go
 * @property {string} [origin] which of today's depots it is, or was before it moved
 * @property {boolean} [isMoved]
 * @property {boolean} [hasOwnCapacity] typed by the user, and not from a table
 *
 * @typedef {Pin & {planned?: number}} Row `planned` is its place in the plan on show
 */

/** @param {Site[]} today */
function originsOf(today) {
  /** @type {Map<string, number>} */
  const seen = new Map();
  return today.map((site) => {
    const key = JSON.stringify([site.name, site.position]);
    seen.set(key, (seen.get(key) ?? 0) + 1);
    return { site, origin: `${key}${seen.get(key)}` };
  });
}

/**
 * The pins in force, by number. An edit of one of today's depots goes when that depot does.
 * @param {Pin[]} edits
 * @param {Site[]} today
 * @returns {Pin[]}
 */
export function pinsOf(edits, today) {
  const listed = originsOf(today);
  const isLive = (/** @type {Pin} */ { origin, isMoved, site }) =>
    site.pinned && (!origin || isMoved || listed.some((each) => each.origin === origin));
  const pins = edits.filter(isLive);
  const isFree = (/** @type {number} */ number) => pins.every((pin) => pin.number !== number);
  const untouched = listed
    .filter(({ site }) => site.pinned)
    .map((pin, number) => ({ ...pin, number }))
    .filter(({ origin }) => edits.every((edit) => edit.origin !== origin));
  const displaced = untouched.filter(({ number }) => !isFree(number));
  pins.push(...untouched.filter(({ number }) => isFree(number)));
  for (const pin of displaced) {
    let number = 0;
    while (!isFree(number)) number += 1;
    pins.push({ ...pin, number });
  }
  return pins.sort((a, b) => a.number - b.number);
}

/**
 * The depots to show and to edit: those of a plan, which may be out of date, under the present pins.
 * @param {Pin[]} pins
 * @param {Site[]} sites
 * @param {Site[]} today
 * @returns {Row[]}
 */
export function rowsOf(pins, sites, today) {
  const listed = originsOf(today);
  const waiting = new Set(pins);
  const rows = sites.map((site, number) => {
    // A pin whose number is beyond the plan's was given one of the free numbers.
    const pin =
      pins.find((each) => each.number === number) ??
      [...waiting].find(
        (each) =>
          each.number >= sites.length && site.pinned && same(each.site.position, site.position),
      );
    const place = { number, planned: number };
    if (!pin) {
      const { origin } = listed.find((each) => same(each.site.position, site.position)) ?? {};
      return { ...place, origin, site: { ...site, pinned: false } };
    }
    waiting.delete(pin);
    return { ...pin, ...place, was: pin.number };
  });
  return [...rows, ...waiting];
}

/**
 * Today's depots that are neither pinned nor in the plan, as rows by which they can be pinned again.
 * @param {Row[]} rows
 * @param {Site[]} today
 * @returns {Row[]}
 */
export function closedRows(rows, today) {
  const isOpen = (/** @type {Site} */ site) =>
    rows.some((row) => same(row.site.position, site.position));
  const pinned = rows.filter(({ site }) => site.pinned).map(({ number }) => number);
  let number = 0;
  while (pinned.includes(number)) number += 1;
  return originsOf(today)
    .filter(({ site, origin }) => !isOpen(site) && rows.every((row) => row.origin !== origin))
    .map(({ site, origin }) => ({ number, origin, site: { ...site, pinned: false } }));
}

/**
 * `edits`, after a change to one row.
 * @param {Pin[]} edits
 * @param {Row & {was?: number}} row
 * @param {Partial<Site>} changes
 * @returns {Pin[]}
 */
export function edited(edits, { number, origin, isMoved, hasOwnCapacity, site, was }, changes) {
  const pin = {
    number,
    origin,
    site: { ...site, pinned: true, ...changes },
    isMoved: Boolean(isMoved || changes.position),
    hasOwnCapacity: "capacity" in changes ? changes.capacity !== null : Boolean(hasOwnCapacity),
  };
  const isReplaced = (/** @type {Pin} */ edit) =>
    (origin && edit.origin === origin) ||
    (edit.site.pinned && (edit.number === number || edit.number === was));
  const others = edits.filter((edit) => !isReplaced(edit));
  return pin.site.pinned || origin ? [...others, pin] : others;
}

/**
 * The edits that turn today's pins into those of a saved plan.
 * @param {Site[]} sites
 * @param {Site[]} today
 * @returns {Pin[]}
 */
export function savedPins(sites, today) {
  const listed = originsOf(today);
  const usual = listed.filter(({ site }) => site.pinned);
  // A pin that is as the table has it is no edit, and so follows a later table.
  const isEdit = (/** @type {Pin} */ { number }) => !same(sites[number], usual[number]?.site);
  const pins = sites
    .map((site, number) => {
      const key = (/** @type {Site} */ { name, position }) => [name, position];
      const own = listed.filter((each) => same(key(each.site), key(site)));
      const origin = own.length === 1 ? own[0].origin : undefined;
      return { number, origin, site, hasOwnCapacity: site.capacity !== null };
    })
    .filter(({ site }) => site.pinned);
  const released = usual
    .map(({ site, origin }, number) => ({ number, origin, site: { ...site, pinned: false } }))
    .filter(isEdit);
  const edits = pins.filter(isEdit);
  return [
    ...released.filter(({ origin }) => edits.every((pin) => pin.origin !== origin)),
    ...edits,
  ];
}
