import { randomUUID } from "node:crypto";
import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { hasCode, MynoteError } from "../../base/errors.ts";
import { contentHash } from "../../base/hash.ts";
import { folderOf, nameKey } from "../../base/paths.ts";
import type { Containment } from "../disk/containment.ts";
import { realPath } from "../disk/drive.ts";
import { isStorable } from "../disk/names.ts";
import { identityAt, probe } from "../disk/probe.ts";
import { isAbsent, reasonOf, vaultUnavailable } from "../errors.ts";

/** Longer than a batch may run, and shorter than a client waits for a reply. */
export const LOCK_TIMEOUT_MS = 50_000;

/** One lock for all the processes of a machine that write to the vault at a real path. */
export class VaultLock {
  readonly #root: string;
  #mutex: Promise<TryLock> | undefined;

  constructor(root: string) {
    this.#root = root;
  }

  async acquire(timeoutMs = LOCK_TIMEOUT_MS): Promise<Release> {
    const name = `mynote-mcp-${contentHash(this.#root)}`;
    const deadline = performance.now() + timeoutMs;
    try {
      // The next writer holds a second mutex while it waits, so a busy one cannot take the lock again at once.
      const leaveTurnstile = await this.#waitFor(deadline, `${name}-next`);
      return await this.#waitFor(deadline, name, this.#root).finally(leaveTurnstile);
    } catch (error) {
      if (error instanceof MynoteError) throw error;
      if (isAbsent(error)) throw vaultUnavailable();
      throw new MynoteError("IO_ERROR", `Cannot lock the vault for writing: ${reasonOf(error)}.`);
    }
  }

  async #waitFor(deadline: number, name: string, folder?: string): Promise<Release> {
    const tryLock = await (this.#mutex ??= kernelMutex());
    for (let tries = 0; performance.now() < deadline; tries++) {
      const release = await tryLock(name, folder);
      if (release) return release;
      await sleep(Math.min(1 + tries / 20, 20));
    }
    throw vaultBusy();
  }
}

/**
 * Any folder of a vault may be another server's vault, so a writer also takes the lock of each folder above the
 * paths that it changes. Everyone locks a folder before those inside it, so no two wait for each other.
 */
export class InnerLocks {
  readonly #vault: Containment;
  /** By identity, since a folder may be renamed, or spelled in two ways, within a turn. */
  readonly #held = new Map<string, Release>();

  constructor(vault: Containment) {
    this.#vault = vault;
  }

  async acquire(paths: readonly string[]): Promise<void> {
    const folders = new Set<string>();
    for (const path of paths.filter(isStorable)) {
      for (let folder = folderOf(path); folder; folder = folderOf(folder)) folders.add(folder);
    }
    for (const folder of [...folders].sort()) {
      const found = this.#find(folder);
      if (!found || this.#held.has(found.identity)) continue;
      this.#held.set(found.identity, await new VaultLock(found.root).acquire());
    }
  }

  release(): void {
    for (const release of this.#held.values()) release();
  }

  #find(folder: string): { root: string; identity: string } | undefined {
    try {
      const place = this.#vault.placeOf(this.#vault.spell(folder) ?? folder);
      if (!probe(place)?.isDirectory()) return undefined;
      const root = realPath(place);
      return this.#vault.diskPathOf(root)
        ? { root, identity: identityAt(place) ?? nameKey(root) }
        : undefined;
    } catch {
      // Planning will report this fault. Only it knows whether the error may name the file.
      return undefined;
    }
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

export type Release = () => void;

/** Takes the mutex of a name if it is free. Where a system can lock a folder, `folder` stands for the name. */
export type TryLock = (name: string, folder?: string) => Promise<Release | undefined> | Release | undefined;

/** Takes flock(2) as a file is opened, on macOS and the BSDs. Node passes it on but has no name for it. */
const O_EXLOCK = 0x20;
/** Opens a file with no sharing, on Windows. */
const UV_FS_O_EXLOCK = 0x1000_0000;
/** The same for every process, whatever environment its client gave it. */
const WINE_TEMP = "C:/windows/temp";
const AF_UNIX = 1;
const SOCK_STREAM_CLOEXEC = 0x80001;
const SOCKET_NAME_BYTES = 108;

/** This system's kind of mutex that the kernel frees when its process ends, so that none is ever stale. */
async function kernelMutex(): Promise<TryLock> {
  if (process.platform === "win32") return windowsMutex();
  if (process.platform !== "linux" && process.platform !== "android") return tryFlock;
  return process.versions.bun ? binding() : listening(abstractName);
}

/** Only one process can listen on a pipe, except under Wine, where an unshared file must do. */
async function windowsMutex(): Promise<TryLock> {
  const tryPipe = await listening((name) => `\\\\.\\pipe\\${name}`);
  const trial = `mynote-mcp-${randomUUID()}`;
  const [first, second] = [await tryPipe(trial), await tryPipe(trial)];
  for (const release of [first, second]) release?.();
  if (!second) return tryPipe;
  return (name) => {
    try {
      const flags = fs.constants.O_CREAT | fs.constants.O_RDWR | UV_FS_O_EXLOCK;
      const descriptor = fs.openSync(`${WINE_TEMP}/${name}.lock`, flags);
      return () => fs.closeSync(descriptor);
    } catch (error) {
      if (hasCode(error, "EBUSY")) return undefined;
      throw error;
    }
  };
}

/** Node 20 pads an abstract socket's name with NULs and later releases do not, so ours has the full length. */
function abstractName(name: string): string {
  return `\0${name}`.padEnd(SOCKET_NAME_BYTES, "-");
}

async function listening(addressOf: (name: string) => string): Promise<TryLock> {
  const { createServer } = await import("node:net");
  return (name) =>
    new Promise((resolve, reject) => {
      const server = createServer((socket) => socket.destroy());
      server.on("error", (error) => (hasCode(error, "EADDRINUSE") ? resolve(undefined) : reject(error)));
      server.listen({ path: addressOf(name), exclusive: true }, () => resolve(() => void server.close()));
    });
}

/** Bun's own sockets refuse a name of full length, the only one that Node 20 can bind. */
async function binding(): Promise<TryLock> {
  const ffi = "bun:ffi";
  const { dlopen } = await import(ffi);
  const libc: {
    socket(domain: number, type: number, protocol: number): number;
    bind(socket: number, address: Buffer, length: number): number;
    close(socket: number): number;
  } = dlopen("libc.so.6", {
    socket: { args: ["i32", "i32", "i32"], returns: "i32" },
    bind: { args: ["i32", "ptr", "u32"], returns: "i32" },
    close: { args: ["i32"], returns: "i32" },
  }).symbols;
  return (name) => {
    const address = Buffer.concat([
      new Uint8Array(Uint16Array.of(AF_UNIX).buffer),
      Buffer.from(abstractName(name)),
    ]);
    const socket = libc.socket(AF_UNIX, SOCK_STREAM_CLOEXEC, 0);
    if (socket < 0) throw new Error("Cannot open a socket");
    if (libc.bind(socket, address, address.length) === 0) return () => void libc.close(socket);
    libc.close(socket);
    return undefined;
  };
}

function tryFlock(name: string, folder?: string): Release | undefined {
  const place = folder ?? `/tmp/${name}-${process.getuid?.()}.lock`;
  const flags = folder ? 0 : fs.constants.O_CREAT | fs.constants.O_NOFOLLOW;
  try {
    const descriptor = fs.openSync(place, flags | O_EXLOCK | fs.constants.O_NONBLOCK, 0o600);
    return () => fs.closeSync(descriptor);
  } catch (error) {
    if (hasCode(error, "EAGAIN")) return undefined;
    // Some network drives have no locks. Node has no name for the code that macOS gives.
    if (folder && !hasCode(error, "ENOENT", "EMFILE", "ENFILE")) return tryFlock(name);
    throw error;
  }
}
