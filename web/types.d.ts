// The types of centroidal.js. Arrays are flat and row-major throughout.

export type Numbers = ArrayLike<number> & (ArrayBufferView | readonly number[]);

export type Method =
  | "k-means"
  | "mini-batch"
  | "bisecting"
  | "x-means"
  | "k-medoids"
  | "ensemble"
  | "subspace"
  | "birch";

/** Options are named as in Python. Each one that is left out takes Python's default. */
export interface FitOptions {
  /** The number of values in each row. A file says this itself. */
  n_features?: number;
  n_clusters?: number;
  method?: Method;
  /** Given centres mean plain Lloyd from them, with cluster j grown from row j. */
  init?: "k-means++" | "classic" | "k-means||" | "random" | Numbers;
  n_init?: number | "auto";
  max_iter?: number;
  tol?: number;
  algorithm?: "auto" | "lloyd" | "hamerly" | "elkan" | "fasterpam" | "alternate" | "exact";
  /** A number multiplies the budget of work. */
  refine?: boolean | number | "auto";
  metric?: "euclidean" | "manhattan" | "cosine" | "haversine";
  device?: "cpu" | "gpu" | "auto";
  n_threads?: number;
  random_state?: number;
  sample_weight?: Numbers;
  /** "quick" gives good centres soon. Each label is still the nearest centre. */
  effort?: "thorough" | "quick";
  /** Limits on the rows in each cluster. */
  size_min?: number;
  size_max?: number;
  batch_size?: number;
  max_no_improvement?: number;
  bisecting_strategy?: "biggest_inertia" | "largest_cluster";
  min_clusters?: number;
  max_clusters?: number;
  threshold?: number;
  branching_factor?: number;
  /** Cancels the fit, which then rejects with the signal's reason. */
  signal?: AbortSignal;
  onStatus?(status: { message: string; fraction: number | null }): void;
  /** Called for every round. Watching costs a pass over the rows each time. */
  onStep?(step: FitStep): void;
}

/** One round: rows were assigned to `centers`, which then moved to `moved`. */
export interface FitStep {
  iteration: number;
  centers: Float64Array;
  moved: Float64Array;
  n_changed: number;
  inertia: number | null;
}

export interface FitResult {
  labels: Int32Array;
  centers: Float64Array;
  inertia: number;
  n_iter: number;
  /** "cpu", or "gpu" and its name. */
  device: string;
  n_clusters: number;
  stop: "settled" | "tolerance" | "max_iter";
  warnings: string[];
  metric: string;
  /** Of the ensemble: for each row, from 0 to 1. */
  confidence: Float64Array | null;
  /** Of the subspace method. */
  column_weights: Float64Array | null;
  /** What `predict` needs where a cluster is not all that is nearest to its centre. */
  pieces: object | null;
}

/** Clusters `rows`, which are not changed: a typed array, or a .npy, .fvecs or CSV file. */
export function fit(rows: Numbers | Blob, options?: FitOptions): Promise<FitResult>;

/** Labels other rows of the same columns by the result of `fit`. */
export function predict(
  rows: Numbers | Blob,
  fitted: FitResult,
  options?: { signal?: AbortSignal },
): Promise<Int32Array>;

/** What `fit` rejects with. Its message is written for users. */
export class EngineError extends Error {
  kind: "input" | "memory" | "load" | "crash" | "fault";
  /** The names of the options that are at fault, or would mend it. */
  options: string[];
}

/** The worker that every fit and element on a page shares. It fires "change". */
export const engine: EventTarget & {
  readonly state: "idle" | "loading" | "ready" | "failed";
  /** Loads Python ahead of the first fit. */
  start(): { ready: Promise<void> };
  /** Ends the worker and gives its memory back. The next fit starts another. */
  close(): void;
};

/** Each event's `detail`. Places are flat x, y; a preset's recorded run has three decimals. */
export interface DemoEvents {
  /** A frame is shown. `labels` is empty until the first assignment. */
  step: {
    index: number;
    beat: string;
    isLast: boolean;
    objective: number | null;
    centers: Float64Array;
    labels: Int32Array;
  };
  /** A run has been computed, and is about to play. This is how it ends. */
  result: {
    points: Float64Array;
    centers: Float64Array;
    labels: Int32Array;
    inertia: number;
    /** The sum of plain distances, which medoids minimise. */
    distances: number;
    settings: Record<string, string | number | boolean>;
  };
}

/** `<centroidal-demo>`. Its attributes are listed in docs/embedding.md. */
export interface CentroidalDemo extends HTMLElement {
  /** The author's own points: flat x, y, or pairs. It outranks the attribute. */
  points: Iterable<number | Iterable<number>> | undefined;
  play(): void;
  pause(): void;
  seek(index: number): void;
  addEventListener<Name extends keyof DemoEvents>(
    type: Name,
    listener: (event: CustomEvent<DemoEvents[Name]>) => void,
    options?: boolean | AddEventListenerOptions,
  ): void;
  addEventListener(...given: Parameters<HTMLElement["addEventListener"]>): void;
}

declare global {
  interface HTMLElementTagNameMap {
    "centroidal-demo": CentroidalDemo;
  }
}
