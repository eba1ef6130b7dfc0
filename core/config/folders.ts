import { existsSync, readFileSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { hasCode, messageOf, MynoteError } from "../base/errors.ts";
import { nameKey } from "../base/paths.ts";
import { realPath } from "../store/disk/drive.ts";
import type { ConfigInput } from "./schema.ts";

export type Environment = Readonly<Record<string, string | undefined>>;

/** The user's base folders on this platform. An XDG variable wins everywhere. */
export function baseFolders(env: Environment): { config: string; state: string; cache: string } {
  const home = homedir();
  const fromEnv = (name: string): string | undefined => (isAbsolute(env[name] ?? "") ? env[name] : undefined);
  let defaults = {
    config: join(home, ".config"),
    state: join(home, ".local/state"),
    cache: join(home, ".cache"),
  };
  if (process.platform === "darwin") {
    const support = join(home, "Library/Application Support");
    defaults = { config: support, state: support, cache: join(home, "Library/Caches") };
  } else if (process.platform === "win32") {
    const local = fromEnv("LOCALAPPDATA") ?? join(home, "AppData/Local");
    defaults = {
      config: fromEnv("APPDATA") ?? join(home, "AppData/Roaming"),
      state: local,
      cache: join(local, "Temp"),
    };
  }
  return {
    config: fromEnv("XDG_CONFIG_HOME") ?? defaults.config,
    state: fromEnv("XDG_STATE_HOME") ?? defaults.state,
    cache: fromEnv("XDG_CACHE_HOME") ?? defaults.cache,
  };
}

/** This product's own folders. */
export function userFolders(env: Environment): { config: string; state: string; cache: string } {
  const { config, state, cache } = baseFolders(env);
  return { config: join(config, "mynote"), state: join(state, "mynote"), cache: join(cache, "mynote") };
}

/** Expands a leading `~` or `$HOME`, which launchd and client configs pass on as they are. */
export function absolutePath(path: string, base: string = process.cwd()): string {
  return resolve(
    base,
    path.replace(/^(?:~|\$HOME|\$\{HOME\})(?=$|[\\/])/, () => homedir()),
  );
}

/** Whether a place on disk is `folder` or lies below it. Links are not followed. */
export function isInFolder(place: string, folder: string): boolean {
  const path = relative(folder, place);
  return path.split(sep)[0] !== ".." && !isAbsolute(path);
}

/** A folder or, if it is yet to be made, the one that would hold it. */
export function nearestExisting(folder: string): string {
  return existsSync(folder) || dirname(folder) === folder ? folder : nearestExisting(dirname(folder));
}

export interface KnownVault {
  readonly id: string;
  readonly name: string;
  readonly path: string;
}

/** The vaults in Obsidian's own list, the most recently used first. */
export function obsidianVaults(env: Environment): KnownVault[] {
  const folders = [
    baseFolders(env).config,
    baseFolders({}).config,
    join(homedir(), ".var/app/md.obsidian.Obsidian/config"),
    join(homedir(), "snap/obsidian/current/.config"),
  ];
  const list = folders.map((folder) => join(folder, "obsidian/obsidian.json")).find(existsSync);
  if (!list) return [];
  try {
    const { vaults = {} } = JSON.parse(readFileSync(list, "utf8")) as {
      vaults?: Record<string, { path: string; ts?: number }>;
    };
    return Object.entries(vaults)
      .sort(([, a], [, b]) => (b.ts ?? 0) - (a.ts ?? 0))
      .map(([id, { path }]) => ({ id, name: basename(path), path }));
  } catch (error) {
    throw new MynoteError(
      "INVALID_CONFIG",
      `Obsidian's vault list ${list} cannot be read: ${messageOf(error)}`,
    );
  }
}

export function isBareName(vault: string): boolean {
  return !/[\\/]|^(?:~|\.\.?|\$HOME)$/.test(vault);
}

function lookUp(name: string, env: Environment): string {
  const known = obsidianVaults(env);
  const fits = known.filter((vault) => nameKey(vault.name) === nameKey(name) || vault.id === name);
  if (fits.length === 1) return fits[0]!.path;
  const problem =
    fits.length > 1
      ? `Obsidian knows several vaults named "${name}" (${fits.map(({ path }) => path).join(", ")})`
      : `Vault not found: Obsidian knows no vault named "${name}" (it knows: ${known.map((vault) => vault.name).join(", ") || "none"})`;
  throw new MynoteError("INVALID_CONFIG", `${problem}. Give the folder's path, such as ./${name}.`);
}

function realFolder(vault: string, env: Environment): string {
  const path = isBareName(vault) ? lookUp(vault, env) : absolutePath(vault);
  try {
    // A folder that came from a Mac may have a decomposed name.
    const real = realPath([path, path.normalize("NFC"), path.normalize("NFD")].find(existsSync) ?? path);
    if (statSync(real).isDirectory()) return real;
  } catch (error) {
    const cause = hasCode(error, "ENOENT", "ENOTDIR") ? "no such folder" : messageOf(error);
    throw new MynoteError(
      "INVALID_CONFIG",
      `Vault not found: ${path}: ${cause}. Check --vault or MYNOTE_VAULT_PATH.`,
    );
  }
  throw new MynoteError(
    "INVALID_CONFIG",
    `The vault ${path} is a file. Give the folder that holds the notes.`,
  );
}

export function hasVault({ vault, vaults, defaultVault }: ConfigInput): boolean {
  return Boolean(vault ?? defaultVault ?? Object.keys(vaults ?? {}).length);
}

/** The real path of each vault by name, and the name of the default one. */
export function resolveVaults(
  { vault, vaults, defaultVault }: ConfigInput,
  env: Environment = {},
): { vaults: Record<string, string>; defaultVault: string } {
  const entries = Object.entries(vaults ?? {});
  if (vault !== undefined && entries.length > 0) {
    throw new MynoteError("INVALID_CONFIG", "Set either vault or vaults, not both.");
  }
  if (entries.length === 0) {
    const only = vault ?? defaultVault;
    if (only === undefined) {
      throw new MynoteError(
        "INVALID_CONFIG",
        "No vault is configured. Set MYNOTE_VAULT_PATH, or pass --vault.",
      );
    }
    const root = realFolder(only, env);
    const name = basename(root).normalize("NFC");
    return { vaults: { [name]: root }, defaultVault: name };
  }
  const names = entries.map(([name]) => name);
  const chosen = defaultVault ?? (names.length === 1 ? names[0] : undefined);
  if (chosen === undefined || !names.includes(chosen)) {
    const given = chosen === undefined ? "is not set" : `is "${chosen}"`;
    throw new MynoteError("INVALID_CONFIG", `defaultVault ${given}; it must be one of: ${names.join(", ")}.`);
  }
  const roots = entries.map(([name, path]) => [name, realFolder(path, env)] as const);
  return { vaults: Object.fromEntries(roots), defaultVault: chosen };
}
