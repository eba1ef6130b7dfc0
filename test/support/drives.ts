// Makes `fs` answer as other systems and drives do, until the test ends.
import fs from "node:fs";
import path from "node:path";
import { PassThrough } from "node:stream";
import type { TestContext } from "node:test";
import { native, windows } from "../../core/store/disk/native.ts";

export const FILE_SYSTEM = { ext4: 0xef53, nfs: 0x6969, fuse: 0x65735546 };

let lastDevice = 1_000_000;

const failure = (code: string) => Object.assign(new Error(code), { code });

function wrap(t: TestContext, owner: any, name: string, around: (original: any, ...args: any[]) => unknown) {
  const original = owner[name];
  t.mock.method(owner, name, (...args: unknown[]) => around(original, ...args));
}

function onStats(t: TestContext, alter: (stats: any, place?: string) => void) {
  for (const name of ["lstatSync", "fstatSync"]) {
    wrap(t, fs, name, (original, target, options) => {
      const stats = original(target, options);
      if (stats) alter(stats, name === "lstatSync" ? target : undefined);
      return stats;
    });
  }
}

/** The vault's lock is of the real system's kind only if it was taken once before this. */
export function asPlatform(t: TestContext, value: NodeJS.Platform) {
  const real = process.platform;
  Object.defineProperty(process, "platform", { value });
  t.after(() => void Object.defineProperty(process, "platform", { value: real }));
}

export function asFileSystem(t: TestContext, type: number) {
  t.mock.method(fs, "statfsSync", () => ({ type }));
}

/** Watching starts, and reports only what the test sends. */
export function withSilentWatchers(t: TestContext) {
  const listeners: ((type: string, name: string) => void)[] = [];
  t.mock.method(fs, "watch", (_place, _options, listener) => {
    listeners.push(listener);
    return { on() {}, close() {} };
  });
  return (type: "rename" | "change", name: string) => listeners[0](type, name);
}

/** OneDrive: a listing types every entry as a link. */
export function withReparsePoints(t: TestContext) {
  wrap(t, fs.promises, "readdir", async (original, place, options) => {
    const entries = await original(place, options);
    const asLink = { isFile: () => false, isDirectory: () => false, isSymbolicLink: () => true };
    return options?.withFileTypes ? entries.map((entry) => Object.assign(entry, asLink)) : entries;
  });
}

/** iCloud and OneDrive: these files have no blocks until they are read. */
export function withCloud(t: TestContext, root: string) {
  const { statSync, fstatSync } = fs;
  const evicted = new Map<number, string>();
  const cloud = {
    /** What was read or linked on the main thread while it was evicted, which would have blocked. */
    blocked: [] as string[],
    downloaded: [] as string[],
    service: "up" as "up" | "offline" | "stuck",
    stuck: [] as PassThrough[],
    evict: (...names: string[]) =>
      names.forEach((name) => evicted.set(statSync(path.join(root, name)).ino, name)),
    download: (name: string) => evicted.delete(statSync(path.join(root, name)).ino),
  };
  const touch = ({ ino }: fs.Stats, log: string[]) => {
    if (evicted.has(ino)) log.push(evicted.get(ino)!);
    evicted.delete(ino);
  };
  asFileSystem(t, FILE_SYSTEM.ext4);
  t.mock.method(windows, "attributesOf", (place) => (evicted.has(statSync(place).ino) ? 0x400020 : 0x20));
  onStats(t, (stats) => evicted.has(stats.ino) && (stats.blocks = 0));
  wrap(t, fs, "readSync", (original, descriptor, ...rest) => {
    touch(fstatSync(descriptor), cloud.blocked);
    return original(descriptor, ...rest);
  });
  for (const name of ["linkSync", "copyFileSync"])
    wrap(
      t,
      fs,
      name,
      (original, from, ...rest) => (touch(statSync(from), cloud.blocked), original(from, ...rest)),
    );
  wrap(t, fs, "createReadStream", (original, place) => {
    if (cloud.service === "offline") return new PassThrough().destroy(failure("ETIMEDOUT"));
    if (cloud.service === "stuck") return cloud.stuck[cloud.stuck.push(new PassThrough()) - 1];
    touch(statSync(place), cloud.downloaded);
    return original(place);
  });
  t.after(() => cloud.stuck.forEach((stream) => stream.destroy()));
  return cloud;
}

/** Compressed files, and drives that count no blocks. */
export function withoutBlocks(t: TestContext) {
  onStats(t, (stats) => typeof stats.blocks === "number" && (stats.blocks = 0));
}

/** Windows' virtual drives lack these calls. */
export function asVirtualDrive(t: TestContext) {
  const lacking = () => {
    throw failure("EISDIR");
  };
  t.mock.method(fs.realpathSync, "native", lacking);
  t.mock.method(fs, "linkSync", lacking);
  t.mock.method(fs, "fsync", (_descriptor, done) => done(failure("EISDIR")));
}

/** As on Windows, and on drives that know only the plain rename. */
export function withPlainRenames(t: TestContext) {
  for (const name of ["exchange", "renameToFreeName"] as const) t.mock.method(native, name, () => false);
}

/** `idOf` gets the real id and the place. */
export function withFileIds(t: TestContext, idOf: (real: bigint, place: string) => bigint) {
  // A drive of its own, since the store remembers what it has learnt of each.
  const device = ++lastDevice;
  onStats(t, (stats, place) => {
    stats.dev = typeof stats.dev === "bigint" ? BigInt(device) : device;
    const id = idOf(BigInt(stats.ino), place ?? "");
    stats.ino = typeof stats.ino === "bigint" ? id : Number(id);
  });
}

/** Drives that ignore letter case, where a rename to the same name in another case succeeds and does nothing. */
export function withIdleRespelling(t: TestContext) {
  wrap(
    t,
    fs,
    "renameSync",
    (original, from, to) => from.toLowerCase() === to.toLowerCase() || original(from, to),
  );
}
