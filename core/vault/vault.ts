import type { Gate } from "./gate.ts";
import { type Organizer, organizer } from "./organize/mod.ts";
import { reader } from "./reader.ts";
import type { VaultOptions, VaultReader, VaultWriter } from "./types.ts";
import { writer } from "./writer.ts";

/** A vault as one client may use it. Containment, the client's policy and secret masking are applied. */
export interface Vault extends VaultReader, VaultWriter, Organizer {
  readonly options: VaultOptions;
}

/** The handle holds the gate in closures alone, so a tool cannot reach past it by accident. */
export function vaultHandle(gate: Gate): Vault {
  const { name, config } = gate.vault;
  const { hideSecrets, scan, tagStyle, attachmentsDir, daily } = config;
  const { readOnly, writePaths } = gate.policy;
  const options = { name, readOnly, writePaths, hideSecrets, scan, tagStyle, attachmentsDir, daily };
  return Object.assign({ options }, reader(gate), writer(gate), organizer(gate));
}
