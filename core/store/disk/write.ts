import fs from "node:fs";
import { hasCode } from "../../base/errors.ts";
import { folderOf, nameKey, nameOf } from "../../base/paths.ts";
import { isAbsent } from "../errors.ts";
import { isEvicted } from "./evicted.ts";
import { withSuffix } from "./names.ts";
import { native } from "./native.ts";
import { concurrently } from "./pacing.ts";
import { identityAt, identityOf, probe } from "./probe.ts";
import { bytesAt } from "./read.ts";

/** Drives on which the two names of a hard link pass for two files, as under sshfs. */
const devicesWithoutLinks = new Set<number>();

/** Waits until what was written through a descriptor is on the disk. */
export function flush(descriptor: number): Promise<void> {
  return new Promise((resolve, reject) => {
    // Some network and virtual drives have no way to be asked, which Node on Windows reports as EISDIR.
    fs.fsync(descriptor, (error) =>
      !error || hasCode(error, "EINVAL", "ENOTSUP", "ENOSYS", "EISDIR") ? resolve() : reject(error),
    );
  });
}

/** Flushing many files after all are written is several times quicker than flushing each as it is written. */
export function flushFile(place: string): Promise<void> {
  return withFile(place, process.platform === "win32" ? "r+" : "r", undefined, flush);
}

/** Waits until the names in these folders are on the disk. Windows cannot open a folder for this. */
export async function flushFolders(places: Iterable<string>): Promise<void> {
  if (process.platform === "win32") return;
  await concurrently(places, async (place) => {
    if (probe(place)?.isDirectory()) await flushFile(place);
  });
}

export async function withFile(
  place: string,
  flags: string | number,
  mode: number | undefined,
  use: (descriptor: number) => Promise<void> | void,
): Promise<void> {
  const descriptor = fs.openSync(place, flags, mode);
  try {
    await use(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}

/** Not `rmSync`, which on Windows, from Node 23 to 24.13, aborts or does nothing for a path that is not ASCII. */
export function removeIfPresent(place: string): void {
  try {
    fs.unlinkSync(place);
  } catch (error) {
    // A read-only disk refuses before it looks whether the file is there.
    if (!isAbsent(error) && probe(place)) throw error;
  }
}

/** Gives a file a second name. False where there are no sound hard links, which systems report in many ways. */
export function tryLink(place: string, other: string): boolean {
  const stats = fs.lstatSync(place);
  // Linking to an evicted file downloads it.
  if (devicesWithoutLinks.has(stats.dev) || isEvicted(place, stats)) return false;
  const identity = identityAt(place);
  try {
    fs.linkSync(place, other);
  } catch (error) {
    if (hasCode(error, "EEXIST", "ENOENT", "ENOSPC", "EDQUOT")) throw error;
    return false;
  }
  // If the file was replaced meanwhile, that is for the caller to find.
  if (isSameFile(place, other) || identityAt(place) !== identity) return true;
  devicesWithoutLinks.add(stats.dev);
  fs.unlinkSync(other);
  return false;
}

/** Renames a file or folder, but fails with EEXIST rather than replace anything. */
export function moveToFreeName(from: string, to: string): void {
  const stats = fs.lstatSync(from);
  const isRespelling = nameKey(from) === nameKey(to);
  if (!isRespelling && native.renameToFreeName(from, to)) return;
  if (stats.isFile() && !isRespelling && tryLink(from, to)) {
    try {
      // An editor that saved by rename just now has put a newer file at `from`, and that one must go along.
      if (isSameFile(from, to)) fs.unlinkSync(from);
      else fs.renameSync(from, to);
    } catch (error) {
      if (probe(from)) fs.unlinkSync(to);
      throw error;
    }
    return;
  }
  renameUnlessTaken(from, to, isRespelling ? isListed : probe);
  // Some drives that ignore letter case take the two names for one, and report success.
  if (!isRespelling || !isListed(from) || isListed(to)) return;
  // Never by a hard link, which a crash would leave as a second copy of the note.
  const detour = detourOf(from);
  renameUnlessTaken(from, detour, probe);
  try {
    renameUnlessTaken(detour, to, probe);
  } catch (error) {
    renameUnlessTaken(detour, from, probe);
    throw error;
  }
}

function renameUnlessTaken(from: string, to: string, isTaken: (place: string) => unknown): void {
  if (isTaken(to)) throw Object.assign(new Error("The name is taken"), { code: "EEXIST" });
  fs.renameSync(from, to);
}

/** The name that a file has halfway through a change of letter case. It is not hidden, so a crash hides no note. */
export function detourOf(place: string): string {
  return `${folderOf(place)}/${withSuffix(nameOf(place).toLowerCase(), " (being renamed)")}`;
}

/**
 * Gives `source` the place of the file that was `seen` there, which may be left under the name `source`. False
 * if another program's save came first: that one stays, and goes to `keep` if a further save overtakes it.
 * Only an exchange can tell, so without one such a save is overwritten.
 */
export function takePlace(
  source: string,
  place: string,
  seen: fs.Stats,
  keep: (bytes: Buffer) => void,
): boolean {
  // A freed inode number is soon given to another file.
  const idOf = (stats: fs.Stats): string => `${identityOf(stats)}:${stats.birthtimeMs}`;
  const ours = idOf(fs.lstatSync(source));
  if (!exchange(source, place)) {
    fs.renameSync(source, place);
    return true;
  }
  let held = idOf(probe(source) ?? seen);
  if (held === idOf(seen)) return true;
  // The other program may save again while we put its file back, and its latest save must end up in place.
  for (let placed = ours; exchange(source, place);) {
    const [expected, taken] = [placed, idOf(fs.lstatSync(source))];
    [placed, held] = [held, taken];
    if (taken === expected) break;
  }
  if (held !== ours) {
    keep(bytesAt(source));
    fs.unlinkSync(source);
  }
  return false;
}

/** inotify reports two moves, from the first argument and then to it. So the note's last event is its arrival. */
function exchange(source: string, place: string): boolean {
  if (!native.exchange(place, source)) return false;
  announceWrite(place);
  return true;
}

/**
 * Sync tools that follow inotify take a move to one of our temporary names for a deletion, unless a file is then
 * closed after writing under the note's name. This opens and closes it, and changes neither its bytes nor its times.
 */
export function announceWrite(place: string): void {
  if (process.platform !== "linux") return;
  const { O_NOFOLLOW, O_NONBLOCK, O_WRONLY } = fs.constants;
  try {
    fs.closeSync(fs.openSync(place, O_WRONLY | O_NOFOLLOW | O_NONBLOCK));
  } catch {
    // It is read-only, or gone again.
  }
}

/** Where letter case is ignored, only a listing tells whether a name is there in this very spelling. */
export function isListed(place: string): boolean {
  return fs.readdirSync(folderOf(place)).includes(nameOf(place));
}

export function isSameFile(place: string, other: string): boolean {
  const identity = identityAt(place);
  return identity !== undefined && identity === identityAt(other);
}
