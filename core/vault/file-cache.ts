import fs from "node:fs/promises";
import { join } from "node:path";
import pLimit from "p-limit";
import { contentHash } from "../base/hash.ts";
import { isInFolder } from "../config/folders.ts";
import { replaceFile } from "../store/disk/replace-file.ts";
import type { Catalogue } from "./catalogue.ts";
import type { VaultFile } from "./types.ts";

/**
 * Keeps something that was derived from each file of one kind, on disk and for the owner alone. An entry goes when
 * its file does. A cache that does not work only costs time.
 */
export class FileCache {
  readonly #folder: string | undefined;
  readonly #catalogue: Catalogue;
  readonly #kind: VaultFile["kind"];
  #isPruned = false;

  constructor(folder: string, root: string, catalogue: Catalogue, kind: VaultFile["kind"]) {
    // Inside the vault, a hidden file's text could be read from here.
    this.#folder = isInFolder(folder, root) ? undefined : join(folder, contentHash(root));
    this.#catalogue = catalogue;
    this.#kind = kind;
  }

  async read(path: string): Promise<Buffer | undefined> {
    return this.#folder
      ? fs.readFile(join(this.#folder, contentHash(path))).catch(() => undefined)
      : undefined;
  }

  write(path: string, entry: string | Uint8Array): void {
    if (!this.#folder || !this.#catalogue.known(path)) return;
    try {
      replaceFile(join(this.#folder, contentHash(path)), entry, { flush: false });
    } catch {
      // It will be derived again.
    }
  }

  async deleteIf(test: (entry: Buffer) => boolean): Promise<void> {
    const folder = this.#folder;
    for (const name of folder ? await fs.readdir(folder).catch(() => []) : []) {
      const place = join(folder!, name);
      const entry = await fs.readFile(place).catch(() => undefined);
      if (entry && test(entry)) await fs.rm(place, { force: true });
    }
  }

  /** Deletes the entries of files that are gone, now and from now on. The catalogue must be complete. */
  async prune(onDelete?: (entry: Buffer) => void): Promise<void> {
    const folder = this.#folder;
    if (!folder || this.#isPruned) return;
    this.#isPruned = true;
    const inTurn = pLimit(1);
    const remove = (name: string): Promise<void> =>
      inTurn(async () => {
        onDelete?.(await fs.readFile(join(folder, name)));
        await fs.rm(join(folder, name));
      }).catch(() => {});
    this.#catalogue.subscribe((path, file, before) => {
      if (!file && before?.kind === this.#kind) void remove(contentHash(path));
    });
    const stale = new Set(await fs.readdir(folder).catch(() => []));
    if (stale.size === 0) return;
    for (const { kind, path } of this.#catalogue.files.values())
      if (kind === this.#kind) stale.delete(contentHash(path));
    for (const name of stale) await remove(name);
  }
}
