import { once } from "node:events";
import { stderrLogger } from "../core/base/log.ts";
import { hasVault } from "../core/config/folders.ts";
import type { Invocation } from "./_commands.ts";
import { clientTransport, loadLaunch, loadWithVault } from "./_launch.ts";

/** An MCP client speaks as soon as it has started a server. */
const FIRST_MESSAGE_MS = 500;

/** With no command: the transports that `--client` or the config names, else stdio for a client that speaks. */
export async function run(invocation: Invocation): Promise<void> {
  const { flags, output } = invocation;
  const launch = await loadLaunch(flags);
  const serveStdio = async (): Promise<void> => (await import("./stdio.ts")).run(invocation, launch);
  const chosen = launch.client === undefined ? launch.input.transports : [clientTransport(launch) ?? "stdio"];
  if (chosen?.length === 1 && chosen[0] === "stdio") return serveStdio();

  let until: Promise<void> | undefined;
  if (!chosen && !process.stdin.isTTY) {
    // A pipe alone proves nothing, as process managers give one too.
    const isClient = speaksJson();
    const silence = new Promise((resolve) => setTimeout(resolve, FIRST_MESSAGE_MS));
    if (await Promise.race([isClient, silence])) return serveStdio();
    until = isClient.then((isLate) => (isLate ? serveStdio() : new Promise(() => {})));
  }

  // No person reads a stdio server's log, so its client would save notes to the sample and lose them.
  const stdout = chosen?.includes("stdio") ? output : undefined;
  const needsSample = !hasVault(launch.input) && launch.client === undefined && !stdout;
  if (needsSample) stderrLogger.info("No vault is configured.");
  const served = await (needsSample ? loadLaunch({ ...flags, demo: true }) : loadWithVault(flags, launch));
  const { serveNetwork } = await import("./serve.ts");
  return serveNetwork(served, { isDemo: needsSample || flags.demo, stdout, until });
}

/** Looks at the first input, whenever it comes, and leaves it to be read. */
async function speaksJson(): Promise<boolean> {
  const { stdin } = process;
  await once(stdin, "readable").catch(() => {});
  const first = stdin.read() as Buffer | null;
  if (first) stdin.unshift(first);
  return /^\s*\{/.test(first?.toString() ?? "");
}
