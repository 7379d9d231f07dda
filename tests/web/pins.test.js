import assert from "node:assert/strict";
import { test } from "node:test";
import { edited, pinsOf, rowsOf, savedPins } from "../../web/views/depots/pins.js";

const site = (name, x, pinned = false) => ({
  name,
  position: [x, 0],
  capacity: null,
  fixed_cost: null,
  pinned,
});
const TODAY = [site("A", 0, true), site("B", 1, true)];
const PLAN = [...TODAY, site("C", 2)];
const summary = (pins) => pins.map(({ number, site }) => `${number} ${site.name} ${site.capacity}`);

/** Each change is made on the same plan, as when no newer one could be found. */
const after = (changes, today = TODAY, plan = PLAN) =>
  changes.reduce(
    (edits, [row, change]) => edited(edits, rowsOf(pinsOf(edits, today), plan, today)[row], change),
    [],
  );

test("edits build on each other, and not on the plan", () => {
  const edits = after([
    [2, { capacity: 8 }],
    [0, { capacity: 12 }],
    [0, { capacity: 15 }],
    [1, { pinned: false }],
  ]);
  assert.deepEqual(summary(pinsOf(edits, TODAY)), ["0 A 15", "2 C 8"]);
});

test("a pin by hand keeps its number when today's depots arrive, and stays when they go", () => {
  const edits = after([[0, { capacity: 5 }]], [], [site("C", 2)]);
  assert.deepEqual(summary(pinsOf(edits, TODAY)), ["0 C 5", "1 B null", "2 A null"]);
  assert.deepEqual(
    summary(
      pinsOf(
        after([
          [0, { capacity: 1 }],
          [2, {}],
        ]),
        [],
      ),
    ),
    ["2 C null"],
  );
});

test("a pin beyond a smaller plan is edited in the row that it was given", () => {
  const edits = after([[2, {}]], [], PLAN);
  const [, row] = rowsOf(pinsOf(edits, []), [site("D", 5), site("C", 2, true)], []);
  assert.deepEqual(summary(pinsOf(edited(edits, row, { capacity: 3 }), [])), ["1 C 3"]);
});

test("a saved plan's pins replace today's", () => {
  const edits = savedPins([site("D", 5), TODAY[1], site("C", 2, true)], TODAY);
  assert.deepEqual(summary(pinsOf(edits, TODAY)), ["1 B null", "2 C null"]);
});
