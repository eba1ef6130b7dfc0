import { stderrLogger } from "../core/base/log.ts";
import { hasVault } from "../core/config/folders.ts";
import type { Invocation } from "./_commands.ts";
import { clientTransport, loadLaunch } from "./_launch.ts";

/** With no command: the transports that `--client` or the config names, on the sample if there is no vault. */
export async function run(invocation: Invocation): Promise<void> {
  const { flags, output } = invocation;
  const launch = await loadLaunch(flags);
  // No person reads a stdio server's log, so its client would save notes to the sample and lose them.
  const isForClient = launch.client !== undefined || launch.input.transports?.includes("stdio");
  if (!hasVault(launch.input) && !isForClient) {
    stderrLogger.info("No vault is configured.");
    return run({ ...invocation, flags: { ...flags, demo: true } });
  }

  const chosen = launch.client === undefined ? launch.input.transports : [clientTransport(launch) ?? "stdio"];
  if (chosen?.length === 1 && chosen[0] === "stdio")
    return (await import("./stdio.ts")).serveStdio(launch, output);
  const { serveNetwork } = await import("./serve.ts");
  return serveNetwork(launch, { isDemo: flags.demo, stdout: chosen?.includes("stdio") ? output : undefined });
}
