// What a view lets its user take away: files that Python makes of a result.
import { download } from "./files.js";
import { remark, row, section } from "./parts.js";

/**
 * The name of a download that is made from the file `source`.
 * @param {string} source
 * @param {string} ending
 */
export const namedAfter = (source, ending) => `${source.replace(/\.\w+$/, "")}-${ending}`;

/**
 * A download that is asked for while its result is on the way waits for it.
 * @param {import("../state/job.js").Job} job
 */
export const canSave = ({ phase }) => phase === "done" || phase === "running";

/**
 * @param {string} name
 * @param {import("../engine/session.js").Session} session
 * @param {string} task
 * @param {object} options
 * @param {import("../state/job.js").How} how
 */
export async function saveFrom(name, session, task, options, how) {
  /** @type {Blob[]} a long file comes in parts, which the browser may keep on disk */
  const parts = [];
  /** @param {{part: BlobPart}} step */
  const onStep = ({ part }) => parts.push(new Blob([part]));
  const bytes = await session.call(task, options, { ...how, onStep });
  download(name, new Blob([...parts, bytes]));
}

/** @type {(explanation: string, buttons: unknown[], ...more: unknown[]) => unknown} */
export const takeawaySection = (explanation, buttons, ...more) =>
  section("Take it away", remark(explanation), row(buttons), more);
