// What topics go by: words or meaning, and whose meaning.

import { textField } from "../../../controls/fields.js";
import { fileDrop } from "../../../controls/files.js";
import { html } from "../../../controls/html.js";
import { button, columns, folded, QUIET, remark, row } from "../../../controls/parts.js";
import { ENCODER_MB, hasEncoder } from "../encoder.js";

/** @typedef {import("./panel.js").Store} Store */

/** @param {Store} store */
export function meaningSwitch(store) {
  const { meaning, encoder, vectors } = store.values;
  if (meaning) {
    const back = button("Group by words", () => store.set({ meaning: false }));
    return row(back, html`<span class="muted small">These topics go by meaning.</span>`);
  }
  if (!hasEncoder && !encoder && !vectors) {
    const text = "To group by meaning, drop an encoder, such as the encoder.zip of the full site.";
    return [remark(text), ownSources(store, "vectors")];
  }
  const cost =
    encoder || vectors ? "" : ` It fetches a ${ENCODER_MB} MB model once; no text leaves this tab.`;
  return html`<div class="meaning-offer">
    ${button("Group by meaning", () => store.set({ meaning: true }), { look: "primary" })}
    <span class="muted small">Far better than words alone.${cost}</span>
  </div>`;
}

/**
 * @param {Store} store
 * @param {"vectors" | "scoredVectors"} key
 */
export function ownSources(store, key) {
  const also = key === "vectors" && { meaning: true };
  /** @type {(name: string, label: string, hint: string) => unknown} */
  const source = (name, label, hint) =>
    store.values[name]
      ? button(
          `Remove ${store.values[name].name}`,
          () => store.set({ [name]: null, ...(also && { meaning: false }) }),
          QUIET,
        )
      : fileDrop({ label, hint, name, onFile: (file) => store.set({ [name]: file, ...also }) });
  return columns(
    source("encoder", "Drop an encoder", "A .zip with an ONNX file and tokenizer.json"),
    source(key, "Drop your own vectors", "One embedding for each row, as .npy, CSV or Parquet"),
  );
}

/** @param {Store} store */
export const topicControls = (store) => [
  textField({
    label: "Words to ignore",
    name: "ignore_words",
    placeholder: "acme, customer service",
    value: store.values.ignored,
    onChange: (ignored) => store.set({ ignored }),
  }),
  (hasEncoder || store.differs(["encoder", "vectors"])) &&
    folded(
      "Another encoder, or your own vectors",
      ownSources(store, "vectors"),
      store.differs(["encoder", "vectors"]),
    ),
];
