/** Drawing on the stage, by pointer or by keyboard, and the outliers' handles. */
import { signal } from "@preact/signals-core";
import { pointer, select } from "d3";
import { ARROWS, makeMovable } from "../../charts/stage/handles.js";
import { boundsOf, toPixels } from "../../charts/stage/plane.js";
import { segmented } from "../../controls/fields.js";
import { html } from "../../controls/html.js";
import { button, QUIET } from "../../controls/parts.js";
import { watch } from "../../state/derivation.js";
import { during } from "../../state/gestures.js";
import { asOutliers, byHand, EDITS, outliersOf } from "./edits.js";
import { grouped, rounded } from "./places.js";
import { OUTLIER } from "./presets.js";

const BRUSH = 26;
const PIXELS_A_DAB = 7;
/** @type {Record<string, {label: string, hint: string, isBrush?: boolean}>} */
const TOOLS = {
  move: { label: "Move", hint: "Drag a centre or an outlier." },
  paint: { label: "Paint", hint: "Drag to spray points.", isBrush: true },
  erase: { label: "Erase", hint: "Drag to rub points out.", isBrush: true },
  centers: { label: "Centres", hint: "A press adds a centre, or takes one away." },
  outliers: { label: "Outliers", hint: "Each press places an outlier." },
};

/**
 * @param {import("./figure.js").Figure} figure
 * @param {import("../../state/store.js").Store} store
 */
export function createTools(figure, store) {
  const { stage } = figure.playback;
  const handles = stage.overlay.append("g");
  const cursor = stage.overlay.append("circle").attr("class", "learn-cursor");
  const frame = select(stage.frame);
  const picked = signal("move");
  let stroke = {};
  /** @type {number[] | undefined} */
  let at;
  /** @type {number[] | undefined} where the brush last left a dab, while it is down */
  let dabbed;

  function canvas() {
    const [shown, plane] = [figure.presented(), stage.plane()];
    if (!shown || !plane) return;
    const radius = plane.x.invert(BRUSH) - plane.x.invert(0);
    return { values: store.values, shown, plane, radius, centers: figure.centersOnShow() };
  }

  /** @param {number[]} pixel */
  function use([x, y]) {
    const on = canvas();
    if (!on || x < on.plane.box[0] || y > on.plane.box[3]) return;
    const tool = picked.value;
    const changes = EDITS[tool](on, [on.plane.x.invert(x), on.plane.y.invert(y)]);
    during(stroke, () =>
      figure.apply(changes, { at: tool === "centers" ? 1 : -1, keepsView: true }),
    );
  }

  /** @param {number[] | undefined} pixel */
  function point(pixel) {
    at = pixel;
    const tool = picked.value;
    cursor.attr("r", at && tool !== "move" ? (TOOLS[tool].isBrush ? BRUSH : 7) : 0);
    if (at) cursor.attr("cx", at[0]).attr("cy", at[1]);
  }

  /** Outliers lie far out, so there must be room for them. */
  function stepBack() {
    const run = figure.presented()?.run;
    if (!run?.truth.length) return;
    const usual = grouped(run.recording.points).filter((_, i) => run.truth[i] !== OUTLIER);
    const [x0, y0, x1, y1] = boundsOf(usual.flat());
    const wider = [2 * x0 - x1, 2 * y0 - y1, 2 * x1 - x0, 2 * y1 - y0];
    figure.look(boundsOf(wider, run.recording.points));
  }

  /** @param {string} name */
  function pick(name) {
    picked.value = name;
    const draws = name !== "move";
    frame.attr("data-tool", name).attr("tabindex", draws ? 0 : null);
    frame.attr("role", draws ? "application" : null);
    frame.attr("aria-label", draws ? `${TOOLS[name].label}: aim with arrows, press Enter` : null);
    point(undefined);
    if (name === "outliers") stepBack();
  }

  frame
    .on("pointerdown.tools", (event) => {
      if (picked.value === "move" || event.button) return;
      stroke = {};
      stage.frame.setPointerCapture(event.pointerId);
      dabbed = pointer(event);
      use(dabbed);
    })
    .on("pointermove.tools", (event) => {
      const [x, y] = pointer(event);
      point([x, y]);
      if (!dabbed || !TOOLS[picked.value].isBrush) return;
      if (Math.hypot(x - dabbed[0], y - dabbed[1]) < PIXELS_A_DAB) return;
      dabbed = [x, y];
      use(dabbed);
    })
    .on("pointerup.tools pointercancel.tools", () => {
      dabbed = undefined;
    })
    .on("pointerleave.tools blur.tools", () => point(undefined))
    .on("keydown.tools keyup.tools", (event) => {
      const box = stage.plane()?.box;
      if (event.target !== stage.frame || !box) return;
      const [left, top, right, bottom] = box;
      const [x, y] = at ?? [(left + right) / 2, (top + bottom) / 2];
      const isPress = event.type === "keydown";
      const [across, down] = (isPress && ARROWS[event.key]) || [0, 0];
      const stride = event.shiftKey ? 60 : 15;
      const isUse = isPress && ["Enter", " "].includes(event.key);
      if (across || down || isUse) event.preventDefault();
      point([
        Math.min(Math.max(x + across * stride, left), right),
        Math.min(Math.max(y + down * stride, top), bottom),
      ]);
      if (!isUse) return;
      stroke = {};
      use([x, y]);
    });

  function drawHandles() {
    const on = canvas();
    if (!on) return;
    const places = outliersOf(on);
    const pixels = toPixels(places.flat(), on.plane);
    const markers = handles
      .selectAll("g")
      .data(places.map((_, index) => index))
      .join((enter) => {
        const marker = enter.append("g").attr("class", "learn-outlier");
        marker.append("circle").attr("r", 22);
        marker.append("path").attr("d", "M0-11 11 0 0 11-11 0z");
        return marker;
      })
      .attr("transform", (index) => `translate(${pixels[index]})`);
    makeMovable(markers, {
      name: (index) => `Outlier ${index + 1}`,
      position: (index) => pixels[index],
      box: () => on.plane.box,
      onMove(index, [x, y]) {
        const place = rounded([on.plane.x.invert(x), on.plane.y.invert(y)], on.plane);
        figure.apply(asOutliers(places.with(index, place)), { at: -1, keepsView: true });
        drawHandles();
      },
    });
  }

  const labels = Object.fromEntries(
    Object.entries(TOOLS).map(([name, { label }]) => [name, label]),
  );
  const choices = Object.keys(TOOLS);
  const shape = () => store.values.shape;
  watch(shape, () => pick(shape() === "blank" ? "paint" : "move"));
  // Centres lie over outliers, since they are what a reader most often means to drag.
  stage.overlay.lower();

  const clear = () => figure.apply(byHand(store.values, []), { at: 0, keepsView: true });
  const view = () => html`<div class="learn-tools">
    ${segmented({ label: "Tool", choices, labels, value: picked.value, onChange: pick })}
    <span class="muted small">${TOOLS[picked.value].hint}</span>
    ${picked.value === "centers" && button("Start from none", clear, QUIET)}
  </div>`;
  return { view, drawHandles };
}
