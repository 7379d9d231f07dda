/** How numbers and counts are written. */
import { format } from "d3";

/**
 * Five significant digits, or every whole one, with thousands marked.
 * @param {number} value
 */
export function formatNumber(value) {
  const size = Math.abs(value);
  if (size >= 1e15 || (size > 0 && size < 1e-4)) return format(".4~e")(value);
  return format(size >= 1e4 ? ",.0f" : ",.5~r")(value);
}

/** Short enough for an axis: 1.5k, 20M. */
export const formatTick = format("~s");

/** @param {number | null | undefined} share from 0 to 1 */
export function formatPercent(share) {
  if (share == null) return "–";
  return share > 0 && share < 0.0005 ? "<0.1%" : format(".1%")(share);
}

/**
 * "1 row", "1,200 rows".
 * @param {number} count
 * @param {string} noun
 */
export const counted = (count, noun) =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
