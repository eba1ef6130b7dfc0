// Apart from the engine, so that the published types need none of its packages.
import type { PageRequest, Rest } from "../../base/page.ts";

export interface DataviewRequest extends Omit<PageRequest, "maxBytes"> {
  readonly query: string;
  /** The note that `this` stands for. */
  readonly this?: string;
}

export interface DataviewResult extends Rest {
  type: "list" | "table" | "task" | "calendar";
  columns: string[];
  /** Each has a cell for every column. */
  rows: unknown[][];
  total: number;
  /** The rows that were left out because an expression failed for them. */
  dropped?: { total: number; first: { path?: string; message: string }[] };
  notice?: string;
}
