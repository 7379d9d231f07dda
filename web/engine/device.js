// What sort of machine this is, and what it can take.
import { EngineError } from "./errors.js";

const { userAgent = "", maxTouchPoints = 0 } = globalThis.navigator ?? {};

const ON_IOS = "centroidal on iOS";

// An iPad calls itself a Mac, but no Mac has a touch screen. A worker knows only by its name.
const isIos =
  /iPhone|iPad|iPod/.test(userAgent) ||
  (/Mac/.test(userAgent) && maxTouchPoints > 1) ||
  Object(globalThis).name === ON_IOS;

export const WORKER_NAME = isIos ? ON_IOS : "centroidal";

/** Phones and tablets end a tab that takes much memory, with no error that could be caught. */
export const device = { isIos, isHandheld: isIos || /Android|Mobi/.test(userAgent) };

// Segmenting takes about eight times a CSV file's size, and workbooks are compressed.
const MOST_MEGABYTES = { text: 50, workbook: 10 };

/** @param {{name: string, size?: number}} file a table */
export function checkHandheldLimit({ name, size = 0 }) {
  const most = MOST_MEGABYTES[/\.(xls[xmb]|ods)$/i.test(name) ? "workbook" : "text"];
  if (!device.isHandheld || size <= most * 1e6) return;
  throw new EngineError(
    "input",
    `${name} is ${Math.ceil(size / 1e6)} MB, and the limit on a phone or tablet is ${most} MB. ` +
      "Open it on a computer, or use fewer rows.",
  );
}
