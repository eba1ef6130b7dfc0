import { LinkResolver } from "./resolver.ts";
import type { VaultFile, VaultIndex } from "../vault/types.ts";

/** Resolves links without the wait for a link graph, which has to parse every note. */
export class FileNames extends LinkResolver implements VaultIndex {
  set({ path }: VaultFile): void {
    this.add(path);
  }
}
