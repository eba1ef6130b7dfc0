import { readdirSync, readFileSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { MynoteError } from "../core/base/errors.ts";
import { isBinary, packageRoot } from "../core/package.ts";

const AUTOLOADED = /^\.env(?:\.(?:development|production|test))?(?:\.local)?$/;

/** Bun mixes the working directory's .env into the environment, where it could redirect notes unnoticed. */
export function refuseAutoloadedEnv(): void {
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
