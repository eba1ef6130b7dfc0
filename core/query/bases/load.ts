import type { Vault } from "../../vault/vault.ts";
import type { BaseRequest, BaseResult } from "./types.ts";

export type { BaseRequest, BaseResult };

/** Runs one view of a base. The engine is loaded on first use. */
export async function queryBase(vault: Vault, request: BaseRequest): Promise<BaseResult> {
  const { runBase } = await import("./query.ts");
  return runBase(vault, request);
}
