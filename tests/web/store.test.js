import assert from "node:assert/strict";
import { test } from "node:test";
import { during } from "../../web/state/gestures.js";
import { Store } from "../../web/state/store.js";

const K = { name: "k", kind: "integer", default: 4, low: 1, high: 9 };
const [A, B] = ["a", "b"].map((name) => new File([name], name));
const create = () =>
  new Store([K], {
    blank: { file: null, pins: [] },
    handmade: ["pins"],
    offered: { pins: "pins" },
  });

test("settings are clamped, and a change to the same value is no step", () => {
  const store = create();
  store.set({ k: 99 });
  store.set({ k: 9, pins: [] });
  assert.equal(store.values.k, 9);
  store.undo();
  assert.deepEqual([store.values.k, store.canUndo, store.canRedo], [4, false, true]);
});

test("a gesture is one step, unless an undo comes within it", () => {
  const [store, drag] = [create(), {}];
  for (const k of [5, 6, 7]) during(drag, () => store.set({ k }));
  store.undo();
  assert.equal(store.values.k, 4);
  during(drag, () => store.set({ k: 8 }));
  store.undo();
  assert.equal(store.values.k, 4);
});

test("a new file starts from the defaults, and offers what the last one had", () => {
  const store = create();
  store.startOver({ file: A });
  store.set({ k: 2, pins: [1] });
  store.startOver({ file: B });
  assert.deepEqual([store.values.k, store.values.pins, store.offered], [4, [], ["k: 2", "pins"]]);
  store.undo();
  assert.deepEqual([store.values.file, store.values.pins], [A, [1]]);
});

test("a link's settings serve one file", () => {
  const store = create();
  store.set({ k: 2, isFromLink: true });
  const ks = [A, B].map((file) => {
    store.startOver({ file });
    return store.values.k;
  });
  assert.deepEqual(ks, [2, 4]);
});

test("a refused file is taken back with all that it reset, until the next change", () => {
  const store = create();
  store.set({ file: A, pins: [1] });
  store.startOver({ file: B });
  store.set({ k: 7 });
  store.retract(["file"], "no");
  assert.deepEqual([store.values.file, store.values.pins, store.values.k], [A, [1], 7]);
  assert.equal(store.refusal.value.refused.file, B);
  store.undo();
  assert.deepEqual([store.values.file, store.values.k, store.refusal.value], [A, 4, undefined]);
});

test("only hand-made work that no file holds is unsaved", () => {
  const store = create();
  store.set({ k: 2 });
  assert.equal(store.isUnsaved, false);
  store.set({ pins: [1] });
  assert.equal(store.isUnsaved, true);
  store.markSaved();
  assert.equal(store.isUnsaved, false);
});
