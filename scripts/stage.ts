import { execSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import lock from "../package-lock.json" with { type: "json" };
import { bundle } from "./bundle.ts";

/**
 * A scratch folder, deleted on exit, whose dist/ holds the whole program.
 * Its node_modules holds only koffi, with the native code for these systems, so that saves can exchange names.
 */
export async function stage(main: string, systems: readonly string[]): Promise<string> {
  const folder = mkdtempSync(join(tmpdir(), "mynote-stage-"));
  process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
  mkdirSync(join(folder, "dist"));
  for (const [name, text] of await bundle(main, { isStandalone: true })) {
    writeFileSync(join(folder, "dist", name), text);
  }
  const { version } = lock.packages["node_modules/koffi"];
  const packages = ["koffi", ...systems.map((system) => `@koromix/koffi-${system}`)];
  writeFileSync(join(folder, "package.json"), JSON.stringify({ type: "module" }));
  // --force allows packages that are for other systems.
  const flags = "--force --ignore-scripts --omit=optional --no-package-lock --no-audit --silent";
  execSync(`npm install ${flags} ${packages.map((name) => `${name}@${version}`).join(" ")}`, { cwd: folder });
  return folder;
}
