// The entries of `writePaths` and `hiddenPaths`, and the paths that they cover.
import picomatch from "picomatch";
import { folderOf, isWithin, nameKey, tidyPath } from "../base/paths.ts";
import { originalsOf } from "./conflict-copies.ts";

export type PathTest = (path: string) => boolean;

const GLOB = /[*?{]/;

/** A path as a person would type it, in the form that entries are compared in. */
export function comparable(path: string): string {
  return tidyPath(nameKey(path));
}

/** An entry's plain leading folders, and the glob below them. An entry that is no glob is all `base`. */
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
