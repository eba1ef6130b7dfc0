import { LinkGraph } from "../links/graph.ts";
import { organizer, type Organizer } from "../organize/mod.ts";
import { searchNotes, type SearchOptions, type SearchResult } from "../search/search-notes.ts";
import type { Gate } from "./gate.ts";
import { reader } from "./reader.ts";
import type { VaultOptions, VaultReader, VaultWriter } from "./types.ts";
import { writer } from "./writer.ts";

/** A vault as one client may use it. Containment, the client's policy and secret masking are applied. */
export interface Vault extends VaultReader, VaultWriter, Organizer {
  readonly options: VaultOptions;
  /** What `search_notes` does. */
  search(options: SearchOptions): Promise<SearchResult>;
  /** The link graph, complete and current. */
  links(): Promise<LinkGraph>;
}

/** The handle holds the gate in closures alone, so a tool cannot reach past it by accident. */
export function vaultHandle(gate: Gate): Vault {
  const { name, config } = gate.vault;
  const { hideSecrets, scan, tagStyle, attachmentsDir, daily } = config;
  const { readOnly, writePaths } = gate.policy;
  const options = { name, readOnly, writePaths, hideSecrets, scan, tagStyle, attachmentsDir, daily };
  const queries: Pick<Vault, "options" | "search" | "links"> = {
    options,
    search: (request) => searchNotes(vault, request),
    links: () => vault.index(LinkGraph),
  };
  const vault: Vault = Object.assign(queries, reader(gate), writer(gate), organizer(gate));
  return vault;
}
