import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate as turn } from "node:timers/promises";
import { Derivation, reconnect } from "../../web/state/derivation.js";
import { Downloads } from "../../web/state/downloads.js";
import { Store } from "../../web/state/store.js";

/** Work that ends only when the test says so, and ignores its cancellation. */
function create(context, recipe) {
  const store = new Store([], { blank: { x: 1 } });
  const calls = [];
  const work = (inputs, how) =>
    new Promise((resolve, reject) =>
      calls.push({ ...how, reject, end: () => resolve(2 * inputs.x) }),
    );
  const job = new Derivation({ inputs: () => ({ x: store.values.x }), work, ...recipe });
  context.after(() => job.dispose());
  return { store, job, calls };
}

async function end(call) {
  call.end();
  await turn();
}

test("it is running from the moment of a change, and its old result says what it is of", async (context) => {
  const { store, job, calls } = create(context);
  await turn();
  await end(calls[0]);
  store.set({ x: 5 });
  assert.deepEqual([job.phase, job.current, job.result.inputs], ["running", undefined, { x: 1 }]);
  store.undo();
  assert.deepEqual([job.phase, job.current], ["done", 2]);
});

test("a draft is never current", async (context) => {
  const { job, calls } = create(context);
  await turn();
  calls[0].onDraft(1.9);
  job.cancel();
  assert.deepEqual([job.phase, job.matches, job.current], ["cancelled", true, undefined]);
  assert.ok(calls[0].signal.aborted);
});

test("a failed download is tried again on reconnecting, and bad input is not", async (context) => {
  for (const [kind, phase] of [
    ["load", "running"],
    ["input", "failed"],
  ]) {
    const { job, calls } = create(context);
    await turn();
    calls[0].reject({ kind });
    await turn();
    assert.equal(job.error.kind, kind);
    reconnect();
    assert.equal(job.phase, phase);
  }
});

test("downloads come in order, each of the inputs at its press, unless cancelled", async (context) => {
  const { store, job, calls } = create(context);
  const [downloads, files] = [new Downloads(store), []];
  const ask = () => {
    const reserved = job.reserve();
    downloads.add(async (how) => files.push(await reserved(how)));
  };
  ask();
  store.set({ x: 3 });
  ask();
  await turn();
  for (const call of calls) await end(call);
  assert.deepEqual([files, downloads.phase], [[2, 6], "empty"]);
  ask();
  downloads.cancel();
  await turn();
  assert.equal(files.length, 2);
});

for (const patience of [0, 60_000]) {
  test(`with patience ${patience}, no order of events shows a result as current wrongly`, async (context) => {
    let seed = 1;
    const random = (count) => {
      seed = (seed * 48271) % 2147483647;
      return seed % count;
    };
    const { store, job, calls } = create(context, { patience: () => patience });
    const taken = () => calls.splice(random(calls.length || 1), 1)[0];
    const acts = [
      () => store.set({ x: 1 + random(4) }),
      () => store.undo(),
      () => store.redo(),
      () => job.cancel(),
      () => job.retry(),
      () => taken()?.end(),
      () => taken()?.reject({ kind: "input" }),
      turn,
    ];
    for (let step = 1; step <= 5000; step++) {
      await acts[random(acts.length)]();
      assert.ok([undefined, 2 * store.values.x].includes(job.current));
      if (step % 50) continue;
      for (let round = 0; round < 4; round++) {
        await turn();
        job.retry();
        for (const call of calls.splice(0)) await end(call);
      }
      assert.equal(job.current, 2 * store.values.x);
    }
  });
}
