import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmdirSync,
  unlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { stderrLogger } from "../core/base/log.ts";
import { userFolders } from "../core/config/folders.ts";
import { mayHide } from "../core/config/resolve.ts";
import type { ConfigInput } from "../core/config/schema.ts";
import { sampleVault } from "../core/package.ts";

/** A copy of the sample vault, with a state folder of its own. Both last as long as this process. */
export function copySample(): { vault: string; stateDir: string } {
  const scratch = mkdtempSync(join(tmpdir(), "mynote-demo-"));
  process.on("exit", () => removeFolder(scratch));
  const vault = join(scratch, "sample-vault");
  copyFolder(sampleVault, vault);
  stderrLogger.info(`Using a scratch copy of the sample vault, deleted on exit with all changes: ${vault}`);
  return { vault, stateDir: join(scratch, "state") };
}

/** `fs.cp` cannot read from inside the single binary. */
function copyFolder(from: string, to: string): void {
  mkdirSync(to);
  for (const entry of readdirSync(from, { withFileTypes: true })) {
    const [source, target] = [join(from, entry.name), join(to, entry.name)];
    if (entry.isDirectory()) copyFolder(source, target);
    else writeFileSync(target, readFileSync(source));
  }
}

/** Not `rmSync`, which some releases of Node on Windows cannot do under a user name that is not ASCII. */
function removeFolder(folder: string): void {
  if (!existsSync(folder)) return;
  for (const entry of readdirSync(folder, { withFileTypes: true }))
    (entry.isDirectory() ? removeFolder : unlinkSync)(join(folder, entry.name));
  rmdirSync(folder);
}

export function demoAdvice(url: string): string {
  return `
Connect a client:
  Claude Code   claude mcp add --transport http mynote ${url}
  Others        Streamable HTTP at ${url}

Use your own vault, in one of these ways:
  npm start -- --vault "/path/to/vault"     in a clone
  mynote-mcp --vault "/path/to/vault"       once installed
  MYNOTE_VAULT_PATH="/path/to/vault"        in the environment, or in ${join(userFolders(process.env).config, ".env")}

`;
}

/** Entries that are meant for the user's own vault must not stop the sample from starting. */
export function fitHiddenPaths(input: ConfigInput, { vault, stateDir }: ReturnType<typeof copySample>): void {
  for (const policy of [input, ...Object.values(input.clients ?? {})]) {
    if (!Array.isArray(policy.hiddenPaths)) continue;
    policy.hiddenPaths = policy.hiddenPaths.filter((entry) => mayHide(entry, [vault], stateDir));
  }
}
