import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { packageRoot } from "../core/package.ts";
import { stderrLogger } from "../core/runtime/log.ts";

/** A copy of the sample vault, with a state folder of its own. Both last as long as this process. */
export function copySample(): { vault: string; stateDir: string } {
  const scratch = mkdtempSync(join(tmpdir(), "mynote-demo-"));
  process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));
  const vault = join(scratch, "sample-vault");
  cpSync(join(packageRoot, "sample-vault"), vault, { recursive: true });
  stderrLogger.info(`Using a scratch copy of the sample vault, deleted on exit with all changes: ${vault}`);
  return { vault, stateDir: join(scratch, "state") };
}

export function demoAdvice(url: string): string {
  return `
Connect a client:
  Claude Code   claude mcp add --transport http mynote ${url}
  Others        Streamable HTTP at ${url}

Use your own vault, in one of these ways:
  npm start -- --vault "/path/to/vault"     in a clone
  mynote-mcp --vault "/path/to/vault"       once installed
  MYNOTE_VAULT_PATH="/path/to/vault"        in the environment, or in ${join(packageRoot, ".env")}

`;
}
