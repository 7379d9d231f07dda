/** The section under the stage. It computes only the open panel, and only while it is in sight. */
import { el, fill } from "../../../controls/element.js";
import { segmented } from "../../../controls/fields.js";
import { createJob } from "../../../controls/job.js";
import { settingControl } from "../../../controls/setting.js";
import { engine } from "../../../engine/engine.js";
import { experimentOf } from "../presets.js";
import { PANELS } from "./panels.js";

/** @type {import("../../../state/options.js").Option} */
export const PANEL_OPTION = {
  name: "panel",
  kind: "choice",
  default: "starts",
  choices: Object.keys(PANELS),
};
/** The stage comes first: a panel waits until the controls have come to rest. */
const REST_MS = 300;
const ABOUT_ONE_RUN = { start: null, centers: null, run: null, method: null, escape: null };

/**
 * @param {import("../figure.js").Figure} figure
 * @param {import("../../../state/settings.js").Settings} settings
 * @param {(changes: import("../presets.js").Values) => void} play
 */
export function createCloserLook(figure, settings, play) {
  const labels = Object.fromEntries(Object.entries(PANELS).map(([name, p]) => [name, p.title]));
  const picker = settingControl(settings, "panel", { as: segmented, label: "Compare", labels });
  const job = createJob();
  const content = el("div", { class: "stack learn-panel" });
  const heading = el("h2", null, "Look closer at these points");
  const body = el("div", { class: "learn-panel-frame" }, content, job.element);
  const element = el("section", { class: "section learn-closer" }, heading, picker, body);
  let [shown, asked, timer, isInSight] = ["", "", 0, false];
  /** @type {((values: import("../presets.js").Values) => void)[]} */
  let listeners = [];

  function question() {
    const { panel, center, k } = settings.values;
    const varied = { center: panel === "starts" ? center : null, k: panel === "k" ? null : k };
    return { panel, ...experimentOf(settings.values), ...ABOUT_ONE_RUN, ...varied };
  }

  async function compute() {
    const [options, run] = [question(), figure.run()];
    const key = JSON.stringify(options);
    if (!isInSight || !run || key === shown || key === asked) return;
    if (figure.element.dataset.state === "running") return;
    asked = key;
    const answer = await job.run((how) => engine.call("learn.panel", options, how));
    if (asked !== key) return;
    [shown, asked] = [answer ? key : "", ""];
    listeners = [];
    /** @type {import("./panels.js").Context} */
    const context = { setting: run.setting, play, follow: (listener) => listeners.push(listener) };
    fill(content, answer ? PANELS[options.panel].draw(answer, context) : []);
    for (const listener of listeners) listener(settings.values);
    content.dataset.panel = answer ? options.panel : "";
    content.ariaBusy = "false";
  }

  /** @param {number} [delay] */
  function refresh(delay = REST_MS) {
    const key = JSON.stringify(question());
    if (key !== asked) {
      asked = "";
      job.cancel();
    }
    content.ariaBusy = `${key !== shown}`;
    clearTimeout(timer);
    timer = window.setTimeout(compute, delay);
  }

  settings.subscribe((values, changed) => {
    for (const listener of listeners) listener(values);
    refresh(changed.join() === "panel" ? 0 : REST_MS);
  });
  new IntersectionObserver(
    (entries) => {
      isInSight = Boolean(entries.at(-1)?.isIntersecting);
      refresh(0);
    },
    { rootMargin: "80px" },
  ).observe(body);
  return { element, refresh };
}
