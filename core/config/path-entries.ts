// The entries of `writePaths` and `hiddenPaths`, and the paths that they cover.
import picomatch from "picomatch";
import { folderOf, isWithin, nameKey, tidyPath } from "../base/paths.ts";

export type PathTest = (path: string) => boolean;

const GLOB = /[*?{]/;

/** A path as a person would type it, in the form that entries are compared in. */
export function comparable(path: string): string {
  return tidyPath(nameKey(path));
}

/** An entry's plain leading folders, and the glob below them. An entry without a glob has only a `base`. */
export function splitGlob(entry: string): { base: string; pattern: string } {
  const names = tidyPath(entry).split("/");
  const depth = GLOB.test(entry) ? names.findIndex((name) => GLOB.test(name)) : names.length;
  return { base: names.slice(0, depth).join("/"), pattern: names.slice(depth).join("/") };
}

/** An entry covers the folder, file or note that it names, or whatever it matches as a glob. */
export function covering(entries: readonly string[]): PathTest {
  // A space at either end may be a slip, or part of the folder's name.
  const literals = [...new Set(entries.flatMap((entry) => [entry, entry.trim()]).map(comparable))];
  const globs = literals.filter((entry) => GLOB.test(entry)).flatMap(readingsOf);
  const matchesGlob = globs.length > 0 ? picomatch(globs, { dot: true, nonegate: true }) : undefined;
  return (path) => {
    const key = path.toLowerCase();
    const note = key.endsWith(".md") ? key.slice(0, -".md".length) : key;
    if (literals.some((entry) => isWithin(key, entry) || note === entry)) return true;
    for (let part = key; matchesGlob && part; part = folderOf(part)) if (matchesGlob(part)) return true;
    return matchesGlob?.(note) ?? false;
  };
}

/** Hiding errs on the wide side: it takes in conflict copies and, as in .gitignore, `*.pdf` in every folder. */
export function hiding(entries: readonly string[]): PathTest {
  const anywhere = entries.filter(
    (entry) => entry.includes("*") && !/[\\/]./.test(entry) && entry[0] !== "/",
  );
  const covers = covering([...entries, ...anywhere.map((entry) => `**/${entry.trim()}`)]);
  return (path) => covers(path) || originalsOf(path).some(covers);
}

/** Folders are named like `Work (old)` and `[A-Z] Index`, so such marks may stand for themselves. */
function readingsOf(glob: string): string[] {
  const escaped = [/[()"]/g, /[()"|[\]{}]/g].map((marks) => glob.replace(marks, "\\$&"));
  return [...new Set([glob, ...escaped])];
}

// The names that sync tools give to the second version of a file or folder.

/** Each matches at the end of a name, before any extension. */
const MARKS = [
  // Syncthing, and older Nextcloud and ownCloud.
  /(?:\.sync-|_)conflict-\d{8}-\d{6}(?:-\w+)?/i,
  // Dropbox, Obsidian Sync, Nextcloud and others, in the user's language. A device's name may hold brackets.
  / ?[(（[](?=.*(?:[ck]onfli[ck]?t|競合|冲突|衝突|충돌|конфликт)).*[)）\]]/i,
  // Remotely Save, and OneDrive for Linux.
  /\.dup|-.+-safeBackup-\d{4}/,
  // iCloud and Google Drive.
  / (?:[2-9]|[1-9]\d)| ?\(\d{1,2}\)/,
  // OneDrive adds the computer's name, which Windows writes in capitals.
  /-[A-Z]{2}[A-Z\d-]{2,13}(?:-\d+)?/,
  /-[^.]*(?:PC|MacBook|iMac|Mac[ -](?:mini|Studio|Pro)|iPhone|iPad)[^.]*/,
].map(({ source, flags }) => new RegExp(`^(?:${source})$`, flags));

const MARK_START = /[-._ (（[]/g;
const MAY_HOLD_MARK = /conflict-|\.dup|safeBackup|[)）\]]| \d\d?(?:$|[./])|-[A-Z]{2}|PC|Mac|iP[ha]/i;
/** No file system in use takes a longer name. */
const MAX_NAME_LENGTH = 255;

/** The paths that this one may be a copy of, or lie in a copy of. */
export function originalsOf(path: string): string[] {
  if (!MAY_HOLD_MARK.test(path)) return [];
  const names = path.split("/");
  return names.flatMap((name, depth) =>
    withoutMarks(name).map((plain) => names.with(depth, plain).join("/")),
  );
}

function withoutMarks(name: string): string[] {
  if (name.length > MAX_NAME_LENGTH) return [];
  const extension = /\.[a-z\d]+$/i.exec(name)?.[0] ?? "";
  // The set grows as it is read, as a copy can be copied again.
  const stems = new Set([name.slice(0, name.length - extension.length)]);
  for (const stem of stems) {
    for (const { index } of stem.matchAll(MARK_START)) {
      const rest = stem.slice(index);
      if (index > 0 && MARKS.some((mark) => mark.test(rest))) stems.add(stem.slice(0, index));
    }
  }
  return [...stems].slice(1).map((stem) => stem + extension);
}
