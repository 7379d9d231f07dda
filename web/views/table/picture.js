// The stage: the run as it happened, a map, or the result on two columns of the user's choice.

import { computed, signal } from "@preact/signals-core";
import { createPlayback } from "../../charts/playback.js";
import { checkbox, select } from "../../controls/fields.js";
import { html } from "../../controls/html.js";
import { columns } from "../../controls/parts.js";
import { Derivation, watch } from "../../state/derivation.js";
import { legendOf } from "./legend.js";
import { createMapping } from "./map/mapping.js";

/**
 * @typedef {import("./result.js").Result} Result
 * @typedef {import("./result.js").Picture} Picture
 */

/**
 * @param {import("./segmenting.js").Segments} segments
 * @param {{value: import("./result.js").Shown | undefined}} shown
 * @param {(row: number) => void} onPick
 */
export function createPicture(segments, shown, onPick) {
  const result = computed(() => shown.value?.result);
  const playback = createPlayback({
    label: "The rows and their centres",
    nouns: { point: "row", center: "centre" },
  });
  const wanted = signal({ x: "", y: "" });
  const axes = computed(() => {
    const [{ x, y }, offered = []] = [wanted.value, result.value?.axes];
    return offered.includes(x) && offered.includes(y) ? { x, y } : undefined;
  });
  /** @type {Derivation<any, Picture>} */
  const plot = new Derivation({
    inputs: () => axes.value && segments.current && { made: segments.current, axes: axes.value },
    work: ({ made, axes }, how) => made.session.call("table.plot", axes, how),
  });
  const prefersRun = signal(false);
  const isMapped = computed(() => {
    const { has_map: hasMap, picture: run } = segments.current?.session.value ?? result.value ?? {};
    return Boolean(hasMap) && !axes.value && !(run && prefersRun.value);
  });
  const mapping = createMapping(segments, shown, () => isMapped.value, onPick);
  const picture = computed(() => {
    const isOwn = axes.value && plot.result?.inputs.made.session.value === result.value;
    return isOwn ? plot.result?.value : result.value?.picture;
  });
  watch(
    () => picture.value,
    (drawn) => drawn && result.value && play(drawn, result.value),
  );

  /** @type {(drawn: Picture, result: Result) => void} */
  function play(drawn, { names, colors }) {
    playback.load(drawn.recording, {
      cells: drawn.has_cells,
      xLabel: drawn.x_label,
      yLabel: drawn.y_label,
      xTicks: drawn.x_ticks,
      yTicks: drawn.y_ticks,
      note: drawn.note,
      colors: legendOf(names, colors).colors,
      describe: (point) => `Row ${drawn.lines[point]}`,
      onPick: (point) => onPick(drawn.rows[point]),
    });
  }

  function controls() {
    const { axes: offered = [], profiles = [] } = result.value ?? {};
    /** @type {(label: string, axis: "x" | "y") => unknown} */
    const chooser = (label, axis) =>
      select({
        label,
        value: axes.value?.[axis] ?? "",
        choices: ["", ...offered],
        labels: { "": result.value?.has_map ? "The map" : "As clustered" },
        onChange(name) {
          // The other axis starts as the most telling column.
          const telling = [...profiles.map(({ column }) => column), ...offered];
          const other = telling.find((each) => each !== name && offered.includes(each)) ?? name;
          wanted.value = { ...(axes.value ?? { x: other, y: other }), [axis]: name };
        },
      });
    const onChange = (/** @type {boolean} */ next) => {
      prefersRun.value = next;
    };
    const hasBoth = result.value?.has_map && result.value.picture && !axes.value;
    return [
      isMapped.value && mapping.controls(),
      hasBoth &&
        checkbox({ label: "Show the run, and not the map", value: prefersRun.value, onChange }),
      offered.length > 1 && columns(chooser("Horizontal axis", "x"), chooser("Vertical axis", "y")),
    ];
  }

  const stage = () => html`<div ?hidden=${isMapped.value}>${playback.element}</div>
    <div ?hidden=${!isMapped.value}>${mapping.element}</div>`;

  function reset() {
    [wanted.value, prefersRun.value, mapping.search.value] = [{ x: "", y: "" }, false, ""];
  }

  return { playback, reset, jobs: [plot, mapping.job], stage, controls };
}
