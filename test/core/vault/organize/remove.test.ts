import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { openVault } from "../../../support/vault.ts";

test("a deleted note goes to the trash, and its links are reported", async (t) => {
  const files = { "N.md": "[[N]]", "a/N.md": "", "i.md": "[[N]]\n[[/N]]" };
  const v = await openVault(t, files);
  assert.equal((await v.fail("delete_note", { note: "N" })).code, "AMBIGUOUS");
  await v.call("delete_note", { note: "N.md", dryRun: true });
  assert.deepEqual(v.files(), files);
  const { trashed, dangling } = await v.call("delete_note", { note: "N.md" });
  assert.equal(trashed, true);
  assert.deepEqual(dangling.items, [
    { path: "i.md", line: 1, text: "[[N]]", nowLeadsTo: "a/N.md" },
    { path: "i.md", line: 2, text: "[[/N]]" },
  ]);
  assert.deepEqual(Object.keys(v.files()).sort(), [".trash/N.md", "a/N.md", "i.md"]);
  await v.call("undo", {});
  assert.deepEqual(v.files(), files);
});

for (const permanent of [false, true]) {
  test(`a folder needs its slash, and comes back whole (permanent: ${permanent})`, async (t) => {
    const files = { "d/a.md": "A", "d/s/p.png": Buffer.from([0xff, 0]), "d/.keep": "k", "i.md": "[[a]]" };
    const v = await openVault(t, files);
    assert.match((await v.fail("delete_note", { note: "d", permanent })).message, /"d\/"/);
    const reply = await v.call("delete_note", { note: "d/", permanent });
    assert.deepEqual([reply.files, reply.dangling.total], [2, 1]);
    const left = permanent ? ["d/.keep"] : [".trash/d/.keep", ".trash/d/a.md", ".trash/d/s/p.png"];
    assert.deepEqual(Object.keys(v.files()).sort(), [...left, "i.md"]);
    assert.ok(!fs.existsSync(`${v.root}/d/s`));
    await v.call("undo", {});
    assert.deepEqual(v.files(), files);
  });
}

test("folders are made, and removed only when empty", async (t) => {
  const v = await openVault(t, { "full/.keep": "", "n.md": "" });
  assert.ok((await v.vault.makeFolder("a/b")).change);
  assert.deepEqual(await v.vault.makeFolder("A/b/"), { path: "a/b" });
  await assert.rejects(v.vault.makeFolder("n.md"), { code: "ALREADY_EXISTS" });
  for (const path of ["full", "a"]) await assert.rejects(v.vault.removeFolder(path), /empty/);
  await assert.rejects(v.vault.removeFolder("/"), { code: "INVALID_PATH" });
  await assert.rejects(v.vault.removeFolder("n.md"), { code: "FILE_NOT_FOUND" });
  await v.vault.removeFolder("a/b");
  assert.deepEqual((await v.vault.folders()).sort(), ["a", "full"]);
});
