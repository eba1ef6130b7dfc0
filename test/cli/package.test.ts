import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { test } from "node:test";
import manifest from "../../package.json" with { type: "json" };
import { scratch } from "../support/scratch.ts";

test("the tarball holds none of the settings that a user keeps in the clone", () => {
  const shipped = [
    "dist/cli.js",
    "docs/server.md",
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
  assert.deepEqual(files.map(({ path }) => path).sort(), [...shipped, "package.json"].sort());
});
