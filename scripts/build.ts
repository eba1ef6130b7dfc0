// Bundles the program into dist/ and writes its type declarations.
import "./tool-index.ts";
import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { bundle } from "./bundle.ts";

const files = await bundle("cli/main.ts");

// Clients and services may be running from dist/, so no file is ever missing or half written.
mkdirSync("dist", { recursive: true });
for (const [name, text] of files) {
  const temporary = `dist/.${process.pid}.tmp`;
  writeFileSync(temporary, text, { mode: name === "cli.js" ? 0o755 : 0o644 });
  renameSync(temporary, `dist/${name}`);
}
// The single binary stays.
const stale = readdirSync("dist").filter((name) => !files.has(name) && !/^(?:mynote-mcp|\.)/.test(name));
for (const name of stale) rmSync(`dist/${name}`, { recursive: true, force: true });

const tsc = ["node_modules/typescript/bin/tsc", "--project", "tsconfig.build.json"];
execFileSync(process.execPath, tsc, { stdio: "inherit" });
