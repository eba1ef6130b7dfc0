import { readdirSync, readFileSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { MynoteError } from "../core/base/errors.ts";
import { assertKnownClient } from "../core/config/clients.ts";
import { hasVault } from "../core/config/folders.ts";
import type { TransportName } from "../core/config/schema.ts";
import { isBinary, packageRoot } from "../core/package.ts";
import type { Launch } from "../transports/bridge/hello.ts";
import { type Flags, UsageError } from "./_commands.ts";
import { loadSettings, type Settings } from "./_settings.ts";

const SAMPLE_NAME = "sample-vault (scratch copy, deleted on exit)";

/** The settings for this run, not yet checked. `--demo` puts the sample in the place of every vault. */
export async function loadLaunch(flags: Flags): Promise<Launch & Settings> {
  refuseAutoloadedEnv();
  const { config, port, host, toolsets, client, demo } = flags;
  if (demo && flags.vault !== undefined) throw new UsageError("Give either --demo or --vault.");
  const sample = demo ? (await import("./_demo.ts")).copySample() : undefined;
  const vault = sample?.vault ?? flags.vault;
  const { input, sources } = await loadSettings({
    vault,
    config,
    port,
    host,
    toolsets,
    readOnly: flags["read-only"],
  });
  assertKnownClient(client, input.clients);
  const stateDir = sample?.stateDir ?? input.stateDir;
  // The name is in the server's instructions, which is how an agent learns not to rely on this vault.
  const named = sample && {
    vaults: { [SAMPLE_NAME]: input.vaults![input.defaultVault!]! },
    defaultVault: SAMPLE_NAME,
  };
  if (sample) (await import("./_demo.ts")).fitHiddenPaths(input, sample);
  return { input: { ...input, ...named, stateDir }, configFile: sources.configFile, client, sources };
}

/** The same, with the one vault on this computer if the settings name none. */
export async function loadWithVault(flags: Flags, loaded?: Launch): Promise<Launch> {
  const launch = loaded ?? (await loadLaunch(flags));
  if (hasVault(launch.input)) return launch;
  return loadLaunch({ ...flags, vault: (await import("./_find-vault.ts")).onlyVault() });
}

/** The transport that the config fixes for `--client`, if it does. */
export function clientTransport({ input, client }: Launch): TransportName | undefined {
  return client === undefined ? undefined : input.clients?.[client]?.transport;
}

/** Refuses a way of serving that the config closes to `--client`. */
export function assertMayConnect(launch: Launch, over: "stdio" | "network"): void {
  const fixed = clientTransport(launch);
  if (fixed === undefined || (fixed === "stdio") === (over === "stdio")) return;
  throw new MynoteError("INVALID_CONFIG", `Client "${launch.client}" may connect only over ${fixed}.`);
}

const AUTOLOADED = /^\.env(?:\.(?:development|production|test))?(?:\.local)?$/;

/** Bun mixes the working directory's .env into the environment, where it could redirect notes unnoticed. */
function refuseAutoloadedEnv(): void {
  const isTrusted = resolve(packageRoot) === process.cwd();
  if (!process.versions.bun || isBinary || isTrusted || process.execArgv.includes("--no-env-file")) return;
  const file = readdirSync(".")
    .filter((name) => AUTOLOADED.test(name) && statSync(name, { throwIfNoEntry: false })?.isFile())
    .find((name) => /\b(?:MYNOTE|OBSIDIAN|XDG)_/.test(readFileSync(name, "utf8")));
  if (file === undefined) return;
  throw new MynoteError(
    "INVALID_CONFIG",
    `Bun has loaded ${resolve(file)}, but settings never come from the working directory. Start Bun with --no-env-file.`,
  );
}
