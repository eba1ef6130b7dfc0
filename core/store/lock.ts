import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { hasCode, MynoteError } from "../errors.ts";
import { contentHash } from "../hash.ts";
import { isAbsent, reasonOf, vaultUnavailable } from "./errors.ts";

export const LOCK_TIMEOUT_MS = 30_000;

/** Takes flock(2) as a file is opened, on macOS and the BSDs. Node passes it on but has no name for it. */
const O_EXLOCK = 0x20;
/** Runtimes differ in whether they pad an abstract socket's name with NULs, so ours leaves nothing to pad. */
const SOCKET_NAME_BYTES = 108;

type Release = () => void;

/**
 * Takes the vault's lock. It is something that the kernel owns and frees when its process ends, so there is
 * no stale lock to detect or break.
 */
export async function lockVault(root: string, timeoutMs = LOCK_TIMEOUT_MS): Promise<Release> {
  const name = `mynote-mcp-${contentHash(root)}`;
  const deadline = performance.now() + timeoutMs;
  const waitFor = async (attempt: () => Promise<Release | undefined>): Promise<Release> => {
    for (let tries = 0; performance.now() < deadline; tries++) {
      const release = await attempt();
      if (release) return release;
      await sleep(Math.min(1 + tries / 20, 20));
    }
    throw vaultBusy();
  };
  try {
    // Whoever is next holds the turnstile, so a busy holder cannot take the lock again straight away.
    const leaveTurnstile = await waitFor(() => tryLock(`${name}-next`));
    return await waitFor(() => tryLock(name, root)).finally(leaveTurnstile);
  } catch (error) {
    if (error instanceof MynoteError) throw error;
    if (isAbsent(error)) throw vaultUnavailable();
    throw new MynoteError("IO_ERROR", `Cannot lock the vault for writing: ${reasonOf(error)}.`);
  }
}

export function vaultBusy(): MynoteError {
  const message =
    "Another mynote-mcp process is keeping this vault locked. Try again, and stop that process if it hangs.";
  return new MynoteError("TIMEOUT", message);
}

/** Equal for processes that see each other's locks. Containers on one machine may not. */
export function lockScope(root: string): string {
  try {
    return contentHash(`${fs.readlinkSync("/proc/self/ns/net")} ${root}`);
  } catch {
    return contentHash(root);
  }
}

async function tryLock(name: string, folder?: string): Promise<Release | undefined> {
  if (process.platform === "win32") return tryListen(`\\\\.\\pipe\\${name}`);
  if (process.platform === "linux" || process.platform === "android") {
    return tryListen(`\0${name}`.padEnd(SOCKET_NAME_BYTES, "-"));
  }
  try {
    if (folder) return tryFlock(folder, 0);
  } catch (error) {
    // Some network drives have no locks.
    if (!hasCode(error, "ENOTSUP", "EOPNOTSUPP")) throw error;
  }
  return tryFlock(`/tmp/${name}-${process.getuid?.()}.lock`, fs.constants.O_CREAT | fs.constants.O_NOFOLLOW);
}

async function tryListen(path: string): Promise<Release | undefined> {
  const { createServer } = await import("node:net");
  return new Promise((resolve, reject) => {
    const server = createServer((socket) => socket.destroy());
    server.on("error", (error) => (hasCode(error, "EADDRINUSE") ? resolve(undefined) : reject(error)));
    server.listen({ path, exclusive: true }, () => resolve(() => void server.close()));
  });
}

function tryFlock(place: string, flags: number): Release | undefined {
  try {
    const descriptor = fs.openSync(place, flags | O_EXLOCK | fs.constants.O_NONBLOCK, 0o600);
    return () => fs.closeSync(descriptor);
  } catch (error) {
    if (hasCode(error, "EAGAIN")) return undefined;
    throw error;
  }
}
