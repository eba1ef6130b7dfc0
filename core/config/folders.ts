import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, isAbsolute, join, relative, resolve, sep } from "node:path";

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
