import { isAbsolute, relative, sep } from "node:path";
import { MynoteError } from "../errors.ts";
import { absolutePath, userFolders } from "./folders.ts";
import { type Config, configSchema, type MynoteConfig, type Policy } from "./schema.ts";
import { resolveVaults } from "./vaults.ts";

function invalid(message: string): MynoteError {
  return new MynoteError("INVALID_CONFIG", message);
}

/** An entry that names no place in the vault would silently protect nothing. */
function checkVaultPaths(key: string, paths: readonly string[], roots: readonly string[]): void {
  for (const path of paths) {
    const isOnDisk =
      /^(?:~[\\/]|[A-Za-z]:[\\/])/.test(path) || roots.some((root) => path.startsWith(root + sep));
    if (isOnDisk || path.split(/[\\/]/).includes("..") || path.startsWith("!")) {
      throw invalid(`Setting ${key}: "${path}" must be a path from the top of the vault, such as "Inbox".`);
    }
  }
}

function checkPolicy(prefix: string, policy: Policy, roots: readonly string[]): void {
  checkVaultPaths(`${prefix}writePaths`, policy.writePaths ?? [], roots);
  checkVaultPaths(`${prefix}hiddenPaths`, policy.hiddenPaths ?? [], roots);
}

/** Checks a config and fills in its defaults. Reads no environment variable. */
export function resolveConfig(input: MynoteConfig): Config {
  const parsed = configSchema.safeParse(input);
  if (!parsed.success) {
    const problems = parsed.error.issues.map((issue) =>
      issue.code === "unrecognized_keys"
        ? `Unknown setting ${issue.keys.map((key) => [...issue.path, key].join(".")).join(", ")}`
        : `Setting ${issue.path.join(".")}: ${issue.message}`,
    );
    throw invalid(`${problems.join("; ")}.`);
  }
  const { vault: _, ...settings } = parsed.data;
  const folders = userFolders({});
  const config: Config = {
    ...settings,
    ...resolveVaults(input),
    importDirs: settings.importDirs.map((folder) => absolutePath(folder)),
    stateDir: absolutePath(settings.stateDir ?? folders.state),
    cacheDir: absolutePath(settings.cacheDir ?? folders.cache),
  };

  const roots = Object.values(config.vaults);
  checkPolicy("", config, roots);
  checkVaultPaths("attachmentsDir", config.attachmentsDir ? [config.attachmentsDir] : [], roots);
  for (const [name, client] of Object.entries(config.clients)) checkPolicy(`clients.${name}.`, client, roots);
  const tokens = [config, ...Object.values(config.clients)].flatMap(({ token }) => token ?? []);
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
