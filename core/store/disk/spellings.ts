import fs from "node:fs";
import { addItem } from "../../base/collections.ts";
import { nameKey } from "../../base/paths.ts";
import { identityOf, isFresh, probe, stampOf } from "./probe.ts";

/** Smaller folders are quicker to list again than to keep current. */
const MIN_KEPT_NAMES = 64;
const MAX_KEPT_FOLDERS = 256;
/** Network drives accept a watcher and then stay silent, so even a watched folder is listed now and then. */
const TRUST_MS = 30_000;
const MIN_TRUSTED_NAMES = 500;

interface Names {
  /** May still hold names that are gone. */
  readonly byKey: Map<string, string[]>;
  readonly identity: string;
  readonly listedCount: number;
  readonly listedAtMs: number;
  stamp: string | undefined;
}

/** Finds how a name is spelled on disk, without listing a large folder for every question. */
export class Spellings {
  readonly #folders = new Map<string, Names>();
  readonly #isWatching: () => boolean;

  constructor(isWatching: () => boolean) {
    this.#isWatching = isWatching;
  }

  /** The entries of a folder that differ from `name` at most in letter case and Unicode form. */
  of(folder: string, name: string): string[] {
    const candidates = this.#namesIn(folder).byKey.get(nameKey(name)) ?? [];
    return candidates.filter((candidate) => probe(`${folder}/${candidate}`));
  }

  /** Records that an entry may have appeared. */
  notice(folder: string, name: string): void {
    const names = this.#folders.get(folder);
    if (!names) return;
    const known = names.byKey.get(nameKey(name));
    if (known?.includes(name)) return;
    // Where letter case is ignored, only a listing tells which of two spellings is the current one.
    if (known || names.byKey.size > 2 * names.listedCount) this.#folders.delete(folder);
    else names.byKey.set(nameKey(name), [name]);
  }

  /** Runs our own change, which reports its new names to `notice`, without outdating these folders. */
  async keepCurrent<T>(folders: Iterable<string>, change: () => Promise<T>): Promise<T> {
    const stampAt = (folder: string): string | undefined => {
      const stats = probe(folder);
      return stats && stampOf(stats);
    };
    const current = [...folders].flatMap((folder) => {
      const names = this.#folders.get(folder);
      return names && (names.stamp === undefined || names.stamp === stampAt(folder))
        ? [{ folder, names }]
        : [];
    });
    const result = await change();
    for (const { folder, names } of current) {
      if (names.listedCount >= MIN_TRUSTED_NAMES) names.stamp = stampAt(folder);
    }
    return result;
  }

  forget(folder: string): void {
    this.#folders.delete(folder);
  }

  #namesIn(folder: string): Names {
    const stats = fs.statSync(folder);
    const kept = this.#folders.get(folder);
    const identity = identityOf(stats);
    if (kept?.identity === identity && (kept.stamp === stampOf(stats) || this.#trusts(kept))) return kept;

    const stamp = isFresh(stats) ? undefined : stampOf(stats);
    const byKey = new Map<string, string[]>();
    for (const name of fs.readdirSync(folder)) addItem(byKey, nameKey(name), name);
    const names = { byKey, identity, listedCount: byKey.size, listedAtMs: Date.now(), stamp };
    this.#folders.delete(folder);
    if (byKey.size >= MIN_KEPT_NAMES) this.#folders.set(folder, names);
    if (this.#folders.size > MAX_KEPT_FOLDERS) this.#folders.delete(this.#folders.keys().next().value!);
    return names;
  }

  #trusts(names: Names): boolean {
    return (
      names.listedCount >= MIN_TRUSTED_NAMES && this.#isWatching() && Date.now() - names.listedAtMs < TRUST_MS
    );
  }
}
