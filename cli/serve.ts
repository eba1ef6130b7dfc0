import type { Writable } from "node:stream";
import { withinGrace } from "../core/base/deadline.ts";
import { assertTokensHaveValues } from "../core/config/clients.ts";
import type { TransportName } from "../core/config/schema.ts";
import type { Launch } from "../transports/bridge/hello.ts";
import { Connection } from "../transports/connection.ts";
import { requiresToken } from "../transports/http/auth.ts";
import { canShowUser } from "../transports/http/peer.ts";
import { lineWriter, readLines } from "../transports/lines.ts";
import { startResident } from "../transports/resident.ts";
import type { Invocation } from "./_commands.ts";
import { demoAdvice } from "./_demo.ts";
import { assertMayConnect, clientTransport, loadWithVault } from "./_launch.ts";
import { keepHeapSmall, stopRequested } from "./_process.ts";
import { openRuntime } from "./_runtime.ts";
import { endIfStuck } from "./_watchdog.ts";

const NETWORK: readonly TransportName[] = ["http", "websocket"];

export async function run({ flags }: Invocation): Promise<void> {
  return serveNetwork(await loadWithVault(flags), { isDemo: flags.demo });
}

/** Runs the resident process until a signal or `until` stops it. Given `stdout`, it serves a stdio client as well. */
export async function serveNetwork(
  launch: Launch,
  { isDemo, stdout, until }: { isDemo?: boolean; stdout?: Writable; until?: Promise<void> },
): Promise<void> {
  assertMayConnect(launch, "network");
  assertTokensHaveValues(launch.input);
  const fixed = clientTransport(launch);
  const runtime = await openRuntime(launch);
  endIfStuck(runtime);
  const stop = Promise.race([stopRequested(), ...(until ? [until] : [])]);
  try {
    const named = NETWORK.filter((name) => (fixed ? [fixed] : runtime.config.transports).includes(name));
    const transports = named.length > 0 ? named : NETWORK;
    const resident = await startResident(runtime, launch, transports);
    const vaults = Object.keys(runtime.config.vaults).join(", ");
    runtime.log.info(`Serving ${vaults} at ${resident.url} (${transports.join(", ")})`);
    if (isDemo) process.stderr.write(demoAdvice(resident.url));

    const stdio = stdout && new Connection(runtime, runtime.connect({ local: true }), lineWriter(stdout));
    if (stdio) void readLines(process.stdin, stdout, (message) => stdio.receive(message));
    keepHeapSmall();
    runtime.warm();
    runtime.watchPlugins();
    if (!requiresToken(runtime.config) && !(await canShowUser())) {
      runtime.log.info(
        "On this system, HTTP clients need a token. `mynote-mcp setup CLIENT --http` supplies it.",
      );
    }

    await stop;
    await Promise.all([resident.close(), withinGrace(stdio?.settled())]);
    stdio?.close();
  } finally {
    await runtime.close();
  }
}
