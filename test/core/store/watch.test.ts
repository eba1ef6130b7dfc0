import assert from "node:assert/strict";
import fs from "node:fs";
import test, { type TestContext } from "node:test";
import { eventually, type Files, isWine, writeFiles } from "../../support/scratch.ts";
import { isLinux, nfd, setUp } from "./_support.ts";
import { systemError } from "./_writes.ts";

const HEARTBEAT_MS = 2000;
const deep = { skip: isWine && "Wine's watcher misses what happens in subfolders" };

/** Watches as the catalogue does: every reported folder is walked. */
async function watched(t: TestContext, files: Files) {
  const vault = setUp(t, files);
  const seen = new Set<string>();
  const walks: Promise<unknown>[] = [];
  vault.store.watch((paths) => {
    for (const path of paths) {
      seen.add(path);
      walks.push(vault.store.walk(path).catch(() => {}));
    }
  });
  await vault.store.walk("");
  async function reports(...paths: string[]) {
    await eventually(() =>
      assert.deepEqual(
        paths.filter((path) => !seen.has(path)),
        [],
      ),
    );
    await Promise.all(walks);
    const all = [...seen];
    seen.clear();
    return all;
  }
  return { ...vault, reports };
}

test("reports changed files by vault path, and no dot-names", deep, async (t) => {
  const { root, at, reports } = await watched(t, { "d/a.md": "", "b.md": "" });
  writeFiles(root, { ".hidden": "", "d/a.md": "x", [nfd("d/が.md")]: "", ".cloud.md.icloud": "" });
  fs.rmSync(at("b.md"));
  const all = await reports("d/a.md", "d/が.md", "b.md", "cloud.md");
  assert.deepEqual(
    all.filter((path) => path.startsWith(".")),
    [],
  );
});

test("follows folders that are new, renamed, or deleted and made again", deep, async (t) => {
  const { root, at, reports } = await watched(t, { "d/e/a.md": "" });
  fs.renameSync(at("d"), at("moved"));
  await reports("d", "moved");
  writeFiles(root, { "moved/e/b.md": "" });
  assert.ok(!(await reports("moved/e/b.md")).includes("d/e/b.md"));
  fs.rmSync(at("moved"), { recursive: true });
  fs.mkdirSync(at("moved/e"), { recursive: true });
  await reports("moved");
  writeFiles(root, { "moved/e/c.md": "" });
  await reports("moved/e/c.md");
});

test("asks for a rescan after a flood of events", { skip: !isLinux }, async (t) => {
  const { root, reports } = await watched(t, { "d/a.md": "" });
  for (let index = 0; index < 5000; index++) fs.writeFileSync(`${root}/d/${index}.md`, "x");
  await reports("");
  writeFiles(root, { "d/a.md": "x" });
  await reports("d/a.md");
});

test("says when watchers are exhausted, warns once, and watches again after a walk", async (t) => {
  const exhausted = t.mock.method(fs, "watch", () => {
    throw systemError("ENOSPC");
  });
  const { root, store, reports, warnings } = await watched(t, { "d/a.md": "" });
  exhausted.mock.restore();
  assert.equal(store.isWatched, false);
  await store.walk("");
  assert.equal(warnings.length, 1);
  writeFiles(root, { "d/a.md": "x" });
  await reports("d/a.md");
});

test("notices a vault that vanishes and returns", async (t) => {
  t.mock.timers.enable({ apis: ["setInterval"] });
  const { root, reports } = await watched(t, { "d/a.md": "" });
  fs.renameSync(root, `${root}-away`);
  t.mock.timers.tick(HEARTBEAT_MS);
  await reports("");
  fs.renameSync(`${root}-away`, root);
  t.mock.timers.tick(HEARTBEAT_MS);
  await reports("");
  writeFiles(root, { "d/a.md": "x" });
  await reports("d/a.md");
});
