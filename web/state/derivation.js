// A result that follows from inputs by slow work. It carries those inputs, so it is always known
// whether it still holds.
import { batch, computed, effect, signal, untracked } from "@preact/signals-core";
import { isTyping } from "./gestures.js";
import { Progress } from "./job.js";
import { same } from "./same.js";

/** @typedef {import("./job.js").How} How */

/**
 * @template Inputs, Value
 * @typedef {object} Recipe
 * @property {() => NoInfer<Inputs> | undefined | null | false} inputs nothing, while there is nothing to do
 * @property {(inputs: Inputs, how: How & {onDraft(value: Value): void}) => Promise<Value>} work
 * @property {(next: Inputs, last?: Inputs) => number} [rest] milliseconds to wait for more changes
 * @property {(next: Inputs, running: Inputs) => number} [patience] milliseconds for which outdated
 *   work may go on, so that a drag shows results on its way
 * @property {(error: any, inputs: Inputs) => void} [onRefusal] the inputs themselves are at fault
 */

const reconnections = signal(0);

/** Tries again all that failed for want of a download. */
export function reconnect() {
  reconnections.value = reconnections.peek() + 1;
}

/**
 * Calls `act` now, and whenever `read` gives another value. Returns the function that ends this.
 * @template Value
 * @param {() => Value} read
 * @param {(value: Value) => void} act
 */
export const watch = (read, act) => steady(read).subscribe(act);

/**
 * As `computed`, but a value with the same content is no change.
 * @template Value
 * @param {() => Value} read
 */
export function steady(read) {
  /** @type {Value} */
  let last;
  return computed(() => {
    const next = read();
    if (!same(last, next)) last = next;
    return last;
  });
}

/** @template Inputs, Value */
export class Derivation {
  #recipe;
  #wanted;
  /** @type {import("@preact/signals-core").Signal<{inputs: Inputs, value: Value, isDraft: boolean} | undefined>} */
  #result = signal();
  /** @type {import("@preact/signals-core").Signal<{inputs?: Inputs, error?: any, at: number} | undefined>} */
  #stop = signal();
  /** @type {{inputs: Inputs, began: number, stopper: AbortController} | undefined} */
  #run;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;
  #progress = new Progress();
  #unwatch;

  #phase = computed(() => {
    const [wanted, stop] = [this.#wanted.value, this.#stop.value];
    if (!wanted) return "empty";
    if (this.matches && !this.result?.isDraft) return "done";
    if (!stop || !same(stop.inputs, wanted)) return "running";
    return stop.error ? "failed" : "cancelled";
  });

  /** @param {Recipe<Inputs, Value>} recipe */
  constructor(recipe) {
    this.#recipe = recipe;
    this.#wanted = steady(() => recipe.inputs() || undefined);
    this.#unwatch = effect(() => {
      const [wanted, stop, at] = [this.#wanted.value, this.#stop.value, reconnections.value];
      const isOver = wanted && !same(stop?.inputs, wanted);
      if (isOver || (stop?.error?.kind === "load" && stop.at !== at)) this.#stop.value = undefined;
      void [this.phase, this.result, isTyping.value];
      untracked(() => this.#steer());
    });
  }

  /** @returns {import("./job.js").Phase} */
  get phase() {
    return this.#phase.value;
  }

  /** The latest, which may be of other inputs than the present ones. */
  get result() {
    return this.#result.value;
  }

  /** Whether `result` is of the present inputs, if only as a draft. */
  get matches() {
    return Boolean(this.result) && same(this.result?.inputs, this.#wanted.value);
  }

  /** The finished value for the present inputs. */
  get current() {
    return this.phase === "done" ? this.result?.value : undefined;
  }

  get status() {
    return this.#progress.shown.value;
  }

  get error() {
    return this.phase === "failed" ? this.#stop.value?.error : undefined;
  }

  cancel() {
    if (this.phase === "running") this.#halt(this.#wanted.value);
  }

  retry() {
    this.#stop.value = undefined;
  }

  dispose() {
    this.#unwatch();
    this.#abort();
    this.#progress.end();
  }

  /**
   * For a download: a function that gives the value for the inputs as they are now, whatever they
   * have become by then. It gives nothing if their work has failed, or has been cancelled.
   * @returns {(how: How) => Promise<Value | undefined>}
   */
  reserve() {
    const [inputs, held] = [this.#wanted.value, this.current];
    const isWanted = () => same(inputs, this.#wanted.value);
    if (this.phase === "cancelled") this.retry();
    return async (how) => {
      if (held || !inputs) return held;
      await until(() => !isWanted() || this.phase !== "running");
      return isWanted() ? this.current : this.#recipe.work(inputs, { ...how, onDraft() {} });
    };
  }

  #steer() {
    const [wanted, run] = [this.#wanted.value, this.#run];
    clearTimeout(this.#timer);
    if (!wanted || this.phase !== "running") {
      this.#abort();
      return this.#progress.end();
    }
    this.#progress.begin();
    if (run && same(run.inputs, wanted)) return;
    const isAwaited = run && this.result?.inputs !== run.inputs;
    const patience = (isAwaited && this.#recipe.patience?.(wanted, run.inputs)) || 0;
    const left = (run?.began ?? 0) + patience - performance.now();
    if (left > 0) {
      this.#timer = setTimeout(() => this.#steer(), left);
      return;
    }
    this.#abort();
    if (isTyping.value) return;
    const rest = this.#recipe.rest?.(wanted, this.result?.inputs);
    if (rest) this.#timer = setTimeout(() => this.#start(wanted), rest);
    else this.#start(wanted);
  }

  /** @param {Inputs} inputs */
  async #start(inputs) {
    const stopper = new AbortController();
    const { signal } = stopper;
    this.#run = { inputs, began: performance.now(), stopper };
    /** @type {(value: Value, isDraft?: boolean) => void} */
    const report = (value, isDraft = true) => {
      if (signal.aborted) return;
      if (!isDraft) this.#run = undefined;
      this.#result.value = { inputs, value, isDraft };
    };
    await null; // so that the change which asked for this is complete
    if (signal.aborted) return;
    const how = { ...this.#progress.how(signal), onDraft: report };
    await this.#recipe.work(inputs, how).then(
      (value) => report(value, false),
      (error) => signal.aborted || this.#fail(inputs, error),
    );
  }

  /** @type {(inputs: Inputs, error: any) => void} */
  #fail(inputs, error) {
    this.#run = undefined;
    if (!same(inputs, this.#wanted.value)) return this.#steer();
    batch(() => {
      this.#halt(inputs, error);
      if (["input", "memory"].includes(error?.kind)) this.#recipe.onRefusal?.(error, inputs);
    });
  }

  /** @type {(inputs?: Inputs, error?: unknown) => void} */
  #halt(inputs, error) {
    this.#stop.value = { inputs, error, at: reconnections.value };
  }

  #abort() {
    clearTimeout(this.#timer);
    this.#run?.stopper.abort();
    this.#run = undefined;
  }
}

/** @param {() => boolean} holds */
async function until(holds) {
  let end = () => {};
  await new Promise((resolve) => {
    end = watch(holds, (doesHold) => doesHold && resolve(null));
  });
  end();
}
