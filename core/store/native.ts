import { createRequire } from "node:module";

type Rename = (from: string, to: string, flags: number) => number;

const AT_FDCWD = -100;
const EXCHANGE = 2;
const NO_REPLACE = process.platform === "darwin" ? 4 : 1;

let rename: Rename | undefined;

/**
 * The renames of Linux and macOS that destroy nothing, for which Node has no call. Each gives false, with
 * nothing changed, for any failure. The caller then goes the portable way, which also finds the right error.
 */
export const native = {
  /** Two files trade names in one step. */
  exchange: (one: string, other: string): boolean => (rename ??= load())(one, other, EXCHANGE) === 0,
  renameToFreeName: (from: string, to: string): boolean => (rename ??= load())(from, to, NO_REPLACE) === 0,
};

function load(): Rename {
  const unsupported: Rename = () => -1;
  if (process.platform !== "linux" && process.platform !== "darwin") return unsupported;
  try {
    const koffi: { load(library: string): { func(signature: string): (...args: unknown[]) => number } } =
      createRequire(import.meta.url)("koffi");
    if (process.platform === "darwin") {
      return koffi.load("/usr/lib/libSystem.B.dylib").func("int renamex_np(str, str, uint)");
    }
    const renameAt = koffi.load("libc.so.6").func("int renameat2(int, str, int, str, uint)");
    return (from, to, flags) => renameAt(AT_FDCWD, from, AT_FDCWD, to, flags);
  } catch {
    // The package is optional, and the single-file builds leave it out.
    return unsupported;
  }
}
