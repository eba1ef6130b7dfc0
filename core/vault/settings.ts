// Obsidian's settings, as far as the catalogue and the handle need them. Those of plugins are read in obsidian/.
import { MynoteError, orNothing } from "../base/errors.ts";
import { nameKey, tidyPath } from "../base/paths.ts";

/** Parses one of Obsidian's settings files. An empty one counts as absent. */
export function parseSetting(name: string, text: string | undefined): unknown {
  const json = text?.trim();
  try {
    return json ? JSON.parse(json) : undefined;
  } catch {
    // The parser's message quotes the text, which may hold a key.
    throw new MynoteError("INVALID_CONFIG", `The vault's .obsidian/${name} is not JSON.`);
  }
}

/** The test behind Obsidian's "Excluded files": each filter is a `/regex/` or a literal path prefix. */
export function exclusionTest(appSettings: unknown): (path: string) => boolean {
  const filters = (appSettings as { userIgnoreFilters?: unknown } | null | undefined)?.userIgnoreFilters;
  const tests = (Array.isArray(filters) ? filters : []).flatMap((filter) =>
    typeof filter === "string" && filter.trim() ? filterTest(filter.trim()) : [],
  );
  return (path) => tests.some((test) => test(path));
}

function filterTest(filter: string): ((path: string) => boolean)[] {
  if (!/^\/.+\/$/.test(filter)) {
    const prefix = nameKey(filter);
    return [(path) => path.toLowerCase().startsWith(prefix)];
  }
  const pattern = orNothing(() => new RegExp(filter.slice(1, -1).normalize("NFC"), "i"));
  return pattern ? [(path) => pattern.test(path)] : [];
}

/** Obsidian's "Default location for new notes". With no note open, "the current folder" is the root. */
export function newFileFolder(appSettings: unknown): string {
  const { newFileLocation, newFileFolderPath: path } = Object(appSettings) as Record<string, unknown>;
  return newFileLocation === "folder" && typeof path === "string"
    ? tidyPath(path.trim().normalize("NFC"))
    : "";
}
