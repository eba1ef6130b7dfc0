// Clients start this for every session, so it loads the runtime and the SDKs only if it must serve by itself.
import type { Writable } from "node:stream";
import { withinGrace } from "../core/base/deadline.ts";
import { stderrLogger } from "../core/base/log.ts";
import { findResident } from "../transports/bridge/find.ts";
import type { Launch } from "../transports/bridge/hello.ts";
import { type OpenBackend, Relay } from "../transports/bridge/relay.ts";
import { lineWriter, readLines } from "../transports/lines.ts";
import type { Invocation } from "./_commands.ts";
import { assertMayConnect, loadLaunch } from "./_launch.ts";
import { stopRequested } from "./_process.ts";

export async function run({ flags, output }: Invocation): Promise<void> {
  return serveStdio(await loadLaunch(flags), output);
}

/** Serves one client until its input ends and every call is answered, or a signal comes. */
export async function serveStdio(launch: Launch, output: Writable): Promise<void> {
  assertMayConnect(launch, "stdio");
  const open: OpenBackend = async (events) =>
    (await findResident(launch, events, stderrLogger)) ??
    (await import("./_runtime.ts")).inProcess(launch, events.onMessage);
  const relay = await Relay.start(open, lineWriter(output));

  const stop = stopRequested().then(() => {
    process.stdin.pause();
    return withinGrace(relay.settled());
  });
  const end = readLines(process.stdin, output, (message) => relay.receive(message)).then(() =>
    relay.settled(),
  );
  await Promise.race([stop, end]);
  await relay.close();
}
