import type { VaultAccess } from "../vault/types.ts";
import type { BaseRequest, BaseResult } from "./types.ts";

export type { BaseRequest, BaseResult };

/** Runs one view of a base. The engine is loaded on first use. */
export async function queryBase(vault: VaultAccess, request: BaseRequest): Promise<BaseResult> {
  const { runBase } = await import("./query.ts");
  return runBase(vault, request);
}
