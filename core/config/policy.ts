import { existsSync } from "node:fs";
import { dirname, join, sep } from "node:path";
import { MynoteError } from "../base/errors.ts";
import { tidyPath } from "../base/paths.ts";
import { Containment } from "../store/disk/containment.ts";
import { Marks } from "../store/disk/marks.ts";
import { Spellings } from "../store/disk/spellings.ts";
import { comparable, splitGlob } from "./path-entries.ts";
import type { Policy } from "./schema.ts";

/** Blank, a home folder, a drive, a URL, a wikilink or a negation. */
const NO_VAULT_PATH = /^\s*(?:$|(?:~|\$HOME|\$\{HOME\}|[A-Za-z]:)[\\/]|\w+:\/\/|\[\[.*\]\]$|!)/;

/** The signs of a list that was not written with commas. */
const OTHER_SEPARATOR = /[;；、，]|^\[["']|["']\]$/;

/** An entry that can name no place in the vault would silently protect nothing. */
export function checkVaultPath(key: string, path: string, roots: readonly string[]): void {
  const parent = dirname(path);
  const isOnDisk =
    roots.some((root) => (path + sep).startsWith(root + sep)) ||
    (/^\/./.test(parent) && existsSync(parent) && !roots.some((root) => existsSync(join(root, parent))));
  if (isOnDisk || NO_VAULT_PATH.test(path) || path.split(/[\\/]/).includes("..")) {
    const message = `Setting ${key}: "${path}" must be a path from the top of the vault, such as "Inbox".`;
    throw new MynoteError("INVALID_CONFIG", message);
  }
}

/** Checks a policy's entries. Files are judged by their real paths, so an entry gains where its links lead. */
export function resolvePolicy<Given extends Policy>(
  prefix: string,
  policy: Given,
  roots: readonly string[],
  stateDir: string,
): Given {
  const resolved = { ...policy };
  for (const key of ["writePaths", "hiddenPaths"] as const) {
    const entries = policy[key];
    if (!entries) continue;
    for (const entry of entries) checkVaultPath(prefix + key, entry, roots);
    resolved[key] = [...new Set([...entries, ...roots.flatMap((root) => linkTargets(entries, root))])];
  }
  for (const entry of policy.hiddenPaths ?? []) {
    if (!mayHide(entry, roots, stateDir)) throw idleEntry(`${prefix}hiddenPaths`, entry);
  }
  return resolved;
}

/** Whether an entry is a glob, or names a place that a vault has or once had. */
export function mayHide(entry: string, roots: readonly string[], stateDir: string): boolean {
  const { pattern } = splitGlob(entry);
  if (pattern && !OTHER_SEPARATOR.test(pattern)) return true;
  return roots.some((root) => {
    const marks = new Marks(root, stateDir);
    return marks.find(tidyPath(entry) || ".").length > 0 || (!pattern && marks.load(entry) !== undefined);
  });
}

function idleEntry(key: string, entry: string): MynoteError {
  const advice = OTHER_SEPARATOR.test(entry)
    ? "Give each place as an entry of its own. In a variable, write them as Private,Diary."
    : "Give its path from the top of the vault, or make it first.";
  const message = `Setting ${key}: "${entry}" matches nothing in the vault, so it would hide nothing. ${advice}`;
  return new MynoteError("INVALID_CONFIG", message);
}

function linkTargets(entries: readonly string[], root: string): string[] {
  const vault = new Containment(root, new Spellings(() => false));
  return entries
    .flatMap((entry) => [entry.trim(), `${entry.trim()}.md`])
    .flatMap((entry) => {
      try {
        const { path, kind } = vault.locate(entry);
        const isGuess = kind === "missing" && !entries.some((given) => given.trim() === entry);
        return isGuess || comparable(path) === comparable(entry) ? [] : [path || "/"];
      } catch {
        // No tool can get there either.
        return [];
      }
    });
}
