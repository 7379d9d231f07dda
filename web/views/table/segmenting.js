// From a table to what it offers, its segments, and their names.
import { Derivation } from "../../state/derivation.js";
import { same } from "../../state/same.js";
import { encoderFor } from "./encoder.js";
import { segmentOptions } from "./inputs.js";

/**
 * @typedef {import("../../engine/session.js").Session} Session
 * @typedef {{file: unknown, session: Session}} Made by Python, from that file
 * @typedef {Derivation<Made & {options: object}, Made>} Segments
 * @typedef {{name: string, portrait: object}} Name
 * @typedef {Derivation<{segments: Made, names: Name[]}, Session>} Naming
 */

/** Long enough to tick a few columns in a row without starting a run for each. */
const SETTLING_MS = 200;

/**
 * @param {import("../../state/store.js").Store} store
 * @param {Derivation<any, Session>} source
 */
export function createSegmenting(store, source) {
  /** @type {Derivation<Made, Session>} */
  const survey = new Derivation({
    inputs: () => source.current && { file: store.values.file, session: source.current },
    work: ({ session }, how) => session.next("table.survey", {}, how),
  });

  /** @type {Segments} */
  const segments = new Derivation({
    inputs() {
      const [session, { values }] = [survey.current, store];
      return (
        session && { file: values.file, session, options: segmentOptions(values, session.value) }
      );
    },
    async work({ file, session, options }, how) {
      const { meaning, model } = Object(options);
      const encoder = meaning && { model: await encoderFor(model, how) };
      return {
        file,
        session: await session.next("table.segment", { ...options, ...encoder }, how),
      };
    },
    rest(next, last) {
      const [now, before] = [next, last].map((each) => Object(each?.options).columns);
      return next.session === last?.session && !same(now, before) ? SETTLING_MS : 0;
    },
  });

  /** @type {Naming} */
  const naming = new Derivation({
    inputs: () => segments.current && { segments: segments.current, names: store.values.names },
    work: ({ segments, names }, how) =>
      segments.session.next("table.recognise", { given: names }, how),
  });

  /**
   * A name belongs to a centre, not to a number. It replaces all that fit the segment on show.
   * @param {number} segment
   * @param {string} name empty for the suggested one
   */
  function rename(segment, name) {
    if (!naming.result) return;
    const { inputs, value } = naming.result;
    const portrait = inputs.segments.session.value.portraits[segment];
    const fitting = inputs.names.filter((_, i) => value.value.fitted[i] === segment);
    const replaced = [portrait, ...fitting.map((each) => each.portrait)];
    /** @type {Name[]} */
    const given = store.values.names;
    const others = given.filter((each) => !replaced.some((old) => same(old, each.portrait)));
    store.set({ names: name ? [...others, { name, portrait }] : others });
  }

  return { survey, segments, naming, rename };
}
