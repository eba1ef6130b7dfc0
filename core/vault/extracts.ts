import { randomUUID } from "node:crypto";
import fs from "node:fs/promises";
import { join } from "node:path";
import { MynoteError } from "../base/errors.ts";
import { contentHash } from "../base/hash.ts";
import { isInFolder } from "../config/folders.ts";
import { VERSION } from "../package.ts";
import type { Catalogue } from "./catalogue.ts";
import type { Attachment } from "./types.ts";

/**
 * The text that was got out of attachments, on disk for the owner alone. Each path has one entry, whose first line
 * gives the program's and the file's version. A cache that cannot be read or written only costs time.
 */
export class Extracts {
  readonly #folder: string | undefined;
  readonly #catalogue: Catalogue;
  /** So that clients who see different files share the work on those that they both see. */
  readonly #making = new Map<Attachment, Promise<string>>();
  #isPruned = false;
  #isClosed = false;

  constructor(cacheDir: string, root: string, catalogue: Catalogue) {
    // Inside the vault, a hidden file's text could be read from here.
    this.#folder = isInFolder(cacheDir, root) ? undefined : join(cacheDir, "extracts", contentHash(root));
    this.#catalogue = catalogue;
  }

  async saved(file: Attachment): Promise<string | undefined> {
    if (this.#isClosed) throw new MynoteError("CANCELLED", "The vault was closed.");
    if (!this.#folder) return undefined;
    const entry = await fs.readFile(join(this.#folder, contentHash(file.path)), "utf8").catch(() => "");
    const version = versionLine(file);
    return entry.startsWith(version) ? entry.slice(version.length) : undefined;
  }

  make(file: Attachment, extract: () => Promise<string>): Promise<string> {
    const making =
      this.#making.get(file) ??
      extract()
        .then(async (text) => {
          await this.#save(file, text).catch(() => {});
          return text;
        })
        .finally(() => this.#making.delete(file));
    this.#making.set(file, making);
    return making;
  }

  /** Deletes the text of files that are gone, now and from now on. The catalogue must be complete. */
  async prune(): Promise<void> {
    const folder = this.#folder;
    if (!folder || this.#isPruned) return;
    this.#isPruned = true;
    const remove = (name: string): Promise<void> => fs.rm(join(folder, name)).catch(() => {});
    this.#catalogue.subscribe((path, file, before) => {
      if (!file && before?.kind === "attachment") void remove(contentHash(path));
    });
    const stale = new Set(await fs.readdir(folder).catch(() => []));
    if (stale.size === 0) return;
    for (const { kind, path } of this.#catalogue.files.values())
      if (kind === "attachment") stale.delete(contentHash(path));
    for (const name of stale) await remove(name);
  }

  close(): void {
    this.#isClosed = true;
  }

  async #save(file: Attachment, text: string): Promise<void> {
    if (!this.#folder || this.#isClosed || this.#catalogue.known(file.path) !== file) return;
    await fs.mkdir(this.#folder, { recursive: true, mode: 0o700 });
    const draft = join(this.#folder, randomUUID());
    await fs.writeFile(draft, versionLine(file) + text, { mode: 0o600 });
    await fs.rename(draft, join(this.#folder, contentHash(file.path)));
  }
}

function versionLine({ size, mtimeMs }: Attachment): string {
  return `${VERSION} ${size} ${mtimeMs}\n`;
}
