// The method and its options. Only those that the chosen method takes are shown, and sent.
import { select } from "../../../controls/fields.js";
import { columns } from "../../../controls/parts.js";
import { settingControl } from "../../../controls/setting.js";

/** In the order shown. Threads are left out, as a tab has no say in them. */
export const METHOD_SETTINGS = [
  ...["metric", "init", "n_init", "algorithm", "refine", "max_iter", "tol", "batch_size"],
  ...[
    "max_no_improvement",
    "bisecting_strategy",
    "min_clusters",
    "max_clusters",
    "device",
    "random_state",
  ],
];
const METHOD_NAMES = {
  "mini-batch": "Mini-batch k-means",
  bisecting: "Bisecting k-means",
  "x-means": "X-means",
  mixture: "Gaussian mixture",
  dbscan: "DBSCAN",
  ward: "Ward’s hierarchical",
  spectral: "Spectral",
};

/** @param {import("../../../state/settings.js").Settings} settings */
export function createMethodChoices(settings) {
  /** @type {import("../result.js").Survey["methods"]} */
  let methods = {};
  const narrowed = Object.entries({ metric: "Metric", algorithm: "Algorithm" }).map(
    ([name, label]) => ({
      name,
      ...select({
        label,
        name,
        value: "",
        choices: [],
        onChange: (value) => settings.set({ [name]: value }),
      }),
    }),
  );
  const refine = select({
    label: "Refine",
    name: "refine",
    help: settings.option("refine").help,
    value: `${settings.values.refine}`,
    choices: ["auto", "true", "false"],
    labels: { true: "yes", false: "no" },
    onChange: (value) => settings.set({ refine: value === "auto" ? value : value === "true" }),
  });
  /** @type {Map<string, HTMLElement>} */
  const controls = new Map(
    [...narrowed, { name: "refine", ...refine }].map(({ name, element }) => [name, element]),
  );
  for (const name of METHOD_SETTINGS.filter((each) => !controls.has(each))) {
    const isChoice = settings.option(name).kind === "choice";
    controls.set(name, settingControl(settings, name, isChoice ? { as: select, labels: {} } : {}));
  }
  const options = columns([...METHOD_SETTINGS.map((name) => controls.get(name))]);
  const method = settingControl(settings, "method", { labels: METHOD_NAMES });

  /** @param {string} name */
  function choicesOf(name) {
    const taken = methods[settings.values.method];
    return name === "metric"
      ? taken?.metrics
      : name === "algorithm"
        ? taken?.algorithms
        : undefined;
  }

  /** @param {string} name */
  const takes = (name) => methods[settings.values.method]?.options.includes(name) ?? true;

  /** As options of `table.segment`. A value that belongs to another method is held back. */
  function values() {
    const fitting = METHOD_SETTINGS.filter(
      (name) => takes(name) && (choicesOf(name)?.includes(settings.values[name]) ?? true),
    );
    return Object.fromEntries(["method", ...fitting].map((name) => [name, settings.values[name]]));
  }

  function draw() {
    for (const [name, control] of controls) control.hidden = !takes(name);
    for (const { name, set } of narrowed)
      set(values()[name] ?? settings.option(name).default, choicesOf(name) ?? []);
    refine.set(`${settings.values.refine}`);
  }
  settings.subscribe(draw);

  return {
    elements: [method, options],
    values,
    needsK: () => takes("n_clusters"),
    /** @param {typeof methods} next */
    offer(next) {
      methods = next;
      draw();
    },
  };
}
