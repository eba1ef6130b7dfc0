// The system calls for which Node has no function.
import { createRequire } from "node:module";
import nodePath from "node:path";

type Call = (...args: unknown[]) => number;
type Koffi = { load(library: string): { func(signature: string): Call } };

const AT_FDCWD = -100;
const EXCHANGE = 2;
const NO_REPLACE = process.platform === "darwin" ? 4 : 1;
const NO_ATTRIBUTES = 0xffffffff;

const calls = new Map<string, Call | undefined>();

/**
 * The renames, on Linux and macOS, destroy nothing. Each gives false, with nothing changed, for any failure.
 * The caller then goes the portable way, which also finds the right error.
 */
export const native = {
  /** Two files trade names in one step. */
  exchange: (one: string, other: string): boolean => rename(one, other, EXCHANGE),
  renameToFreeName: (from: string, to: string): boolean => rename(from, to, NO_REPLACE),
};

/** A file's attribute bits on Windows; undefined where they cannot be had. */
export const windows = {
  attributesOf(place: string): number | undefined {
    const call = load("kernel32.dll", "uint32 __stdcall GetFileAttributesW(str16)");
    const attributes = call?.(nodePath.toNamespacedPath(place));
    return attributes === NO_ATTRIBUTES ? undefined : attributes;
  },
};

function rename(from: string, to: string, flags: number): boolean {
  if (process.platform === "darwin")
    return load("/usr/lib/libSystem.B.dylib", "int renamex_np(str, str, uint)")?.(from, to, flags) === 0;
  if (process.platform !== "linux") return false;
  const renameAt = load("libc.so.6", "int renameat2(int, str, int, str, uint)");
  return renameAt?.(AT_FDCWD, from, AT_FDCWD, to, flags) === 0;
}

function load(library: string, signature: string): Call | undefined {
  if (calls.has(signature)) return calls.get(signature);
  try {
    // The single binary has no node_modules, and scripts/compile.ts gives it this function.
    const { embeddedKoffi } = globalThis as { embeddedKoffi?: () => Koffi };
    const koffi: Koffi = embeddedKoffi?.() ?? createRequire(import.meta.url)("koffi");
    calls.set(signature, koffi.load(library).func(signature));
  } catch {
    // The package is optional.
    calls.set(signature, undefined);
  }
  return calls.get(signature);
}
