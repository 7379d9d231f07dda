// The public module: `fit`, and the `<centroidal-demo>` element. Its types are in types.d.ts.
import { defineElement } from "./embed/element.js";
import { engine } from "./engine/engine.js";

export { Engine, engine } from "./engine/engine.js";
export { EngineError } from "./engine/errors.js";
export { Session } from "./engine/session.js";

defineElement();

/** @type {typeof import("./types.js").fit} */
export async function fit(rows, { signal, onStatus, onStep, ...options } = {}) {
  const given = rows instanceof Blob ? { source: rows } : { points: rows };
  return engine.call(
    "fit",
    { ...options, ...given, watch: !!onStep },
    { signal, onStatus, onStep },
  );
}
