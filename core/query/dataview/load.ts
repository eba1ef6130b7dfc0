import type { PageRequest, Rest } from "../../base/page.ts";
import type { VaultFiles } from "../../vault/vault.ts";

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

/** Runs a Dataview query. The engine is loaded on first use. */
export async function queryDataview(vault: VaultFiles, request: DataviewRequest): Promise<DataviewResult> {
  const { runQuery } = await import("./query.ts");
  return runQuery(vault, request);
}
