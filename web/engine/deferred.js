/**
 * `Promise.withResolvers`, which Safari has only from 17.4.
 * @template Value
 * @returns {Deferred<Value>}
 */
export function deferred() {
  /** @type {any} */
  const ends = {};
  ends.promise = new Promise((resolve, reject) => Object.assign(ends, { resolve, reject }));
  return ends;
}

/**
 * @template Value
 * @typedef {{promise: Promise<Value>, resolve(value: Value): void, reject(error: unknown): void}} Deferred
 */
