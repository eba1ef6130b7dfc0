import fs, { mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { isInFolder } from "../core/config/folders.ts";
import type { ConfigInput } from "../core/config/schema.ts";
import { BUILD } from "../core/package.ts";

/** Has Node, from 22.8, keep what it compiles from now on for the next start. */
export async function cacheCompiledCode({ cacheDir, vaults = {} }: ConfigInput): Promise<void> {
  const { enableCompileCache } = process.getBuiltinModule("node:module") as {
    enableCompileCache?: (folder: string) => unknown;
  };
  if (!enableCompileCache || !BUILD || typeof cacheDir !== "string") return;
  try {
    // Code must not come from where agents and sync tools write.
    if (Object.values(vaults).some((root) => isInFolder(cacheDir, root))) return;
    const folder = join(cacheDir, "code");
    if (mkdirSync(join(folder, BUILD), { recursive: true, mode: 0o700 })) {
      for (const build of readdirSync(folder)) {
        if (build !== BUILD) await fs.promises.rm(join(folder, build), { recursive: true, force: true });
      }
    }
    enableCompileCache(join(folder, BUILD));
  } catch {
    // A cache that cannot be written only costs time.
  }
}
