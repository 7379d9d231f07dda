// What a view lets its user take away: buttons that ask Python for a file, and download it.
import { download } from "./files.js";
import { createJob } from "./job.js";
import { button, remark, row, section } from "./parts.js";

/**
 * The name of a download that is made from the file `source`.
 * @param {string} source
 * @param {string} ending
 */
export const namedAfter = (source, ending) => `${source.replace(/\.\w+$/, "")}-${ending}`;

/**
 * `element` shows the progress, or the failure, of the last button that was pressed.
 * @param {import("../engine/session.js").Session} session
 * @param {string} task takes the `kind` of file, which is also the button's value
 * @param {() => string} sourceName
 */
export function createSaving(session, task, sourceName) {
  const job = createJob();

  /** @type {(kind: string, ending: string) => Promise<void>} */
  async function save(kind, ending) {
    const name = namedAfter(sourceName(), ending);
    /** @type {Blob[]} a long file comes in parts, which the browser may keep on disk */
    const parts = [];
    /** @param {{part: BlobPart}} step */
    const onStep = ({ part }) => parts.push(new Blob([part]));
    const bytes = await job.run((how) => session.call(task, { kind }, { ...how, onStep }));
    if (bytes) download(name, new Blob([...parts, bytes]));
  }

  return {
    element: job.element,

    /** @type {(text: string, kind: string, ending: string, look?: "primary") => HTMLButtonElement} */
    button: (text, kind, ending, look) =>
      Object.assign(
        button(text, () => save(kind, ending), look),
        { value: kind },
      ),
  };
}

/**
 * @param {string} explanation
 * @param {HTMLElement[]} buttons
 * @param {...HTMLElement} more
 */
export const takeawaySection = (explanation, buttons, ...more) =>
  section("Take it away", remark(explanation), row(buttons), more);
