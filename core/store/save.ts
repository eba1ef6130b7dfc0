import fs from "node:fs";
import { commonHead } from "./delta.ts";
import { flush, isSameFile, removeIfPresent, tryLink, withFile } from "./disk.ts";
import { changedMeanwhile } from "./errors.ts";
import type { Latecomers } from "./latecomers.ts";
import type { Task } from "./plan.ts";
import { probe, stampOf } from "./probe.ts";
import { bytesAt } from "./read.ts";

const { O_APPEND, O_CREAT, O_DSYNC, O_EXCL, O_NOFOLLOW, O_WRONLY } = fs.constants;

/** Writes a file's next content under a temporary name, with the attributes that it is to have. */
export function stage(
  place: string,
  { after, entry, attributes }: Task,
  isOneOfMany: boolean,
): Promise<void> {
  const original = entry.origin?.stats;
  // On macOS every fsync empties the drive's cache, which one later fsync can do for all the files.
  const sharesFlush = isOneOfMany && process.platform === "darwin";
  const flags = O_WRONLY | O_CREAT | O_EXCL | (sharesFlush ? O_DSYNC : 0);
  const mode = (original ?? attributes)?.mode;
  return withFile(place, flags, mode === undefined ? 0o666 : 0o600, async (descriptor) => {
    fs.writeFileSync(descriptor, after!);
    if (original) wherePossible(() => fs.fchownSync(descriptor, original.uid, original.gid));
    if (mode !== undefined) wherePossible(() => fs.fchmodSync(descriptor, mode & 0o7777));
    const setTime = (ms: number): void =>
      wherePossible(() => fs.futimesSync(descriptor, new Date(), ms / 1000));
    if (attributes) setTime(attributes.mtimeMs);
    if (original && process.platform === "darwin") {
      // A modification time before the creation time pulls that back, and it stays there.
      setTime(original.birthtimeMs);
      setTime(Date.now());
    }
    if (!sharesFlush) await flush(descriptor);
  });
}

/** Puts `staged` in the place of a file that still holds `before`, and keeps that file as `aside`. */
export function swapIn(place: string, staged: string, aside: string, before: Buffer, path: string): void {
  if (probe(aside)) fs.unlinkSync(aside);
  if (!probe(place)?.isFile()) throw changedMeanwhile(path);
  const isLinked = tryLink(place, aside);
  if (!isLinked) fs.copyFileSync(place, aside, fs.constants.COPYFILE_EXCL);
  const stats = fs.lstatSync(place);
  const isAsRead = stats.size === before.length && bytesAt(aside).equals(before);
  const isAsKept = isLinked ? isSameFile(place, aside) : bytesAt(place).equals(before);
  if (!isAsRead || !isAsKept || stampOf(fs.lstatSync(place)) !== stampOf(stats)) throw changedMeanwhile(path);
  fs.renameSync(staged, place);
}

export interface Displaced {
  readonly aside: string;
  readonly before: Buffer;
  /** Where the note is once the whole commit is done. */
  readonly diskPath: string;
}

/**
 * Linux cannot set a creation time, so the displaced file gets the new content and takes its place again.
 * Returns false, having touched nothing, where that is pointless or unsafe.
 */
export async function reinstate(
  { aside, before, diskPath }: Displaced,
  { entry }: Task,
  place: string,
  latecomers: Latecomers,
): Promise<boolean> {
  const original = entry.origin?.stats;
  const after = entry.bytes!;
  const kept = probe(aside);
  if (process.platform !== "linux" || !original?.birthtimeMs) return false;
  if (kept?.ino !== original.ino || kept.nlink !== 1 || !probe(place)) return false;
  if (kept.size !== before.length || !bytesAt(aside).equals(before)) return false;

  try {
    await withFile(aside, O_WRONLY | O_APPEND | O_NOFOLLOW, undefined, (descriptor) => {
      const common = commonHead(before, after);
      if (common < before.length) fs.ftruncateSync(descriptor, common);
      fs.writeFileSync(descriptor, after.subarray(common));
      return flush(descriptor);
    });
    const stats = fs.lstatSync(place);
    const isAsSaved = stats.size === after.length && bytesAt(place).equals(after);
    if (isAsSaved && stampOf(fs.lstatSync(place)) === stampOf(stats)) {
      latecomers.guard(place, after, diskPath, () => fs.renameSync(aside, place));
    } else latecomers.guard(aside, after, diskPath, () => fs.unlinkSync(aside));
  } catch {
    // The note is saved. Only its creation time is lost.
    removeIfPresent(aside);
  }
  return true;
}

/** Other users' files, and file systems such as FAT, refuse some attributes. */
function wherePossible(setAttribute: () => void): void {
  try {
    setAttribute();
  } catch {
    // The content matters more.
  }
}
