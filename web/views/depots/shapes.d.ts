// What the tasks in centroidal/depots/task.py return.

export type Position = [number, number];

export interface Site {
  position: Position;
  name: string;
  capacity: number | "unlimited" | null;
  fixed_cost: number | null;
  pinned: boolean;
}

export interface Doubt {
  place: string;
  is_placed: boolean;
  finding: string;
  count: number;
  lines: number[];
  share: number;
  choices: { label: string; correction: string }[];
}

export interface Customers {
  name: string;
  sphere: boolean;
  coordinates: Float64Array;
  demand: Float64Array;
  names: string[] | null;
  existing: Site[];
  candidates: Site[];
  has_matrix: boolean;
  sketched: "nothing" | "sites" | "all";
  choices: Record<string, string[]>;
  offers: { option: string; column: string }[];
  doubts: Doubt[];
  is_looked_up: boolean;
  columns: Record<string, string | null>;
  skipped: { reason: string; count: number; lines: number[] }[];
  warnings: string[];
}

export interface Depot {
  name: string;
  pinned: boolean;
  capacity: number | null;
  load: number;
  n_customers: number;
  mean_distance: number;
}

export interface Round {
  centers: Float64Array;
  labels?: Int8Array | Int32Array;
  objective: number;
  beat: string;
}

export interface Plan {
  summary: { depots: Depot[]; units: string; cost: number; covered?: number };
  record: {
    rules: { within: number; [rule: string]: unknown };
    depots: Site[];
    proofs: object;
    study: number;
  };
  warnings: string[];
  title: string;
  figures: [string, string][];
  findings: string[];
  sites: Site[];
  labels: Int32Array;
  distances: Float32Array;
  reach: { distances: Float64Array; shares: Float64Array };
  changed: Uint8Array | null;
  rounds?: Round[];
  has_listed_sites?: boolean;
}

export interface CurvePoint {
  k: number;
  cost: number;
  covered?: number;
}

export interface Compared {
  name: string;
  sites: Site[];
  labels: Int32Array;
  changed: Uint8Array;
  moves: string[][];
}

export interface Comparison {
  table: string[][];
  against: number;
  plans: Compared[];
}
