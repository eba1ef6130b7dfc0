import fs from "node:fs";
import { hasCode, orNothing } from "../../base/errors.ts";

/** What is at a place, links not followed; undefined when nothing is. */
export function probe(place: string): fs.Stats | undefined {
  try {
    return fs.lstatSync(place, { throwIfNoEntry: false });
  } catch (error) {
    if (hasCode(error, "ENOTDIR", "ENAMETOOLONG")) return undefined;
    throw error;
  }
}

/** Equal for two looks at one file or folder, even if it was renamed between them. */
export function identityOf(stats: fs.Stats | fs.BigIntStats): string {
  return `${stats.dev}:${stats.ino}`;
}

/** `identityOf`, exact also for NTFS's ids, which pass 2^53. Undefined for no file, and on a drive without ids. */
export function identityAt(place: string): string | undefined {
  const stats = probe(place);
  if (!stats?.ino) return undefined;
  return identityOf(Number.isSafeInteger(stats.ino) ? stats : fs.lstatSync(place, { bigint: true }));
}

/**
 * Stays with a file through renames and saves in place, and passes to no other. Undefined on a drive without ids.
 * Linux reuses inodes, and there a time of birth never changes.
 */
export function lastingIdAt(place: string): string | undefined {
  const stats = orNothing(() => fs.lstatSync(place, { bigint: true }));
  return stats?.ino ? `${stats.ino}:${process.platform === "linux" ? stats.birthtimeNs : ""}` : undefined;
}

/** Equal for two looks at a file or folder whose content did not change between them. */
export function stampOf(stats: fs.Stats): string {
  // Joined, since a template would keep each part as a string of its own.
  return [stats.ino, stats.size, stats.mtimeMs, stats.ctimeMs].join(":");
}

/** True while a further change could fall within the same tick of the file system's clock, and so not show. */
export function isFresh({ ctimeMs }: fs.Stats): boolean {
  return Math.abs(Date.now() - ctimeMs) < (ctimeMs % 1000 === 0 ? 2000 : 16);
}
