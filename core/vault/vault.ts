import type { VaultAccess } from "./types.ts";

export type Vault = VaultAccess;
