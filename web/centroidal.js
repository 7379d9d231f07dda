// The public module: `fit`, `predict` and the `<centroidal-demo>` element. Its types are in types.d.ts.
import { defineElement } from "./embed/element.js";
import { engine } from "./engine/engine.js";

export { Engine, engine } from "./engine/engine.js";
export { EngineError } from "./engine/errors.js";
export { Session } from "./engine/session.js";

defineElement();

const given = (/** @type {unknown} */ rows) =>
  rows instanceof Blob ? { source: rows } : { points: rows };

/** @type {typeof import("./types.js").fit} */
export async function fit(rows, { signal, onStatus, onStep, ...options } = {}) {
  return engine.call(
    "fit",
    { ...options, ...given(rows), watch: !!onStep },
    { signal, onStatus, onStep },
  );
}

/** @type {typeof import("./types.js").predict} */
export async function predict(rows, { n_clusters, centers, metric, pieces }, { signal } = {}) {
  const fitted = { n_clusters, centers, metric, pieces };
  return engine.call("fit.predict", { ...given(rows), fitted }, { signal });
}
