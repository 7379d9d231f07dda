// The table's own rows: those of one segment, searched and sorted, or the one behind a point.

import { signal } from "@preact/signals-core";
import { counted } from "../../charts/numbers.js";
import { select, textField } from "../../controls/fields.js";
import { html } from "../../controls/html.js";
import { marked } from "../../controls/job.js";
import { button, QUIET, row, section } from "../../controls/parts.js";
import { dataTable } from "../../controls/table.js";
import { Derivation, watch } from "../../state/derivation.js";
import { MOST_SHOWN, segmentLabel } from "./legend.js";

/**
 * @typedef {import("./result.js").RowPage} RowPage
 * @typedef {import("./result.js").Shown} Shown
 * @typedef {{segment: number | null, search: string, sort: string | null, descending: boolean, start: number}} Query
 */

const PAGE_ROWS = 50;
/** @type {Query} */
const FIRST = { segment: null, search: "", sort: null, descending: false, start: 0 };

/**
 * What is looked at is no input of the result, so it is neither undone nor kept.
 * @param {HTMLElement} root
 * @param {import("./segmenting.js").Segments} segments
 * @param {{value: Shown | undefined}} shown
 */
export function createBrowsing(root, segments, shown) {
  const query = signal(/** @type {Query | undefined} */ (undefined));
  const picked = signal(/** @type {number | undefined} */ (undefined));
  /** @type {(options: () => object | undefined) => Derivation<any, RowPage>} */
  const rowsBy = (options) =>
    new Derivation({
      inputs: () => options() && segments.current && { made: segments.current, options: options() },
      work: ({ made, options }, how) => made.session.call("table.rows", options, how),
    });
  const pages = rowsBy(() => query.value);
  const single = rowsBy(() => (picked.value === undefined ? undefined : { row: picked.value }));
  watch(
    () => segments.result?.value,
    () => {
      [query.value, picked.value] = [undefined, undefined];
    },
  );

  /** @param {Partial<Query>} changes */
  function ask(changes) {
    query.value = { ...FIRST, ...query.value, start: 0, ...changes };
  }

  /** @type {(page: RowPage, segments: Shown, query: Query) => unknown} */
  function table({ headings, numeric, lines, labels, cells }, { legend }, { sort, descending }) {
    const heading = (/** @type {string} */ name) =>
      button(
        [name, name === sort && (descending ? " ▼" : " ▲")],
        () => ask({ sort: name, descending: name === sort && !descending }),
        { look: "quiet", title: `Sort by ${name}`, pressed: name === sort },
      );
    return dataTable({
      label: "The rows",
      columns: ["Row", "Segment", ...headings.map(heading)],
      numeric: numeric.flatMap((isNumber, i) => (isNumber ? [i + 2] : [])),
      rows: cells.map((own, i) => [
        `${lines[i]}`,
        labels[i] >= 0 && segmentLabel(legend, labels[i]),
        ...own,
      ]),
    });
  }

  function list() {
    const [asked, page, found] = [query.value, pages.result?.value, shown.value];
    if (!asked || !found) return;
    const { start } = asked;
    const names = found.legend.names
      .slice(0, MOST_SHOWN)
      .map((name, j) => [`${j}`, `${j} ${name}`]);
    const last = Math.min(start + PAGE_ROWS, page?.total ?? 0);
    const count =
      page && (last ? `${start + 1} to ${last} of ${counted(page.total, "row")}` : "No rows");
    return html`<div class="browser">${section(
      "The rows",
      row(
        select({
          label: "Segment",
          value: `${asked.segment ?? ""}`,
          choices: ["", ...names.map(([j]) => j)],
          labels: { "": "All segments", ...Object.fromEntries(names) },
          onChange: (next) => ask({ segment: next ? Number(next) : null }),
        }),
        textField({
          label: "Search the rows",
          value: asked.search,
          onChange: (search) => ask({ search }),
        }),
        button("Previous", () => ask({ start: start - PAGE_ROWS }), { disabled: !start }),
        button("Next", () => ask({ start: last }), { disabled: last >= (page?.total ?? 0) }),
        button(
          "Close the rows",
          () => {
            query.value = undefined;
          },
          QUIET,
        ),
        html`<span class="muted small" role="status">${count}</span>`,
      ),
      page && marked(pages, table(page, found, asked)),
    )}</div>`;
  }

  function point() {
    const [page, found] = [single.current, shown.value];
    if (!page?.total || !found) return;
    return html`<div class="picked-row" role="status">
      ${row(
        html`<b>Row ${page.lines[0]}</b>`,
        page.labels[0] >= 0 && segmentLabel(found.legend, page.labels[0]),
        button(
          "Close the row",
          () => {
            picked.value = undefined;
          },
          QUIET,
        ),
      )}
      <dl>${page.headings.map((name, i) => html`<div><dt>${name}</dt><dd>${page.cells[0][i]}</dd></div>`)}</dl>
    </div>`;
  }

  return {
    jobs: [pages, single],
    list,
    point,
    browsed: () => query.value?.segment,
    /** @param {number} segment */
    browse(segment) {
      ask({ segment });
      root.querySelector(".browser")?.scrollIntoView({ block: "start" });
    },
    /** @param {number} row */
    pick(row) {
      picked.value = row;
    },
  };
}
