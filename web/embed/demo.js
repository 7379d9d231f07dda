// What one `<centroidal-demo>` shows: the teaching figure, and the controls that its author chose.
import { pictureAt } from "../charts/recording.js";
import { el, fill } from "../controls/element.js";
import { createJob, errorNotice } from "../controls/job.js";
import { siteFolder } from "../engine/assets.js";
import { engine } from "../engine/engine.js";
import { EngineError } from "../engine/errors.js";
import { hashOf } from "../state/address.js";
import { Settings } from "../state/settings.js";
import { CONTROLS, follow } from "../views/learn/controls.js";
import { createFigure } from "../views/learn/figure.js";
import { OPTIONS, presetOf } from "../views/learn/presets.js";
import { controlsOf, flagOf, ownPoints, TABLE_OPTIONS, valuesOf } from "./attributes.js";

/** @typedef {import("./attributes.js").Attributes} Attributes */
/** @typedef {import("../types.js").DemoEvents} DemoEvents */
/** @typedef {<Name extends keyof DemoEvents>(name: Name, detail: DemoEvents[Name]) => void} Fire */

const OWN_DATA_K = 3;

/**
 * @param {Attributes} attributes
 * @param {Parameters<typeof ownPoints>[0] | undefined} points
 * @param {Fire} fire
 */
export function createDemo(attributes, points, fire) {
  const element = el("div", { class: "demo-body" });
  const settings = new Settings(OPTIONS);
  const job = createJob();
  const source = attributes.get("src");
  /** @type {import("../charts/playback.js").Setting} */
  const setting = { xLabel: attributes.get("x-label"), yLabel: attributes.get("y-label") };
  /** @type {import("../views/learn/figure.js").Figure | undefined} */
  let figure;

  function show() {
    const play = flagOf(attributes, "autoplay", true);
    figure = createFigure(settings, {
      opening: { play, repeat: flagOf(attributes, "loop", false) },
      setting: () => setting,
      onFrame(_frame, index) {
        const run = figure?.run();
        if (run) fire("step", stepOf(run, index));
      },
      onResult(run) {
        const { centers, labels } = stepOf(run, run.recording.frames.length - 1);
        const { inertia, distances } = run;
        const shown = Float64Array.from(run.recording.points);
        fire("result", {
          points: shown,
          centers,
          labels,
          inertia,
          distances,
          settings: { ...settings.values },
        });
      },
    });
    const { curve, numbers } = figure.playback;
    const names = controlsOf(attributes);
    const controls = names
      .filter((name) => name in CONTROLS)
      .map((name) => CONTROLS[name](settings));
    const link = el("a", { class: "demo-link", target: "_blank" }, "Open in Centroidal");
    follow(settings, () =>
      link.setAttribute("href", siteFolder + hashOf("learn", settings.spell())),
    );
    fill(
      element,
      figure.element,
      controls.length > 0 && el("div", { class: "demo-controls" }, controls),
      names.includes("curve") && curve.element,
      names.includes("numbers") && numbers.element,
      link,
    );
  }

  /** @param {string} address */
  async function showTable(address) {
    fill(element, job.element);
    const options = new Settings(TABLE_OPTIONS).parse(attributes);
    const table = await job.run(async (how) => {
      return engine.call(
        "embed.points",
        { ...options, file: await fetchFile(address, how.signal) },
        how,
      );
    });
    if (!table) return;
    setting.xLabel ??= table.names[0];
    setting.yLabel ??= table.names[1];
    if (table.note) setting.note = table.note;
    settings.set(ownPoints(table.points));
    show();
  }

  // What needs Python waits until the reader comes near it.
  const nearness = new IntersectionObserver(
    (entries) => {
      if (!entries.some((entry) => entry.isIntersecting)) return;
      nearness.disconnect();
      if (source && !points) showTable(source);
      else show();
    },
    { rootMargin: "100%" },
  );

  try {
    const usual = points || source ? { k: OWN_DATA_K, start: "k-means++" } : {};
    settings.set({ ...usual, ...valuesOf(attributes, settings), ...(points && ownPoints(points)) });
    if (!source && presetOf(settings.values)) show();
    else nearness.observe(element);
  } catch (error) {
    fill(element, errorNotice(error));
  }

  return {
    element,
    player: () => figure?.playback.player,
    dispose() {
      nearness.disconnect();
      job.cancel();
      figure?.playback.dispose();
    },
  };
}

/**
 * Copies, because elements that show one preset share its recording.
 * @param {import("../views/learn/presets.js").Watched} run
 * @param {number} index
 */
function stepOf({ recording }, index) {
  const { centers, labels } = pictureAt(recording, index);
  const { beat, objective = null } = recording.frames[index];
  return {
    index,
    beat,
    objective,
    isLast: index === recording.frames.length - 1,
    centers: Float64Array.from(centers),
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
