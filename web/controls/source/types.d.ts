export type Role = "number" | "ordinal" | "category" | "date" | "text" | "identifier" | "constant";

export interface PreviewColumn {
  name: string;
  role: Role;
  reason: string;
  unit: string;
  n_missing: number;
  n_levels: number;
  /** The answers of an ordinal column, rising. */
  scale: string[];
  cells: string[];
}

export interface Ambiguity {
  finding: string;
  option: "decimal" | "date_order" | "missing";
  /** Each meaning, the assumed one first, and the items of `option` that choose it. */
  choices: { meaning: string; items: string[] }[];
}

/** What the task `source.load` says of a table. */
export interface Preview {
  name: string;
  n_rows: number;
  is_array: boolean;
  encoding: string | null;
  separator: string | null;
  sheets: string[];
  sheet: string | null;
  header_row: number | null;
  columns: PreviewColumn[];
  notes: string[];
  ambiguities: Ambiguity[];
}

/** The reading options that the user has set. */
export interface Reading {
  sheet?: string;
  encoding?: string;
  separator?: string;
  header_row?: number | null;
  roles?: string[];
  order?: string[];
  decimal?: string[];
  date_order?: string[];
  missing?: string[];
  /** The questions that were on show when one was last answered. Python is not sent these. */
  settled?: Ambiguity[];
}
