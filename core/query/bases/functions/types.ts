import type { VaultFile } from "../../../vault/types.ts";
import type { Budget } from "../budget.ts";
import type { Files } from "../files.ts";
import type { Value } from "../values.ts";

/** What stays the same throughout one query. */
export interface Query {
  readonly files: Files;
  readonly budget: Budget;
  readonly nowMs: number;
  readonly thisFile: VaultFile | undefined;
  readonly collate: (left: string, right: string) => number;
}

export interface Call {
  readonly query: Query;
  /** The path that links are resolved from. */
  readonly from: string;
}

/** The fewest and most arguments, and the work. */
export type Global = readonly [min: number, max: number, run: (args: Value[], call: Call) => Value];
export type Method<Self> = readonly [
  min: number,
  max: number,
  run: (self: Self, args: Value[], call: Call) => Value,
];
export type Methods<Self> = Readonly<Record<string, Method<Self>>>;
