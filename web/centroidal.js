// The public module: `fit`, and the `<centroidal-demo>` element. Its types are in centroidal.d.ts.
import { engine } from "./engine/engine.js";

export { Engine, engine } from "./engine/engine.js";
export { EngineError } from "./engine/errors.js";
export { Session } from "./engine/session.js";

/**
 * @param {ArrayLike<number>} points
 * @param {Record<string, any>} options
 */
export async function fit(points, { signal, onStatus, onStep, ...options } = {}) {
  const watching = onStep ? { watch: true } : {};
  return engine.call("fit", { points, ...watching, ...options }, { signal, onStatus, onStep });
}
