/** What the tasks in `centroidal/segments/task.py` return. */

import type { Recording } from "../../charts/recording.js";
import type { Tick } from "../../charts/stage/axes.js";

export interface Survey {
  columns: { name: string; role: string; objection: string; forms: boolean; is_outcome: boolean }[];
  is_array: boolean;
  /** The recipe that "auto" stands for, and those that the table is fit for. */
  recipe: string;
  recipes: string[];
  /** The columns that the RFM and topics recipes would take, by option. */
  guesses: Record<string, string | null>;
  methods: Record<string, { options: string[]; metrics?: string[]; algorithms?: string[] }>;
}

export interface Trial {
  k: number;
  inertia: number;
  silhouette: number;
  chance: number;
  davies_bouldin: number;
  calinski_harabasz: number;
  stability: number;
}

export interface Choice {
  k: number;
  verdict: string;
  reason: string;
  trials: Trial[];
  sampling: string;
  cuts: { k: number; merit: string }[];
}

export interface Advice {
  method: string;
  k: number;
  text: string;
}

export interface Contender {
  method: string;
  k: number;
  noise_share: number;
  silhouette: number | null;
  stability: number;
  agreement: number;
  agreements: number[];
  points: Float64Array;
  labels: Int32Array;
}

export interface Estimate {
  text: string;
  interval: string;
}

export interface RowPage {
  headings: string[];
  numeric: boolean[];
  total: number;
  lines: number[];
  labels: number[];
  cells: string[][];
}

export interface Profile {
  column: string;
  forms: boolean;
  separation: number;
  measures: { level: string | null; overall: string; shown: string[]; effects: number[] }[];
}

export interface Example {
  line: number;
  cluster: number;
  distance: number;
  cells: string[];
  oddest: string;
}

export interface Silhouettes {
  score: number;
  values: Float64Array[];
  note: string;
}

export interface Labelling {
  n_rows: number;
  n_left_out: number;
  k: number;
  sizes: number[];
  names: string[];
  warnings: string[];
  /** How a recipe made these rows of the file’s, if one did. */
  formula: string;
}

export interface Picture {
  rows: ArrayLike<number>;
  lines: ArrayLike<number>;
  recording: Recording;
  x_label: string;
  y_label: string;
  x_ticks: Tick[];
  y_ticks: Tick[];
  note: string;
  has_cells: boolean;
}

export interface Trend {
  column: string;
  months: string[];
  counts: number[][];
}

export interface Result extends Labelling {
  columns: string[];
  logged: string[];
  inertia: number;
  device: string;
  traits: string[][];
  sentences: string[];
  rules: ({ text: string; account: string } | null)[];
  outcome: { overall: Estimate; segments: Estimate[] } | null;
  remarks: string[];
  /** By k, each segment of that cut as shares of all rows from the segments on show. */
  flows: Record<number, [number, number][][] | undefined>;
  /** The columns that can be drawn. */
  axes: string[];
  method: string;
  can_compare: boolean;
  can_edit: boolean;
  choice: Choice | null;
  /** Each segment's centre, by which Python finds the segment again. */
  portraits: object[];
  colors: number[];
  exports: string[];
  profiles: Profile[];
  methods: string;
  /** Topics have only their map. */
  picture: Picture | null;
  has_map: boolean;
  is_by_meaning: boolean;
  themes: { name: string; topics: number[] }[];
  trend: Trend | null;
  findings: {
    headings: string[];
    typical: Example[];
    anomalies: Example[];
    silhouettes: Silhouettes | null;
  };
}

/** How the segments are shown, in every chart and table. */
export interface Legend {
  names: string[];
  colors: string[];
}

/** The segments on the screen. */
export interface Shown {
  result: Result;
  legend: Legend;
}
