// CommonJS for user scripts, which often load each other by their paths on disk.
import * as path from "pathe";
import { obsidian } from "./app.ts";
import { ask, refuse, VAULT_ROOT } from "./host.ts";

const loaded = new Map<string, { exports: unknown }>();

/** The `require` of a script in a folder of the vault. */
export function requireFrom(folder: string): (name: string) => unknown {
  return (name) => {
    if (name === "obsidian") return obsidian;
    if (name === "path" || name === "node:path") return path;
    const whole = /^[./\\]/.test(name) ? path.resolve(VAULT_ROOT, folder, name) : "";
    if (!whole.startsWith(`${VAULT_ROOT}/`)) refuse(`The module ${name}`);
    return load(`${whole.slice(VAULT_ROOT.length + 1).replace(/\.js$/, "")}.js`);
  };
}

export function load(file: string): unknown {
  if (loaded.has(file)) return loaded.get(file)!.exports;
  const module = { exports: {} };
  // oxlint-disable-next-line typescript/no-implied-eval -- this is the sandbox
  const run = new Function("module", "exports", "require", ask("read", file));
  loaded.set(file, module);
  try {
    run(module, module.exports, requireFrom(path.dirname(file)));
  } catch (error) {
    loaded.delete(file);
    throw error;
  }
  return module.exports;
}
