// A small, still map of one plan, to stand beside others.
import { Directive, directive } from "lit-html/directive.js";
import { createStage } from "../../../charts/stage/stage.js";
import { same } from "../../../state/same.js";
import { flatten } from "./projection.js";

/**
 * @typedef {import("./map.js").World} World
 * @typedef {Awaited<ReturnType<typeof import("./basemap.js").loadBasemap>> | undefined} Basemap
 */

const MOST_DRAWN = 4000;

class Miniature extends Directive {
  #stage = createStage({ label: "Map of a scenario" });
  /** @type {unknown} */
  #shown;

  /** @type {(world: World, basemap: Basemap, plan: import("../shapes.js").Compared, fades: boolean) => HTMLElement} */
  render(world, basemap, plan, fades) {
    if (same(this.#shown, [world, basemap, plan, fades])) return this.#stage.element;
    this.#shown = [world, basemap, plan, fades];
    const stride = Math.ceil(world.order.length / MOST_DRAWN);
    const rows = world.order.filter((_, i) => i % stride === 0);
    const scene = {
      points: Float64Array.from(
        rows.flatMap((row) => [world.places[2 * row], world.places[2 * row + 1]]),
      ),
      sizes: Float64Array.from(rows, (row) => world.customers.demand[row]),
      bounds: world.home,
      axes: false,
      underlay: basemap?.drawLand,
    };
    this.#stage.setScene(scene, {
      centers: flatten(
        world.flattening,
        plan.sites.flatMap((site) => site.position),
      ),
      labels: Int32Array.from(rows, (row) => plan.labels[row]),
      faded: fades ? Int32Array.from(rows, (row) => 1 - plan.changed[row]) : undefined,
    });
    return this.#stage.element;
  }
}

export const miniature = directive(Miniature);
