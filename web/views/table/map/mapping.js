// The map of the segments on show: laid out by Python, and drawn as it settles.

import { computed, effect, signal } from "@preact/signals-core";
import { counted } from "../../../charts/numbers.js";
import { prefersStillness } from "../../../charts/stage/stage.js";
import { textField } from "../../../controls/fields.js";
import { html } from "../../../controls/html.js";
import { button } from "../../../controls/parts.js";
import { Derivation } from "../../../state/derivation.js";
import { createMap } from "./map.js";

/**
 * @typedef {object} Layout
 * @property {ArrayLike<number>} points
 * @property {ArrayLike<number>} labels
 * @property {ArrayLike<number>} [rows] this and the rest come once it has settled
 * @property {ArrayLike<number>} [lines]
 * @property {string[]} [texts]
 * @property {string} [note]
 */

const FRAME_MS = 80;

/**
 * @param {import("../segmenting.js").Segments} segments
 * @param {{value: import("../result.js").Shown | undefined}} shown
 * @param {() => boolean} isWanted
 * @param {(row: number) => void} onPick
 */
export function createMapping(segments, shown, isWanted, onPick) {
  const [map, search, settling] = [createMap(), signal(""), signal(/** @type {any} */ (undefined))];
  /** @type {Derivation<import("../segmenting.js").Made, Layout>} */
  const job = new Derivation({
    inputs: () => isWanted() && segments.current?.session.value.has_map && segments.current,
    async work(made, how) {
      let [labels, due] = [[], 0];
      const onStep = (/** @type {any} */ step) => {
        if (step.labels) labels = step.labels;
        else if (performance.now() > due && !prefersStillness()) {
          settling.value = { inputs: made, value: { points: step, labels } };
          due = performance.now() + FRAME_MS;
        }
      };
      return { ...(await made.session.call("table.map_out", {}, { ...how, onStep })), labels };
    },
  });
  /** @type {{value: Layout | undefined}} */
  const layout = computed(
    () =>
      [job.result, settling.value].find(
        (each) => each && each.inputs.session.value === shown.value?.result,
      )?.value,
  );
  const faded = computed(() => {
    const needle = search.value.trim().toLowerCase();
    const texts = needle ? layout.value?.texts : undefined;
    return texts?.length
      ? texts.map((text) => Number(!text.toLowerCase().includes(needle)))
      : undefined;
  });
  effect(() => {
    const [found, legend] = [layout.value, shown.value?.legend];
    if (!found || !legend)
      return map.show({
        points: [],
        labels: [],
        legend: { names: [], colors: [] },
        isSettled: false,
        note: "",
      });
    const { points, labels, rows, lines, texts, note = "The map is settling." } = found;
    const describe = (/** @type {number} */ point) =>
      `${texts?.[point] ?? `Row ${lines?.[point]}`}\n${labels[point]} ${legend.names[labels[point]] ?? ""}`;
    const probing = rows && {
      describe,
      onPick: (/** @type {number} */ point) => onPick(rows[point]),
    };
    map.show({
      points,
      labels,
      legend,
      note,
      isSettled: Boolean(rows),
      faded: faded.value,
      ...probing,
    });
  });

  function controls() {
    const nFound = faded.value?.filter((isFaded) => !isFaded).length;
    const onChange = (/** @type {string} */ next) => {
      search.value = next;
    };
    return html`<div class="row map-controls">
      ${!shown.value?.result.picture && textField({ label: "Search the map", value: search.value, onChange })}
      ${button("+", map.zooming.zoomIn, { label: "Zoom in" })}
      ${button("−", map.zooming.zoomOut, { label: "Zoom out" })}
      ${button("Whole map", map.zooming.reset)}
      <span class="muted small" role="status">${nFound !== undefined && `${counted(nFound, "text")} found`}</span>
    </div>`;
  }

  return { job, search, element: map.element, controls };
}
