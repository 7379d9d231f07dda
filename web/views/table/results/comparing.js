// Other methods: advice that comes unasked, and all of them side by side.
import { computed, signal } from "@preact/signals-core";
import { METHOD_NAMES } from "../../../charts/methods.js";
import { counted, formatPercent } from "../../../charts/numbers.js";
import { gallery, thumbnail } from "../../../charts/thumbnail.js";
import { html } from "../../../controls/html.js";
import { marked } from "../../../controls/job.js";
import { button, lazilyFolded, notice, remark, row } from "../../../controls/parts.js";
import { dataTable } from "../../../controls/table.js";
import { Derivation } from "../../../state/derivation.js";

/**
 * @typedef {import("../segmenting.js").Made} Made
 * @typedef {import("../result.js").Contender} Contender
 */

const TITLE = "Compare methods";
const READING =
  "Pick a picture to adopt its method. The silhouette favours round groups. Stability is the " +
  "agreement between fits to two parts of the rows. Agreement is the adjusted Rand index: 1 for " +
  "the same groups, and 0 for chance.";

const fixed = (/** @type {number | null} */ score) => score?.toFixed(2) ?? "–";

/**
 * @param {import("../../../state/store.js").Store} store
 * @param {import("../segmenting.js").Segments} segments
 */
export function createComparing(store, segments) {
  const open = signal(/** @type {string[]} */ ([]));
  const comparable = () => segments.current?.session.value.can_compare && segments.current;
  /** @type {Derivation<Made, {advice: import("../result.js").Advice | null}>} */
  const advising = new Derivation({
    inputs: comparable,
    work: async ({ session }, how) => ({ advice: await session.call("table.advise", {}, how) }),
  });
  /** @type {Derivation<Made, {contenders: Contender[], note: string}>} */
  const comparing = new Derivation({
    inputs: () => open.value.length > 0 && comparable(),
    work: ({ session }, how) => session.call("table.compare", {}, how),
  });

  /** @type {(choice: {method: string, k: number}) => void} */
  const adopt = ({ method, k }) => store.set({ method, ...(method !== "dbscan" && { k }) });

  const sideBySide = computed(() => {
    const { inputs, value } = comparing.result ?? {};
    if (!value || inputs?.file !== store.values.file) return;
    const { contenders, note } = value;
    const names = contenders.map(({ method }) => METHOD_NAMES[method]);
    const pictures = contenders.map((each, i) =>
      thumbnail(
        { points: each.points },
        { centers: [], labels: each.labels },
        {
          title: names[i],
          detail:
            counted(each.k, "segment") +
            (each.noise_share ? `, ${formatPercent(each.noise_share)} noise` : ""),
          more: `Silhouette ${fixed(each.silhouette)}, stability ${fixed(each.stability)}`,
          isCurrent: each.method === store.values.method,
          onPick: each.k ? () => adopt(each) : undefined,
        },
      ),
    );
    const agreement = dataTable({
      label: "How far the methods agree",
      columns: ["Agreement with", "Your segments", ...names],
      numeric: [...names.keys(), names.length].map((i) => i + 1),
      rows: contenders.map((each, i) => [
        names[i],
        ...[each.agreement, ...each.agreements].map(fixed),
      ]),
    });
    return [gallery(pictures), agreement, remark(`${READING} ${note}`)];
  });

  function advice() {
    const given = advising.current?.advice;
    return given && notice("note", given.text, row(button("Use these groups", () => adopt(given))));
  }

  const fold = () =>
    html`<div class="table-comparison">
      ${lazilyFolded(TITLE, open, () => sideBySide.value && marked(comparing, sideBySide.value))}
    </div>`;

  return { jobs: [advising, comparing], advice, fold };
}
