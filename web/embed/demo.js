// What one `<centroidal-demo>` shows: the teaching figure, and the controls that its author chose.
import { signal } from "@preact/signals-core";
import { pictureAt } from "../charts/recording.js";
import { inUnits } from "../charts/stage/axes.js";
import { undoButtons, undoByKeys } from "../controls/history.js";
import { html, show } from "../controls/html.js";
import { errorNotice, jobView, marked } from "../controls/job.js";
import { siteFolder } from "../engine/assets.js";
import { engine } from "../engine/engine.js";
import { EngineError } from "../engine/errors.js";
import { Derivation, watch } from "../state/derivation.js";
import { writeLink } from "../state/links.js";
import { Store } from "../state/store.js";
import { CONTROLS, GENERATING } from "../views/learn/controls.js";
import { createFigure } from "../views/learn/figure.js";
import { OPTIONS, presetOf } from "../views/learn/presets.js";
import { controlsOf, flagOf, TABLE_OPTIONS, valuesOf } from "./attributes.js";
import { readPoints } from "./points.js";

/**
 * @typedef {import("./attributes.js").Attributes} Attributes
 * @typedef {import("../types.js").DemoEvents} DemoEvents
 * @typedef {import("../charts/stage/axes.js").Units} Units
 * @typedef {<Name extends keyof DemoEvents>(name: Name, detail: DemoEvents[Name]) => void} Fire
 * @typedef {{points?: ArrayLike<number>, names?: string[], notes?: string[], units?: Units[]}} Data
 */

const OWN_DATA = { k: 3, start: "k-means++" };
const STANDARDISED =
  "The columns were standardised for clustering, and the inertia is in those terms.";

/**
 * @param {Attributes} attributes
 * @param {unknown} points
 * @param {Fire} fire
 */
export function createDemo(attributes, points, fire) {
  const element = document.createElement("div");
  element.className = "demo-body";
  const [store, source] = [new Store(OPTIONS), attributes.get("src")];
  const hasOwnData = Boolean(points || source);
  const names = controlsOf(attributes).filter((name) => !(hasOwnData && GENERATING.includes(name)));
  const options = new Store(TABLE_OPTIONS).parse(attributes);
  const figure = signal(
    /** @type {import("../views/learn/figure.js").Figure | undefined} */ (undefined),
  );
  /** @type {number[] | undefined} */
  let given;
  /** @type {unknown} */
  let refusal;
  try {
    store.amend({ ...(hasOwnData && OWN_DATA), ...valuesOf(attributes, store) });
    if (points) given = readPoints(points);
  } catch (error) {
    refusal = error;
  }

  // What needs Python waits until the reader comes near it.
  const isNear = signal(!hasOwnData && Boolean(presetOf(store.values)));
  const nearness = new IntersectionObserver(
    (entries) => {
      isNear.value ||= entries.some((entry) => entry.isIntersecting);
    },
    { rootMargin: "100%" },
  );
  nearness.observe(element);

  /** @type {Derivation<boolean, Data>} */
  const data = new Derivation({
    inputs: () => !refusal && isNear.value,
    async work(_, how) {
      const { standardize } = options;
      if (given?.length && standardize) {
        return engine.call("embed.scaled", { points: Float64Array.from(given), standardize }, how);
      }
      if (given || !source) return { points: given };
      return engine.call(
        "embed.points",
        { ...options, file: await fetchFile(source, how.signal) },
        how,
      );
    },
  });
  watch(
    () => data.current,
    (found) => found && start(found),
  );

  /** @param {Data} found */
  function start({ points: own, names: titles = [], notes = [], units }) {
    if (own) store.amend({ shape: "blank", painted: Array.from(own).join() });
    const note = [...notes, ...(units ? [STANDARDISED] : [])].join(" ");
    figure.value = createFigure(store, {
      opening: {
        play: flagOf(attributes, "autoplay", true),
        repeat: flagOf(attributes, "loop", false),
      },
      setting: {
        xLabel: attributes.get("x-label") ?? titles[0],
        yLabel: attributes.get("y-label") ?? titles[1],
        units,
        ...(note && { note }),
      },
      onFrame: (run, index) => fire("step", stepOf(run, index, units)),
      onResult(run, settings) {
        const { recording, inertia, distances } = run;
        const { centers, labels } = stepOf(run, recording.frames.length - 1, units);
        const shown = placesOf(recording.points, units);
        fire("result", {
          points: shown,
          centers,
          labels,
          inertia,
          distances,
          settings: { ...settings },
        });
      },
    });
  }

  undoByKeys(element, () => store);
  const stopShowing = show(element, () => {
    if (refusal) return errorNotice(refusal);
    if (!figure.value) return data.phase !== "empty" && jobView([data]);
    const { job, playback, view } = figure.value;
    const controls = names.filter((name) => name in CONTROLS).map((name) => CONTROLS[name](store));
    return [
      view(),
      controls.length > 0 && html`<div class="demo-controls">${controls}</div>`,
      names.includes("curve") && marked(job, playback.curve.element),
      names.includes("numbers") && marked(job, playback.numbers.element),
      html`<div class="demo-foot">
        ${undoButtons(store)}
        <a class="demo-link" target="_blank" href=${siteFolder + writeLink("learn", store.spell())}>Open in Centroidal</a>
      </div>`,
    ];
  });

  return {
    element,
    player: () => figure.peek()?.playback.player,
    dispose() {
      nearness.disconnect();
      stopShowing();
      data.dispose();
      figure.peek()?.dispose();
    },
  };
}

/**
 * A copy, because elements that show one preset share its recording.
 * @type {(flat: ArrayLike<number>, units?: Units[]) => Float64Array}
 */
const placesOf = (flat, units) =>
  Float64Array.from(flat, (value, i) => inUnits(value, units?.[i % 2]));

/**
 * @param {import("../views/learn/presets.js").Watched} run
 * @param {number} index
 * @param {Units[]} [units]
 */
function stepOf({ recording }, index, units) {
  const { centers, labels } = pictureAt(recording, index);
  const { beat, objective = null } = recording.frames[index];
  return {
    index,
    beat,
    objective,
    isLast: index === recording.frames.length - 1,
    centers: placesOf(centers, units),
    labels: Int32Array.from(labels ?? []),
  };
}

/**
 * @param {string} address
 * @param {AbortSignal} signal
 */
async function fetchFile(address, signal) {
  const response = await fetch(address, { signal }).catch(() => undefined);
  if (!response?.ok) {
    const cause = response ? `The server answered ${response.status}.` : "Check src, and its CORS.";
    throw new EngineError("load", `${address.slice(0, 200)} could not be loaded. ${cause}`);
  }
  const name = new URL(response.url).pathname.split("/").at(-1) ?? "";
  return new File([await response.blob()], name);
}
