import type { Gate } from "./gate.ts";
import { reader } from "./reader.ts";
import type { VaultOptions, VaultReader, VaultWriter } from "./types.ts";
import { writer } from "./writer.ts";

/** A vault's files as one client may use them. Containment, the client's policy and secret masking are applied. */
export interface Vault extends VaultReader, VaultWriter {
  readonly options: VaultOptions;
}

/** The handle holds the gate in closures alone, so a tool cannot reach past it by accident. */
export function vaultOf(gate: Gate): Vault {
  const { name, config } = gate.vault;
  const { hideSecrets, scan, tagStyle, attachmentsDir, daily } = config;
  const { readOnly, writePaths } = gate.policy;
  const options = { name, readOnly, writePaths, hideSecrets, scan, tagStyle, attachmentsDir, daily };
  return { options, ...reader(gate), ...writer(gate) };
}
