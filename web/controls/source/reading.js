// The controls that change how a file is read. Each hands on a whole new `Reading`.
import { numberField, select, textField } from "../fields.js";
import { columns, folded, notice } from "../parts.js";

/** @typedef {import("./types.d.ts").Reading} Reading */
/** @typedef {(reading: Reading) => void} Change */

/** @type {Record<string, string>} */
const ENCODINGS = {
  "utf-8": "UTF-8",
  "utf-16": "UTF-16",
  cp1252: "Western European",
  "mac-roman": "Western European (Mac)",
  cp1250: "Central European",
  cp1257: "Baltic",
  cp1251: "Cyrillic",
  cp1253: "Greek",
  cp1254: "Turkish",
  cp1255: "Hebrew",
  cp1256: "Arabic",
  cp874: "Thai",
  gb18030: "Chinese, simplified",
  big5hkscs: "Chinese, traditional",
  cp932: "Japanese",
  cp949: "Korean",
};
const SEPARATORS = {
  comma: "Comma",
  semicolon: "Semicolon",
  tab: "Tab",
  bar: "Vertical bar",
  space: "Spaces",
  none: "None",
};
const DECIMALS = { "": "By column", point: "Point: 1,234.5", comma: "Comma: 1.234,5" };
const ORDERS = { "": "By column", dmy: "Day first", mdy: "Month first", ymd: "Year first" };
const NOTES_IN_SIGHT = 2;
const MOST_LISTED = 200;

/**
 * `items` of the form COLUMN=VALUE, in place of those that `list` has for their columns.
 * @param {string[] | undefined} list
 * @param {string[]} items
 */
export function withItems(list, items) {
  const columnOf = (/** @type {string} */ item) => item.slice(0, item.lastIndexOf("=") + 1);
  const replaced = new Set(items.map(columnOf));
  return [...(list ?? []).filter((item) => !replaced.has(columnOf(item))), ...items];
}

/**
 * @param {import("./types.d.ts").Preview | null} table null if the file could not be read
 * @param {Reading} reading
 * @param {Change} change
 */
export function readingFields(table, reading, change) {
  /**
   * @param {string} name
   * @param {string} label
   * @param {string | null | undefined} found
   * @param {Record<string, string>} offered
   * @param {(value: string) => Reading} next
   */
  function choice(name, label, found, offered, next) {
    const value = found ?? "";
    const labels = value in offered ? offered : { [value]: value || "Automatic", ...offered };
    const onChange = (/** @type {string} */ chosen) => change(next(chosen));
    return select({ name, label, value, choices: Object.keys(labels), labels, onChange });
  }
  /** @param {"decimal" | "date_order" | "missing"} name */
  const general = (name) => (reading[name] ?? []).filter((item) => !item.includes("="));
  // These can change the columns' names, which the settings of single columns rely on.
  const { sheet, encoding, separator, header_row } = reading;
  const cells = { sheet, encoding, separator, header_row };
  const isText = !table || table.encoding !== null;
  const sheets = table && table.sheets.length > 1 && table.sheets;
  return columns(
    sheets &&
      select({
        name: "sheet",
        label: "Sheet",
        value: sheet ?? table.sheet ?? "",
        choices: sheets,
        onChange: (value) => change({ sheet: value }),
      }),
    isText && [
      choice("encoding", "Encoding", encoding ?? table?.encoding, ENCODINGS, (value) => ({
        ...cells,
        encoding: value || undefined,
      })),
      choice("separator", "Separator", separator ?? table?.separator, SEPARATORS, (value) => ({
        ...cells,
        separator: value || undefined,
      })),
    ],
    numberField({
      name: "header_row",
      label: "Header row",
      help: "The row that names the columns; 0 if there is none.",
      placeholder: "Automatic",
      value: header_row ?? table?.header_row ?? null,
      low: 0,
      step: 1,
      onChange: (value) => change({ ...cells, header_row: value }),
    }),
    table && [
      choice("decimal", "Decimal mark", general("decimal")[0], DECIMALS, (value) => ({
        ...reading,
        decimal: value ? [value] : [],
      })),
      table.columns.some(({ role }) => role === "date") &&
        choice("date_order", "Dates", general("date_order")[0], ORDERS, (value) => ({
          ...reading,
          date_order: value ? [value] : [],
        })),
      textField({
        name: "missing",
        label: "Also count as blank",
        placeholder: "-1; refused",
        value: general("missing").join("; "),
        onChange: (text) => {
          const answers = (reading.missing ?? []).filter((item) => item.includes("="));
          const marks = text.split(/;|, /).map((mark) => mark.trim());
          change({ ...reading, missing: [...answers, ...marks.filter(Boolean)] });
        },
      }),
    ],
  );
}

/**
 * @param {import("./types.d.ts").Preview | null} table
 * @param {Reading} reading
 * @param {Change} change
 */
export function orderFields(table, reading, change) {
  const ordinals = table?.columns.filter(({ scale }) => scale.length > 0) ?? [];
  const fields = ordinals.slice(0, MOST_LISTED).map(({ name, scale }) =>
    textField({
      name: "order",
      label: `Order of ${name}`,
      value: scale.join(" | "),
      onChange: (text) => {
        const others = (reading.order ?? []).filter((item) => !item.startsWith(`${name}=`));
        change({ ...reading, order: text.trim() ? [...others, `${name}=${text}`] : others });
      },
    }),
  );
  return fields.length > 0 && folded("The order of answers, from low to high", fields);
}

/**
 * Those that are settled no longer come from the table, and stay in sight so that they can be undone.
 * @param {import("./types.d.ts").Ambiguity[]} open
 * @param {Reading} reading
 * @param {Change} change
 */
export function ambiguityList(open, reading, change) {
  const all = [...(reading.settled ?? []), ...open];
  const ambiguities = [...new Map(all.map((each) => [each.finding, each])).values()];
  const notices = ambiguities.map(({ finding, option, choices }) => {
    const settled = choices.find(({ items }) => reading[option]?.includes(items[0]));
    const field = select({
      label: "Read as",
      value: (settled ?? choices[0]).meaning,
      choices: choices.map(({ meaning }) => meaning),
      onChange: (value) => {
        const items = choices.find(({ meaning }) => meaning === value)?.items ?? [];
        const others = reading[option]?.filter((item) => !settled?.items.includes(item));
        change({ ...reading, [option]: withItems(others, items), settled: ambiguities });
      },
    });
    return notice(settled ? "note" : "warning", finding, field);
  });
  return someInSight(notices, "question");
}

/** @param {string[]} notes */
export const noteList = (notes) =>
  someInSight(
    notes.map((note) => notice("note", note)),
    "note",
  );

/**
 * @param {unknown[]} notices
 * @param {string} noun
 */
function someInSight(notices, noun) {
  if (notices.length <= NOTES_IN_SIGHT + 1) return notices;
  const rest = notices.slice(NOTES_IN_SIGHT, MOST_LISTED);
  return [...notices.slice(0, NOTES_IN_SIGHT), folded(`${rest.length} more ${noun}s`, rest)];
}
