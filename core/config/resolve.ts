import { existsSync } from "node:fs";
import { dirname, isAbsolute, join, relative, sep } from "node:path";
import type { z } from "zod";
import { MynoteError } from "../base/errors.ts";
import { tidyPath } from "../base/paths.ts";
import { Containment } from "../store/disk/containment.ts";
import { HiddenRecords } from "../store/disk/hidden-records.ts";
import { Spellings } from "../store/disk/spellings.ts";
import { tokensOf } from "./clients.ts";
import { absolutePath, resolveVaults, userFolders } from "./folders.ts";
import { comparable, splitGlob } from "./path-entries.ts";
import { type Config, type ConfigInput, configSchema, type Policy, policySchema } from "./schema.ts";

function invalid(message: string): MynoteError {
  return new MynoteError("INVALID_CONFIG", message);
}

function parse<Schema extends z.ZodType>(schema: Schema, input: unknown): z.output<Schema> {
  const parsed = schema.safeParse(input);
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues.map((issue) =>
    issue.code === "unrecognized_keys"
      ? `Unknown setting ${issue.keys.map((key) => [...issue.path, key].join(".")).join(", ")}`
      : `Setting ${issue.path.join(".")}: ${issue.message}`,
  );
  throw invalid(`${problems.join("; ")}.`);
}

/** Checks a policy that an app gives at run time, as it would be checked in the config. */
export function checkedPolicy(input: Policy, config: Config): Policy {
  return resolvePolicy("", parse(policySchema, input), Object.values(config.vaults), config.stateDir);
}

/** Checks a config and fills in its defaults. Reads no environment variable. */
export function resolveConfig(input: ConfigInput): Config {
  const { vault: _, ...settings } = parse(configSchema, input);
  const { vaults, defaultVault } = resolveVaults(input);
  const roots = Object.values(vaults);
  const folders = userFolders({});
  const stateDir = absolutePath(settings.stateDir ?? folders.state);
  const clients = Object.entries(settings.clients).map(
    ([name, client]) => [name, resolvePolicy(`clients.${name}.`, client, roots, stateDir)] as const,
  );
  const config: Config = {
    ...resolvePolicy("", settings, roots, stateDir),
    vaults,
    defaultVault,
    clients: Object.fromEntries(clients),
    importDirs: settings.importDirs.map((folder) => absolutePath(folder)),
    stateDir,
    cacheDir: absolutePath(settings.cacheDir ?? folders.cache),
  };

  if (config.notesDir) checkVaultPath("notesDir", config.notesDir, roots);
  if (config.attachmentsDir) checkVaultPath("attachmentsDir", config.attachmentsDir, roots);
  const tokens = tokensOf(config);
  if (new Set(tokens).size < tokens.length) throw invalid("Two clients share one token. Give each its own.");
  for (const root of roots) {
    const below = relative(root, config.stateDir);
    // Tools cannot reach a dot-folder, which is where it lies when the vault is the home folder.
    if (!isAbsolute(below) && !below.split(sep).some((segment) => segment.startsWith("."))) {
      throw invalid(
        `The state folder ${config.stateDir} lies inside the vault. Set stateDir to a folder outside.`,
      );
    }
  }
  return config;
}

/** Blank, a home folder, a drive, a URL, a wikilink or a negation. */
const NO_VAULT_PATH = /^\s*(?:$|(?:~|\$HOME|\$\{HOME\}|[A-Za-z]:)[\\/]|\w+:\/\/|\[\[.*\]\]$|!)/;

/** The signs of a list that was not written with commas. */
const OTHER_SEPARATOR = /[;；、，]|^\[["']|["']\]$/;

/** An entry that can name no place in the vault would silently protect nothing. */
function checkVaultPath(key: string, path: string, roots: readonly string[]): void {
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
function resolvePolicy<Given extends Policy>(
  prefix: string,
  policy: Given,
  roots: readonly string[],
  stateDir: string,
): Given {
  const resolved = { ...policy };
  for (const key of ["writePaths", "hiddenPaths", "approvePaths"] as const) {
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
    const records = new HiddenRecords(root, stateDir);
    return records.find(tidyPath(entry) || ".").length > 0 || (!pattern && records.load(entry) !== undefined);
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
