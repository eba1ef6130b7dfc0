import { isAbsolute, relative, sep } from "node:path";
import type { z } from "zod";
import { MynoteError } from "../base/errors.ts";
import { tokensOf } from "./clients.ts";
import { absolutePath, userFolders } from "./folders.ts";
import { checkVaultPath, resolvePolicy } from "./policy.ts";
import { type Config, configSchema, type MynoteConfig, type Policy, policySchema } from "./schema.ts";
import { resolveVaults } from "./vaults.ts";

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
export function resolveConfig(input: MynoteConfig): Config {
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
