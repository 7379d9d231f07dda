// What the tasks in centroidal/depots/task.py return.

export type Position = [number, number];

export interface Site {
  position: Position;
  name: string;
  capacity: number | "unlimited" | null;
  fixed_cost: number | null;
  pinned: boolean;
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
  summary: { depots: Depot[]; units: string; cost: number };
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
}
