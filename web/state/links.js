// The text of a link, as in `#learn?v=1&k=4`: after the #, which no server is sent.
import { deflateSync, inflateSync, strFromU8, strToU8 } from "fflate";

/** @typedef {[string, string][]} Pairs */

// Links must open in every later release, so each says how it was written. In version 2, the long
// values are deflated together into `z`, whose length in characters is `size`.
const [PLAIN, PACKED] = ["1", "2"];
const LONGEST_PLAIN = 1000;
const LONGEST_UNPACKED = 1 << 21;
const CUT_SHORT =
  "This link was cut short or changed, as some mail and chat programs do to long ones, so its " +
  "points are missing. Ask for the whole link, perhaps in a text file.";
const TOO_NEW = "This link is from a newer Centroidal, and may not show all it should. Reload.";

/** @param {Pairs} pairs */
const queryOf = (pairs) => new URLSearchParams(pairs).toString().replaceAll("%2C", ",");

/**
 * @param {string} view
 * @param {Pairs} pairs
 */
export function writeLink(view, pairs) {
  if (!pairs.length) return `#${view}`;
  const long = pairs.filter(([, text]) => text.length > LONGEST_PLAIN);
  if (!long.length) return `#${view}?${queryOf([["v", PLAIN], ...pairs])}`;
  const base64 = btoa(strFromU8(deflateSync(strToU8(queryOf(long))), true));
  const packed = base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
  const short = pairs.filter((pair) => !long.includes(pair));
  return `#${view}?${queryOf([["v", PACKED], ...short, ["size", `${packed.length}`], ["z", packed]])}`;
}

/**
 * @param {string} hash
 * @returns {{view: string, pairs: Pairs, problem?: string}}
 */
export function readLink(hash) {
  const [, name, text] = hash.match(/^#?([^?]*)\??(.*)$/s) ?? ["", "", ""];
  const query = new URLSearchParams(text);
  const link = { view: name || "learn", pairs: [...query] };
  if (Number(query.get("v")) > Number(PACKED)) return { ...link, problem: TOO_NEW };
  if (query.get("v") !== PACKED) return link;
  const long = unpacked(query.get("z") ?? "", Number(query.get("size")));
  return long ? { ...link, pairs: [...query, ...long] } : { ...link, problem: CUT_SHORT };
}

/** @type {(packed: string, size: number) => URLSearchParams | undefined} */
function unpacked(packed, size) {
  if (!size || packed.length < size) return;
  try {
    const base64 = packed.slice(0, size).replaceAll("-", "+").replaceAll("_", "/");
    const out = new Uint8Array(LONGEST_UNPACKED);
    return new URLSearchParams(strFromU8(inflateSync(strToU8(atob(base64), true), { out })));
  } catch {
    return;
  }
}
