import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { isSameFile, takePlace, tryLink, withFile } from "./disk.ts";
import { changedMeanwhile } from "./errors.ts";
import type { Task } from "./plan.ts";
import { probe, stampOf } from "./probe.ts";
import { bytesAt } from "./read.ts";
import type { Site } from "./site.ts";

const { O_CREAT, O_DSYNC, O_EXCL, O_WRONLY } = fs.constants;

const SAVE_IN_PLACE_MS = 500;

/**
 * A program that saves in place empties the file first, and would write over what we add to it meanwhile.
 * So a file that became empty just now is given time to fill, which the commit then sees as a conflict.
 */
export async function awaitSavesInPlace(tasks: readonly Task[]): Promise<void> {
  for (const { before, entry } of tasks) {
    if (before?.length !== 0 || !entry.origin) continue;
    const { place, stats } = entry.origin;
    const isFresh = (): boolean => Math.abs(Date.now() - stats.mtimeMs) < SAVE_IN_PLACE_MS;
    while (isFresh() && probe(place)?.size === 0) await sleep(5);
  }
}

/** Writes a file's next content under a temporary name, with the attributes that it is to have. */
export function stage(
  place: string,
  { after, entry, attributes }: Task,
  writesThrough: boolean,
): Promise<void> {
  const original = entry.origin?.stats;
  const flags = O_WRONLY | O_CREAT | O_EXCL | (writesThrough ? O_DSYNC : 0);
  const mode = (original ?? attributes)?.mode;
  return withFile(place, flags, mode === undefined ? 0o666 : 0o600, (descriptor) => {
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
  });
}

/** Puts `staged` in the place of a file that still holds `before`, and keeps that file as `aside`. */
export function swapIn(
  { vault, latecomers }: Site,
  diskPath: string,
  staged: string,
  aside: string,
  before: Buffer,
): void {
  const [place, path] = [vault.placeOf(diskPath), diskPath.normalize("NFC")];
  if (probe(aside)) fs.unlinkSync(aside);
  if (!probe(place)?.isFile()) throw changedMeanwhile(path);
  const isLinked = tryLink(place, aside);
  if (!isLinked) fs.copyFileSync(place, aside, fs.constants.COPYFILE_EXCL);
  const stats = fs.lstatSync(place);
  const isAsRead = stats.size === before.length && bytesAt(aside).equals(before);
  const isAsKept = isLinked ? isSameFile(place, aside) : bytesAt(place).equals(before);
  if (!isAsRead || !isAsKept || stampOf(fs.lstatSync(place)) !== stampOf(stats)) throw changedMeanwhile(path);
  // File systems without hard links have no steady inode numbers to tell files apart by.
  if (!isLinked) return fs.renameSync(staged, place);
  if (!takePlace(staged, place, stats, (bytes) => latecomers.keepCopy(diskPath, bytes)))
    throw changedMeanwhile(path);
}

/** Other users' files, and file systems such as FAT, refuse some attributes. */
function wherePossible(setAttribute: () => void): void {
  try {
    setAttribute();
  } catch {
    // The content matters more.
  }
}
