import fs from "node:fs";
import { createRequire } from "node:module";
import { hasCode } from "../../base/errors.ts";
import { folderOf, nameKey, nameOf } from "../../base/paths.ts";
import { isAbsent } from "../errors.ts";
import { concurrently } from "./pacing.ts";
import { identityOf, probe } from "./probe.ts";
import { bytesAt } from "./read.ts";

type Rename = (from: string, to: string, flags: number) => number;

const AT_FDCWD = -100;
const EXCHANGE = 2;
const NO_REPLACE = process.platform === "darwin" ? 4 : 1;

let rename: Rename | undefined;

/**
 * The renames of Linux and macOS that destroy nothing, for which Node has no call. Each gives false, with
 * nothing changed, for any failure. The caller then goes the portable way, which also finds the right error.
 */
export const native = {
  /** Two files trade names in one step. */
  exchange: (one: string, other: string): boolean => (rename ??= load())(one, other, EXCHANGE) === 0,
  renameToFreeName: (from: string, to: string): boolean => (rename ??= load())(from, to, NO_REPLACE) === 0,
};

function load(): Rename {
  const unsupported: Rename = () => -1;
  if (process.platform !== "linux" && process.platform !== "darwin") return unsupported;
  try {
    const koffi: { load(library: string): { func(signature: string): (...args: unknown[]) => number } } =
      createRequire(import.meta.url)("koffi");
    if (process.platform === "darwin") {
      return koffi.load("/usr/lib/libSystem.B.dylib").func("int renamex_np(str, str, uint)");
    }
    const renameAt = koffi.load("libc.so.6").func("int renameat2(int, str, int, str, uint)");
    return (from, to, flags) => renameAt(AT_FDCWD, from, AT_FDCWD, to, flags);
  } catch {
    // The package is optional, and the single-file builds leave it out.
    return unsupported;
  }
}

/** Waits until what was written through a descriptor is on the disk. */
export function flush(descriptor: number): Promise<void> {
  return new Promise((resolve, reject) => {
    // Some network and virtual drives have no way to be asked.
    fs.fsync(descriptor, (error) =>
      !error || hasCode(error, "EINVAL", "ENOTSUP") ? resolve() : reject(error),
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

export function removeIfPresent(place: string): void {
  try {
    fs.unlinkSync(place);
  } catch (error) {
    // A read-only disk refuses before it looks whether the file is there.
    if (!isAbsent(error) && probe(place)) throw error;
  }
}

/** Gives a file a second name. False where there are no hard links, which systems report in many ways. */
export function tryLink(place: string, other: string): boolean {
  try {
    fs.linkSync(place, other);
    return true;
  } catch (error) {
    if (hasCode(error, "EEXIST", "ENOENT", "ENOSPC", "EDQUOT")) throw error;
    return false;
  }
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
  if (isRespelling ? isListed(to) : probe(to)) {
    throw Object.assign(new Error("The name is taken"), { code: "EEXIST" });
  }
  fs.renameSync(from, to);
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
  const markOf = (stats: fs.Stats): string => `${identityOf(stats)}:${stats.birthtimeMs}`;
  const ours = markOf(fs.lstatSync(source));
  if (!native.exchange(source, place)) {
    fs.renameSync(source, place);
    return true;
  }
  let held = markOf(probe(source) ?? seen);
  if (held === markOf(seen)) return true;
  // The other program may save again while we put its file back, and its latest save must end up in place.
  for (let placed = ours; native.exchange(source, place);) {
    const [expected, taken] = [placed, markOf(fs.lstatSync(source))];
    [placed, held] = [held, taken];
    if (taken === expected) break;
  }
  if (held !== ours) {
    keep(bytesAt(source));
    fs.unlinkSync(source);
  }
  return false;
}

/** Where letter case is ignored, only a listing tells whether a name is there in this very spelling. */
export function isListed(place: string): boolean {
  return fs.readdirSync(folderOf(place)).includes(nameOf(place));
}

export function isSameFile(place: string, other: string): boolean {
  const [left, right] = [probe(place), probe(other)];
  return left !== undefined && right !== undefined && identityOf(left) === identityOf(right);
}
