// What a client or a service manager needs to start this program later, with none of this shell's state.
import { existsSync, readFileSync, realpathSync } from "node:fs";
import { devNull } from "node:os";
import { basename, delimiter, isAbsolute, join } from "node:path";
import { MynoteError } from "../core/base/errors.ts";
import { VARIABLE_NAMES } from "../core/config/environment.ts";
import { absolutePath, type Environment, hasVault, isBareName } from "../core/config/folders.ts";
import { resolveConfig } from "../core/config/resolve.ts";
import type { Config } from "../core/config/schema.ts";
import { isBinary, packageRoot } from "../core/package.ts";
import type { Launch } from "../transports/bridge/hello.ts";
import { type Flags, UsageError } from "./_commands.ts";
import { onlyVault } from "./_find-vault.ts";
import { loadLaunch } from "./_launch.ts";

export type Variables = Record<string, string>;

export interface Installation {
  readonly launch: Launch;
  readonly config: Config;
  /** The program and its arguments. */
  readonly words: readonly string[];
  readonly variables: Variables;
  /** Tokens, keys, and whatever the config file itself reads from the environment. */
  readonly secrets: Variables;
}

const FOLDER_VARIABLES = ["XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME"];
const PATH_VARIABLES = ["MYNOTE_VAULT_PATH", "OBSIDIAN_VAULT_PATH", "MYNOTE_CONFIG", "MYNOTE_ENV_FILE"];
const SECRET_NAME = /TOKEN|KEY|PASSPHRASE|PASSWORD/;
/** The caches of npx, bunx and `pnpm dlx`, and the folder that fnm makes for each shell. */
const SHORT_LIVED = /[\\/](?:_npx|dlx|bunx-[^\\/]+|fnm_multishells)[\\/]/;

/** Checks the settings, and spells out a launch of `command` that will have the same ones. */
export async function describeInstallation(command: "stdio" | "serve", given: Flags): Promise<Installation> {
  if (given.demo) throw new UsageError("The sample vault is deleted on exit, so --demo cannot be installed.");
  let flags = given;
  let launch = await loadLaunch(flags);
  if (!hasVault(launch.input)) {
    flags = { ...flags, vault: onlyVault() };
    launch = await loadLaunch(flags);
  }
  const config = resolveConfig(launch.input);
  const own = namesReadBy(launch.configFile);
  const entries = Object.entries(carriedVariables([...VARIABLE_NAMES, ...FOLDER_VARIABLES, ...own]));
  const isSecret = (name: string): boolean =>
    VARIABLE_NAMES.includes(name) ? SECRET_NAME.test(name) : own.includes(name);
  return {
    launch,
    config,
    words: [...programWords(process.env), command, ...flagWords(flags, config)],
    variables: Object.fromEntries(entries.filter(([name]) => !isSecret(name))),
    secrets: Object.fromEntries(entries.filter(([name]) => isSecret(name))),
  };
}

function flagWords(flags: Flags, { vaults, defaultVault }: Config): string[] {
  // Among several vaults, --vault picks the default by name, and a path would drop the others.
  const vault = Object.keys(vaults).length > 1 ? defaultVault : vaults[defaultVault];
  const values = {
    vault: flags.vault && vault,
    config: flags.config && absolutePath(flags.config),
    client: flags.client,
    toolsets: flags.toolsets,
    host: flags.host,
    port: flags.port,
  };
  const words = Object.entries(values).flatMap(([name, value]) => (value ? [`--${name}`, value] : []));
  return flags["read-only"] ? [...words, "--read-only"] : words;
}

export function carriedVariables(names: readonly string[]): Variables {
  const entries = names.flatMap((name): [string, string][] => {
    const value = process.env[name]?.trim();
    if (!value) return [];
    const isPath = PATH_VARIABLES.includes(name) && !(name.includes("VAULT") && isBareName(value));
    return [[name, isPath ? absolutePath(value) : value]];
  });
  return Object.fromEntries(entries);
}

/** The variables that a config file names, as in `token: process.env.PHONE_TOKEN`. */
function namesReadBy(configFile: string | undefined): string[] {
  const code = configFile ? readFileSync(configFile, "utf8").replace(/^[ \t]*\/\/.*/gm, "") : "";
  const names = [...code.matchAll(/\benv(?:\??\.|\[["'`])([A-Za-z_]\w*)/g)].map((match) => match[1]!);
  return names.filter((name) => name !== "HOME");
}

function programWords(env: Environment): string[] {
  const program = isBinary ? process.execPath : join(packageRoot, "dist", "cli.js");
  if (SHORT_LIVED.test(program)) {
    throw new MynoteError(
      "INVALID_CONFIG",
      `This copy lies in a cache that may be emptied (${program}). Install it with \`npm install --global\`, and run that one.`,
    );
  }
  if (isBinary) return [program];
  return [lastingRuntime(process.execPath, env), ...runtimeOptions(process.versions), program];
}

/** Bun and Deno would take settings from the client's working directory, which may be anyone's. */
export function runtimeOptions({ bun, deno }: Partial<NodeJS.ProcessVersions>): string[] {
  if (bun) return ["--no-env-file", `--config=${devNull}`];
  // Unless it is told, Deno finds no package beside a program that itself lies in node_modules.
  return deno ? ["run", "-A", "--no-config", "--node-modules-dir=manual"] : [];
}

/** Homebrew and others keep the runtime in a folder named for its version. Their link on PATH outlives it. */
export function lastingRuntime(execPath: string, env: Environment): string {
  // Windows gives the path that the program was started by, links and all.
  const real = realpathSync(execPath);
  const links = (env.PATH ?? "").split(delimiter).map((folder) => join(folder, basename(execPath)));
  const isLasting = (link: string): boolean =>
    isAbsolute(link) && !SHORT_LIVED.test(link) && existsSync(link) && realpathSync(link) === real;
  return [...links, execPath].find(isLasting) ?? real;
}

/** `--config` is among them because a config file can hold a policy. */
const POLICY_FLAGS = ["read-only", "client", "toolsets", "config"] as const;

/** Running `setup` or `service install` again, as after an upgrade, must not lift a limit by oversight. */
export function refuseDroppedPolicy(file: string, earlier: string, next: string, flags: Flags): void {
  const has = (text: string, flag: string): boolean => new RegExp(`--${flag}(?![\\w-])`).test(text);
  const dropped = POLICY_FLAGS.filter((flag) => has(earlier, flag) && !has(next, flag));
  if (flags.force || dropped.length === 0) return;
  const names = dropped.map((flag) => `--${flag}`).join(" and ");
  throw new MynoteError("INVALID_CONFIG", `${file} has ${names}. Give that again, or --force to drop it.`);
}
