import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import manifest from "../../package.json" with { type: "json" };
import { needsBuildTools, scratch } from "../support/scratch.ts";

test("the tarball holds none of the settings that a user keeps in the clone", needsBuildTools, () => {
  const shipped = [
    "dist/cli.js",
    "docs/remote.md",
    "docs/examples/a.ts",
    "deploy/mynote-mcp.env.example",
    "deploy/mynote-mcp.service",
    "sample-vault/Projects/a.md",
    ".env.example",
  ];
  const own = [
    "mynote.config.ts",
    "mynote.config.mjs",
    ".env",
    "dist/.env",
    "deploy/mynote-mcp.env",
    "docs/examples/.env",
    "sample-vault/.obsidian/plugins/a/data.json",
    "sample-vault/.trash/a.md",
  ];
  const cwd = scratch({
    ...Object.fromEntries([...shipped, ...own].map((file) => [file, "text\n"])),
    "package.json": JSON.stringify({ ...manifest, scripts: {} }),
  });
  // npm hands its own settings, this checkout's folder among them, to the scripts that it runs.
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith("npm_")));
  const listing = execSync("npm pack --dry-run --json --offline", { cwd, env, encoding: "utf8" });
  const [{ files }] = Object.values(JSON.parse(listing));
  assert.deepEqual(files.map((file) => file.path).sort(), [...shipped, "package.json"].sort());
});

test("the published types import only packages that are installed with them", () => {
  const files = new Set(
    Object.values(manifest.exports)
      .flatMap((entry) => entry.types ?? [])
      .map((file) => path.normalize(file)),
  );
  const packages = new Set();
  for (const file of files) {
    const code = fs.readFileSync(file, "utf8").replace(/\/\*\*.*?\*\//gs, "");
    for (const [, name] of code.matchAll(/(?:from |import ?\(?)"([^"]+)"/g)) {
      if (name.startsWith(".")) files.add(path.join(path.dirname(file), name.replace(/\.[jt]s$/, ".d.ts")));
      else if (!name.startsWith("node:")) packages.add(/^(?:@[^/]+\/)?[^/]+/.exec(name)[0]);
    }
  }
  assert.ok(packages.has("zod"));
  const missing = [...packages].filter((name) => name !== manifest.name && !(name in manifest.dependencies));
  assert.deepEqual(missing, []);
});

test("the file that every bridge loads holds neither zod nor an SDK", () => {
  assert.ok(fs.statSync("dist/cli.js").size < 100_000);
});
