import { readFileSync, statSync } from "node:fs";
import { dirname, relative, resolve } from "node:path";
import { orNothing } from "../../core/base/errors.ts";
import { userFolders } from "../../core/config/folders.ts";
import { unknownVariables } from "../../core/config/environment.ts";
import { packageRoot } from "../../core/package.ts";
import type { Flags } from "../_commands.ts";
import type { Settings } from "../_settings.ts";
import type { Report } from "./report.ts";

/** The settings whose values may be printed. Any other, new ones too, could hold a secret. */
const SHOWN =
  /^(?:defaultVault|readOnly|writePaths|hiddenPaths|hideSecrets|approvePaths|approveOver|trustScripts|toolsets|scan|tagStyle|notesDir|attachmentsDir|importDirs|transports|host|port|allowedHosts|stateDir|cacheDir)$/;

/** Says which files apply and why, and where each setting came from. */
export function checkSettings(report: Report, flags: Flags, { input, sources }: Settings): void {
  const { configFile, envFile } = sources;
  const folder = userFolders(process.env).config;
  const describe = (what: string, file: string | undefined, namer: string | undefined): void => {
    if (!file) return report.ok(`${what}: none in ${folder} or in the package`);
    const place = relative(dirname(file), folder) === "" ? "your config folder" : "the package's root";
    report.ok(`${what}: ${file} (${namer ? `named by ${namer}` : `found in ${place}`})`);
  };
  const envText = envFile ? readFileSync(envFile, "utf8") : "";
  describe("Config file", configFile, namerOfConfig(flags, envText));
  describe(".env", envFile, process.env.MYNOTE_ENV_FILE ? "MYNOTE_ENV_FILE" : undefined);

  for (const [key, source] of Object.entries(sources.settings)) {
    const value: unknown = Reflect.get(input, key);
    const shown = SHOWN.test(key) && value !== undefined ? ` = ${JSON.stringify(value)}` : "";
    if (source !== "default") report.ok(`${key}${shown}, from ${source}`);
  }

  const misspelt = unknownVariables(process.env);
  if (misspelt.length > 0) {
    report.warn("These variables mean nothing:", "See docs/settings.md for the names.", misspelt);
  }
  const unread = [resolve(".env"), resolve(packageRoot, ".env")].filter(
    (file) => file !== envFile && isOurs(file),
  );
  if (unread.length > 0) {
    const remedy = `Only one .env is read, and never the working directory's. Keep yours in ${folder}.`;
    report.warn("These files hold settings but are not read:", remedy, [...new Set(unread)]);
  }
  const tokenSource = sources.settings.token;
  const holder = [envFile, configFile].find((file) => file && tokenSource?.endsWith(file));
  if (holder && process.platform !== "win32" && statSync(holder).mode & 0o004) {
    report.warn(`${holder} sets the token, and other users may read it.`, `Run: chmod 600 "${holder}"`);
  }
}

function namerOfConfig(flags: Flags, envText: string): string | undefined {
  if (flags.config) return "--config";
  if (process.env.MYNOTE_CONFIG) return "MYNOTE_CONFIG";
  return /^[ \t]*(?:export )?MYNOTE_CONFIG *= *\S/m.test(envText) ? "MYNOTE_CONFIG in .env" : undefined;
}

function isOurs(file: string): boolean {
  // It may be another project's: a Python environment of that name, or a file that is not ours to read.
  return /^[ \t]*(?:export )?MYNOTE_/m.test(orNothing(() => readFileSync(file, "utf8")) ?? "");
}
