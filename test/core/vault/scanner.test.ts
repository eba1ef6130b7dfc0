import assert from "node:assert/strict";
import { mkdirSync, renameSync, rmSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { MAX_NOTE_BYTES } from "../../../core/base/limits.ts";
import { seeded } from "../../support/random.ts";
import { eventually } from "../../support/scratch.ts";
import { openVault } from "../../support/vault.ts";

class Texts {
  texts = {};
  set(file) {
    this.texts[file.path] = file.text;
  }
  delete(path) {
    delete this.texts[path];
  }
}

test("a read shows an outside change at once, even one of the same size", async (t) => {
  const v = await openVault(t, { "n.md": "000" });
  await v.vault.list();
  for (let round = 100; round < 150; round++) {
    v.write({ "n.md": String(round), [`deep/new ${round}.md`]: "new" });
    assert.equal((await v.vault.read("n")).text, String(round));
    assert.equal((await v.vault.read(`new ${round}`)).text, "new");
  }
});

test("an index follows any sequence of outside changes", async (t) => {
  const v = await openVault(t, { "a/b/0.md": "" });
  const random = seeded(7);
  const folder = () => random.pick(["a", "b", "a/b", "b/c", "a/b/c"]);
  const note = () => `${folder()}/${random.int(0, 3)}.md`;
  const at = (path) => join(v.root, path);
  const actions = [
    () => v.write({ [note()]: String(random.next()) }),
    () => v.write({ [note()]: String(random.next()) }),
    () => rmSync(at(note())),
    () => renameSync(at(note()), at(note())),
    () => renameSync(at(folder()), at(folder())),
    () => rmSync(at(folder()), { recursive: true }),
    () => mkdirSync(at(folder()), { recursive: true }),
  ];
  await v.vault.index(Texts);
  for (let round = 0; round < 15; round++) {
    for (const action of random.some(1, 12, () => random.pick(actions))) {
      try {
        action();
      } catch {
        // It picked a path that is not there.
      }
    }
    await eventually(async () => assert.deepEqual((await v.vault.index(Texts)).texts, v.files()));
  }
});

test("an unreadable note is counted and stops nothing", async (t) => {
  const v = await openVault(t, { "a.md": "fine", "huge.md": "", ".cloud.md.icloud": "" });
  truncateSync(join(v.root, "huge.md"), MAX_NOTE_BYTES + 1);
  assert.deepEqual(
    (await v.vault.notes()).map(({ path }) => path),
    ["a.md"],
  );
  assert.equal(await v.vault.skipped(), 2);
  await assert.rejects(v.vault.read("huge"), { code: "TOO_LARGE" });
  v.write({ "huge.md": "small", "cloud.md": "here" });
  rmSync(join(v.root, ".cloud.md.icloud"));
  await eventually(async () => assert.equal(await v.vault.skipped(), undefined));
  assert.equal((await v.vault.notes()).length, 3);
});

test("a vault that vanishes is an error, not an empty vault, and it comes back", async (t) => {
  const v = await openVault(t, { "a.md": "one" });
  await v.vault.list();
  renameSync(v.root, `${v.root}-away`);
  await eventually(() => assert.rejects(v.vault.list(), { code: "VAULT_UNAVAILABLE" }));
  await assert.rejects(v.vault.create("b.md", ""), { code: "VAULT_UNAVAILABLE" });
  renameSync(`${v.root}-away`, v.root);
  v.write({ "c.md": "two" });
  await eventually(async () =>
    assert.deepEqual((await v.vault.index(Texts)).texts, { "a.md": "one", "c.md": "two" }),
  );
});

test("Obsidian's excluded files are left out of lists, and follow the setting", async (t) => {
  const filters = (list) => ({ ".obsidian/app.json": JSON.stringify({ userIgnoreFilters: list }) });
  const v = await openVault(t, {
    "a.md": "",
    "Old/b.md": "",
    "c draft.md": "",
    ...filters(["old/", "/draft/", "/(/"]),
  });
  const listed = async () => (await v.vault.list()).map(({ path }) => path).sort();
  assert.deepEqual(await listed(), ["a.md"]);
  assert.equal((await v.vault.read("b")).excluded, true);
  v.write(filters(["a"]));
  await eventually(async () => assert.deepEqual(await listed(), ["Old/b.md", "c draft.md"]));
});
