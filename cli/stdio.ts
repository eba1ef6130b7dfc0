// Clients start this for every session, so it loads the runtime and the SDKs only if it must serve by itself.
import type { Writable } from "node:stream";
import { withinGrace } from "../core/base/deadline.ts";
import { MynoteError } from "../core/base/errors.ts";
import { stderrLogger } from "../core/base/log.ts";
import { hasVault } from "../core/config/folders.ts";
import { findResident } from "../transports/bridge/find.ts";
import type { Launch } from "../transports/bridge/hello.ts";
import { type OpenBackend, Relay } from "../transports/bridge/relay.ts";
import { lineWriter, readLines } from "../transports/lines.ts";
import { cacheCompiledCode } from "./_code-cache.ts";
import type { Invocation } from "./_commands.ts";
import { assertMayConnect, loadLaunch, loadWithVault } from "./_launch.ts";
import { keepHeapSmall, stopRequested } from "./_process.ts";

const NO_RESIDENT =
  "No vault is configured, and no running server at MYNOTE_URL can be used. " +
  "Start `mynote-mcp serve`, or set MYNOTE_VAULT_PATH as well.";

export async function run({ flags, output }: Invocation, loaded?: Launch): Promise<void> {
  const launch = loaded ?? (await loadLaunch(flags));
  // With a URL, the vault is that of the resident process.
  return serveStdio(launch.input.url ? launch : await loadWithVault(flags, launch), output);
}

/** Serves one client until its input ends and every call is answered, or a signal comes. */
export async function serveStdio(launch: Launch, output: Writable): Promise<void> {
  assertMayConnect(launch, "stdio");
  const open: OpenBackend = async (events) => {
    const resident = await findResident(launch, events, stderrLogger);
    if (resident) return resident;
    // Serving the vault here instead would drop whatever the resident process hides or protects.
    if (!hasVault(launch.input)) throw new MynoteError("INVALID_CONFIG", NO_RESIDENT);
    keepHeapSmall();
    await cacheCompiledCode(launch.input);
    return (await import("./_runtime.ts")).inProcess(launch, events.onMessage);
  };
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
