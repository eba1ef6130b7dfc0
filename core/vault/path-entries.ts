// The entries of `writePaths` and `hiddenPaths`, and the paths that they cover.
import picomatch from "picomatch";
import { folderOf, isWithin, nameKey, tidyPath } from "../paths.ts";

export type PathTest = (path: string) => boolean;

/** A path as a person would type it, in the form that entries are compared in. */
export function comparable(path: string): string {
  return tidyPath(nameKey(path));
}

/** An entry covers the folder, file or note that it names, or whatever it matches as a glob. */
export function covering(entries: readonly string[]): PathTest {
  // A space at either end may be a slip, or part of the folder's name.
  const literals = [...new Set(entries.flatMap((entry) => [entry, entry.trim()]).map(comparable))];
  const globs = literals.filter((entry) => /[*?{]/.test(entry)).flatMap(readingsOf);
  const matchesGlob = globs.length > 0 ? picomatch(globs, { dot: true, nonegate: true }) : undefined;
  return (path) => {
    const key = path.toLowerCase();
    const note = key.endsWith(".md") ? key.slice(0, -".md".length) : key;
    if (literals.some((entry) => isWithin(key, entry) || note === entry)) return true;
    for (let part = key; matchesGlob && part; part = folderOf(part)) if (matchesGlob(part)) return true;
    return matchesGlob?.(note) ?? false;
  };
}

/** As in .gitignore, `*.pdf` is meant for every folder. Only hiding errs on that side. */
export function hiding(entries: readonly string[]): PathTest {
  const anywhere = entries.filter(
    (entry) => entry.includes("*") && !/[\\/]./.test(entry) && entry[0] !== "/",
  );
  return covering([...entries, ...anywhere.map((entry) => `**/${entry.trim()}`)]);
}

/** Folders are named like `Work (old)` and `[A-Z] Index`, so such marks may stand for themselves. */
function readingsOf(glob: string): string[] {
  const escaped = [/[()"]/g, /[()"|[\]{}]/g].map((marks) => glob.replace(marks, "\\$&"));
  return [...new Set([glob, ...escaped])];
}
