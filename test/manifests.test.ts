import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import manifest from "../package.json" with { type: "json" };
import { committedManifests } from "../scripts/manifests.ts";
import { openVault } from "./support/vault.ts";

test("the plugin's and the registry's files are what `npm run docs` writes", () => {
  for (const [path, expected] of Object.entries(committedManifests))
    assert.deepEqual(JSON.parse(readFileSync(path, "utf8")), expected, path);
  // The registry's limit.
  assert.ok(manifest.description.length <= 100);
});

test("the changelog and the manual give the package's version", () => {
  assert.equal(/^## (.*)/m.exec(readFileSync("CHANGELOG.md", "utf8"))![1], manifest.version);
  for (const page of ["README.md", "README.ja.md", "docs/start.md", "docs/start.ja.md", "docs/embedding.md"])
    assert.ok(readFileSync(page, "utf8").includes(`${manifest.name}-${manifest.version}.tgz`), page);
});

test("the skill names only tools that are on by default", async (t) => {
  const { session } = await openVault(t, {}, { toolsets: undefined });
  const tools = new Set(session.listTools().map(({ name }) => name));
  const named = readFileSync("plugin/skills/obsidian-vault/SKILL.md", "utf8").match(
    /(?<=`)[a-z]+_[a-z_]+(?=`)/g,
  )!;
  assert.deepEqual(
    named.filter((name) => !tools.has(name)),
    [],
  );
});
