// Buttons that ask Python for a file, and hand it to the browser.
import { download } from "../../controls/files.js";
import { button } from "../../controls/parts.js";

/** @type {Record<string, {ending: string, type: string}>} */
const FILES = {
  csv: { ending: "clusters.csv", type: "text/csv" },
  xlsx: {
    ending: "clusters.xlsx",
    type: "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
  },
  report: { ending: "report.html", type: "text/html" },
  model: { ending: "model.json", type: "application/json" },
  sql: { ending: "model.sql", type: "text/plain" },
};

/**
 * @param {object} saving
 * @param {import("../../engine/session.js").Session} saving.session
 * @param {ReturnType<typeof import("../../controls/job.js").createJob>} saving.job
 * @param {string} saving.task
 * @param {() => string} saving.sourceName the file that the downloads are named after
 * @returns {(text: string, kind: string, look?: "primary") => HTMLButtonElement}
 */
export function saveButtons({ session, job, task, sourceName }) {
  /** @param {string} kind */
  async function save(kind) {
    const name = `${sourceName().replace(/\.\w+$/, "")}-${FILES[kind].ending}`;
    /** @type {Blob[]} a long file comes in parts, which the browser may keep on disk */
    const parts = [];
    /** @param {{part: BlobPart}} step */
    const onStep = ({ part }) => parts.push(new Blob([part]));
    const bytes = await job.run((how) => session.call(task, { kind }, { ...how, onStep }));
    if (bytes) download(name, new Blob([...parts, bytes]), FILES[kind].type);
  }
  return (text, kind, look) =>
    Object.assign(
      button(text, () => save(kind), look),
      { value: kind },
    );
}
