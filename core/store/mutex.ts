import fs from "node:fs";
import { hasCode } from "../base/errors.ts";

export type Release = () => void;

/** Takes the mutex of a name if it is free. Where a system can lock a folder, `folder` stands for the name. */
export type TryLock = (name: string, folder?: string) => Promise<Release | undefined> | Release | undefined;

/** Takes flock(2) as a file is opened, on macOS and the BSDs. Node passes it on but has no name for it. */
const O_EXLOCK = 0x20;
const AF_UNIX = 1;
const SOCK_STREAM_CLOEXEC = 0x80001;
const SOCKET_NAME_BYTES = 108;

/** This system's kind of mutex that the kernel frees when its process ends, so that none is ever stale. */
export async function kernelMutex(): Promise<TryLock> {
  if (process.platform === "win32") return listening((name) => `\\\\.\\pipe\\${name}`);
  if (process.platform !== "linux" && process.platform !== "android") return tryFlock;
  return process.versions.bun ? binding() : listening(abstractName);
}

/** Node 20 pads such a name with NULs and later releases do not, so ours leaves nothing to pad. */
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
