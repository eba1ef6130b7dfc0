import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { bundle } from "./bundle.ts";

/** A scratch folder, deleted on exit, whose dist/ holds the whole program and needs no node_modules. */
export async function stage(main: string): Promise<string> {
  const folder = mkdtempSync(join(tmpdir(), "mynote-stage-"));
  process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
  mkdirSync(join(folder, "dist"));
  for (const [name, text] of await bundle(main, { isStandalone: true })) {
    writeFileSync(join(folder, "dist", name), text);
  }
  return folder;
}
