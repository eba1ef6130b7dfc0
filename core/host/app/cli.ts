import { execFile } from "node:child_process";
import { realpath } from "node:fs/promises";
import { dirname, isAbsolute } from "node:path";
import { MynoteError } from "../../base/errors.ts";
import { MEGABYTE } from "../../base/limits.ts";
import type { AppDriver } from "./app.ts";

/** The first command may have to start the app. */
const TIMEOUT_MS = 20_000;
const MAX_OUTPUT_BYTES = 4 * MEGABYTE;

const SETUP =
  "Install Obsidian 1.12.7 or later, turn on Settings → General → Command line interface, and put `obsidian` on " +
  "the server's PATH. Or install the Local REST API plugin and set OBSIDIAN_API_KEY.";

function unavailable(cause: string): MynoteError {
  return new MynoteError("APP_UNAVAILABLE", `${cause} ${SETUP}`);
}

function execute(args: string[], signal: AbortSignal): Promise<string[]> {
  // Windows looks for a program in the working directory first, and that may be anyone's folder.
  const options = {
    cwd: dirname(process.execPath),
    signal,
    timeout: TIMEOUT_MS,
    maxBuffer: MAX_OUTPUT_BYTES,
  };
  return new Promise((resolve, reject) => {
    const child = execFile("obsidian", args, { ...options, windowsHide: true }, (error, stdout, stderr) => {
      const lines = stdout.split(/\r?\n/).filter((line) => line.trim() !== "");
      if (signal.aborted) reject(signal.reason);
      else if (!error || failureIn(lines)) resolve(lines);
      else if (error.code === "ENOENT") reject(unavailable("The `obsidian` command was not found."));
      else if (error.killed)
        reject(new MynoteError("TIMEOUT", "Obsidian did not answer. Start it, and try again."));
      else
        reject(unavailable(`The \`obsidian\` command failed (${excerpt(stderr || stdout) || error.code}).`));
    });
    child.stdin?.end();
  });
}

function excerpt(output: string): string {
  return output.trim().slice(0, 200);
}

/** The command reports most failures on standard output, and exits with 0. */
function failureIn(lines: readonly string[]): string | undefined {
  return lines.find((line) => line.startsWith("Error:") || line.startsWith("Vault not found"));
}

export function cliDriver(vaultName: string, vaultPath: string): AppDriver {
  async function run(args: string[], signal: AbortSignal): Promise<string[]> {
    const vault = `vault=${vaultName}`;
    const lines = await execute([vault, "vault", "info=path"], signal);
    const folder = lines.findLast((line) => isAbsolute(line));
    if (folder === undefined && !failureIn(lines)?.startsWith("Vault")) {
      throw unavailable(`The \`obsidian\` command answered "${excerpt(lines.join(" "))}".`);
    }
    const realFolder = folder && (await realpath(folder).catch(() => undefined));
    if (realFolder?.normalize() !== vaultPath.normalize()) {
      const cause = folder
        ? `Obsidian's vault "${vaultName}" is another folder`
        : `Obsidian has no vault "${vaultName}"`;
      throw new MynoteError("WRONG_VAULT", `${cause}. Open this folder in Obsidian as a vault.`);
    }
    return execute([vault, ...args], signal);
  }

  async function runOrThrow(args: string[], signal: AbortSignal): Promise<string[]> {
    const lines = await run(args, signal);
    const failure = failureIn(lines);
    if (failure) throw new MynoteError("APP_FAILED", `Obsidian answered "${excerpt(failure)}".`);
    return lines;
  }

  return {
    async open({ path }, newTab, signal) {
      await runOrThrow(["open", `path=${path}`, ...(newTab ? ["newtab"] : [])], signal);
    },
    async active(signal) {
      const path = (await run(["file"], signal)).map((line) => /^path\s+(.+)$/.exec(line)?.[1]).find(Boolean);
      return path === undefined ? undefined : { path, is: () => true };
    },
    async commands(signal) {
      const lines = await runOrThrow(["commands"], signal);
      // The app may log a dated line as it starts.
      return lines.filter((line) => /^\S+$|^[^\s:]+:\S/.test(line)).map((id) => ({ id }));
    },
  };
}
