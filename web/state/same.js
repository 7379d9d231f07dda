/** @param {any} value */
const isPlain = (value) =>
  Array.isArray(value) || (value != null && Object.getPrototypeOf(value) === Object.prototype);

/**
 * Plain data is compared by content. Files, typed arrays and sessions equal only themselves.
 * @param {any} a
 * @param {any} b
 * @returns {boolean}
 */
export function same(a, b) {
  if (Object.is(a, b)) return true;
  if (!isPlain(a) || !isPlain(b) || Array.isArray(a) !== Array.isArray(b)) return false;
  const keys = Object.keys(a);
  return keys.length === Object.keys(b).length && keys.every((key) => same(a[key], b[key]));
}

/**
 * @param {Record<string, any>} values
 * @param {readonly string[]} keys
 */
export const pick = (values, keys) => Object.fromEntries(keys.map((key) => [key, values[key]]));

/**
 * The keys of `after` whose values `before` does not share.
 * @param {Record<string, any>} before
 * @param {Record<string, any>} after
 */
export const changedKeys = (before, after) =>
  Object.keys(after).filter((key) => !same(before[key], after[key]));
