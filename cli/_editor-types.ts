import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { packageRoot } from "../core/package.ts";

const MARK =
  "// Written by mynote-mcp, so that editors know its types. Remove this line to keep your own changes.";

/** Points an editor in the user's tools folder at this installation's types. A project of their own is left alone. */
export function offerEditorTypes(folder: string): void {
  const types = join(packageRoot, "dist/types");
  const file = join(folder, "tsconfig.json");
  const projects = ["jsconfig.json", "../tsconfig.json", "../jsconfig.json"];
  if (!existsSync(folder) || !existsSync(types) || projects.some((name) => existsSync(join(folder, name))))
    return;
  const installed = (name: string): string[] =>
    [join(packageRoot, "node_modules", name), join(packageRoot, "..", name)].filter(existsSync);
  const compilerOptions = {
    strict: true,
    noEmit: true,
    allowJs: true,
    skipLibCheck: true,
    allowImportingTsExtensions: true,
    target: "es2023",
    module: "preserve",
    types: ["node"],
    typeRoots: installed("@types"),
    paths: {
      "mynote-mcp": [join(types, "mod.d.ts")],
      "mynote-mcp/unstable": [join(types, "core/unstable.d.ts")],
      zod: installed("zod").map((root) => join(root, "index.d.ts")),
    },
  };
  const text = `${MARK}\n${JSON.stringify({ compilerOptions }, undefined, 2)}\n`;
  try {
    const old = existsSync(file) ? readFileSync(file, "utf8") : MARK;
    if (old !== text && old.startsWith(MARK)) writeFileSync(file, text);
  } catch {
    // The tools run as well without it, so it does not matter if the folder cannot be written.
  }
}
