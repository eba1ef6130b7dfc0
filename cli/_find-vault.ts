import { existsSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import { MynoteError } from "../core/base/errors.ts";
import { stderrLogger } from "../core/base/log.ts";
import { obsidianVaults, userFolders } from "../core/config/folders.ts";
import { realPath } from "../core/store/disk/drive.ts";
import { CLIENTS } from "./_setup/clients.ts";
import { savedEntry } from "./_setup/entry.ts";

/** The vaults that Obsidian knows and those that clients were set up with, each with where it was found. */
export function knownVaults(): Map<string, string> {
  const registered = Object.values(CLIENTS).flatMap((client) => {
    const args = [savedEntry(client)?.args].flat();
    const path = args.includes("--vault") ? String(args[args.indexOf("--vault") + 1]) : "";
    return { path, source: `${client.title} is set up with` };
  });
  const inApp = obsidianVaults(process.env).map(({ path }) => ({ path, source: "Obsidian knows" }));
  const present = [...registered, ...inApp].filter(({ path }) => isAbsolute(path) && existsSync(path));
  return new Map(present.map(({ path, source }) => [realPath(path), source]));
}

/** The vault for a run whose settings name none. Among several, it does not guess. */
export function onlyVault(): string {
  const known = [...knownVaults()];
  if (known.length === 1) {
    const [path, source] = known[0]!;
    stderrLogger.info(`Using the one vault that ${source}: ${path}`);
    return path;
  }
  const envFile = join(userFolders(process.env).config, ".env");
  const remedy = `No vault is configured. Set MYNOTE_VAULT_PATH in ${envFile}, or add`;
  const choices = known.map(([path]) => `\n  --vault "${path}"`).join("");
  throw new MynoteError(
    "INVALID_CONFIG",
    choices
      ? `${remedy} one of these, as there are several vaults:${choices}`
      : `${remedy} --vault "/path/to/vault". Obsidian knows none.`,
  );
}
