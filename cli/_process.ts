import { realpathSync } from "node:fs";
import { Writable } from "node:stream";
import { orNothing } from "../core/base/errors.ts";
import { stderrLogger } from "../core/base/log.ts";

/** Gives the only way to standard output. Whatever else is printed there goes to standard error instead. */
export function claimStdout(): Writable {
  const { stdout, stderr } = process;
  const write = stdout.write.bind(stdout);
  const output = new Writable({
    decodeStrings: false,
    write: (chunk: string, _encoding, done) => void write(chunk, done),
  });
  stdout.write = stderr.write.bind(stderr);
  // Bun's console does not go through process.stdout.
  if (process.versions.bun) Object.assign(console, new console.Console(stderr));
  // A closed pipe must not crash the process. The write's callback reports it.
  for (const stream of [stdout, stderr, output]) stream.on("error", () => {});
  return output;
}

export const STRAY_ERRORS = ["uncaughtException", "unhandledRejection"];

/** Logs what a plugin throws outside any call, which would otherwise end the process for every client. */
export function surviveStrayErrors(): void {
  const report = (error: unknown): void => {
    const cause = error instanceof Error ? error.stack : String(error);
    stderrLogger.error(`Carrying on after an error outside any call: ${cause}`);
  };
  for (const event of STRAY_ERRORS) process.on(event, report);
}

/** The runtime reads the system's time zone once, so after a journey "today" would be the wrong day. */
export function followTimeZone(): void {
  const CHECK_MS = 5000;
  if (process.env.TZ !== undefined) return;
  const check = (): void => {
    const zone = linkedZone();
    // Node looks at the system again whenever TZ is deleted. Bun follows only a name.
    if (!zone) delete process.env.TZ;
    else if (zone !== process.env.TZ) process.env.TZ = zone;
  };
  setInterval(check, CHECK_MS).unref();
}

/** The zone's name on macOS and most Linux systems. */
function linkedZone(): string | undefined {
  const target = orNothing(() => realpathSync("/etc/localtime")) ?? "";
  return /\/zoneinfo[^/]*\/(?:posix\/|right\/)?(.+)/.exec(target)?.[1];
}

/** Resolves on the first signal to stop. A second one, unless it is an echo, ends the process at once. */
export function stopRequested(): Promise<void> {
  // npm passes on to its child the Ctrl-C that the terminal has already sent it.
  const ECHO_MS = 500;
  return new Promise((resolve) => {
    let askedAt: number | undefined;
    const stop = (): void => {
      askedAt ??= Date.now();
      if (Date.now() - askedAt > ECHO_MS) process.exit(1);
      resolve();
    };
    process.on("SIGINT", stop).on("SIGTERM", stop);
  });
}

/** Ends the process once its output is written, whatever timers or sockets a plugin has left. */
export async function exit(output: Writable, status: number): Promise<never> {
  await Promise.all([output, process.stderr].map((stream) => new Promise((done) => stream.write("", done))));
  process.exit(status);
}

/**
 * Loading the program and reading a vault make V8 take a large young generation for good. It also lets its heap
 * grow fourfold between collections, which on a large vault is gigabytes of garbage. Code that was cached under
 * other flags is void, so call this before `cacheCompiledCode`.
 */
export function keepHeapSmall(): void {
  // Until then the heap is small, and nearly all that reaches it stays.
  const START_UP_MS = 1500;
  if (process.versions.bun !== undefined) return;
  const { setFlagsFromString } = process.getBuiltinModule("node:v8");
  setFlagsFromString("--semi-space-growth-factor=1");
  setTimeout(setFlagsFromString, START_UP_MS, "--heap-growing-percent=10").unref();
}
