import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { openVault } from "../../support/vault.ts";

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

test("references that Obsidian does not index are reported as dangling too", async (t) => {
  const v = await openVault(t, {
    "img/p.png": "",
    "other/p.png": "",
    "a.md": '---\nbanner: img/p.png\n---\n<img src="img/p.png"> <img src="other/p.png">\n\n[r]: img/p.png\n',
    "b.base": 'formulas:\n  cover: image("img/p.png")\n',
    "c.canvas": JSON.stringify({
      nodes: [{ id: "1", type: "text", text: "x\n<img srcset='img/p.png 2x'>" }],
    }),
    "fine.md": "https://example.com/img/p.png and other/p.png\n",
    "img/prose.md": "I like p.png\n",
  });
  const { dangling } = await v.call("delete_note", { note: "img/p.png", dryRun: true });
  assert.deepEqual(
    dangling.items.map(({ path, line }) => `${path}:${line}`),
    ["a.md:2", "a.md:4", "a.md:6", "b.base:2", "c.canvas:1"],
  );
  assert.equal(dangling.items[2].text, "[r]: img/p.png");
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
  assert.deepEqual(await v.vault.makeFolder("A/b/"), { path: "a/b", change: undefined, existed: true });
  await assert.rejects(v.vault.makeFolder("n.md"), { code: "ALREADY_EXISTS" });
  for (const path of ["full", "a"]) await assert.rejects(v.vault.removeFolder(path), /empty/);
  await assert.rejects(v.vault.removeFolder("/"), { code: "INVALID_PATH" });
  await assert.rejects(v.vault.removeFolder("n.md"), { code: "FILE_NOT_FOUND" });
  await v.vault.removeFolder("a/b");
  assert.deepEqual((await v.vault.folders()).sort(), ["a", "full"]);
});

test("a space at either end is part of a name", async (t) => {
  const neighbours = { "Plan.md": "plain\n", "Top/a.md": "" };
  const v = await openVault(t, {
    ...neighbours,
    " Plan.md": "spaced\n",
    " Top/a.md": "",
    "sub/　メモ .md": "",
  });
  assert.equal((await v.call("append_to_note", { note: " Plan.md", content: "x" })).path, " Plan.md");
  assert.equal((await v.call("read_note", { note: "　メモ " })).path, "sub/　メモ .md");
  assert.equal((await v.call("move_note", { from: "sub/　メモ .md", to: " Top/" })).to, " Top/　メモ .md");
  for (const note of [" Plan.md", " Top/"]) await v.call("delete_note", { note, permanent: true });
  for (const note of [" Plan.md", "Plan.md "]) {
    const { code, candidates } = await v.fail("delete_note", { note });
    assert.deepEqual([code, candidates], ["FILE_NOT_FOUND", ["Plan.md"]]);
  }
  assert.deepEqual(v.files(), neighbours);
});

test(
  "a symbolic link's target is neither deleted nor moved",
  { skip: process.platform === "win32" },
  async (t) => {
    const v = await openVault(t, { "real/n.md": "kept", "real/m.md": "" });
    fs.mkdirSync(`${v.root}/empty`);
    const links = { "Short.md": "real/n.md", "real/ガ.md": "n.md", door: "real", gap: "empty" };
    for (const [name, target] of Object.entries(links))
      fs.symlinkSync(target, `${v.root}/${name.normalize("NFD")}`);
    const calls = [
      ...["Short.md", "short", "[[Short]]", "door/ガ.md", "door", "door/"].flatMap((note) => [
        ["delete_note", { note }],
        ["move_note", { from: note, to: "moved" }],
      ]),
      ["rm", { path: "Short.md" }],
      ["rmdir", { path: "gap" }],
    ] as [string, object][];
    for (const [tool, args] of calls) assert.match((await v.fail(tool, args)).message, /is a symbolic link/);
    assert.equal(fs.readFileSync(`${v.root}/Short.md`, "utf8"), "kept");
    assert.ok(fs.existsSync(`${v.root}/gap`));
    assert.equal((await v.call("delete_note", { note: "door/m.md" })).path, "real/m.md");
  },
);

test("a folder and its description change together or not at all", async (t) => {
  const table = "_directory_descriptions.md";
  const v = await openVault(t, {});
  await v.text("mkdir", { path: "old", description: "kept" });
  fs.chmodSync(`${v.root}/${table}`, 0o444);
  assert.equal((await v.fail("mkdir", { path: "a/b", description: "new" })).code, "FORBIDDEN");
  assert.equal((await v.fail("rmdir", { path: "old" })).code, "FORBIDDEN");
  assert.deepEqual(fs.readdirSync(v.root).sort(), [table, "old"]);
  fs.chmodSync(`${v.root}/${table}`, 0o644);
  assert.equal((await v.fail("mkdir", { path: "a/b?", description: "new" })).code, "INVALID_PATH");
  assert.match(await v.text("mkdir", { path: "old", description: "other" }), /already exists/);
  assert.match(String(v.files()[table]), /--- \|\n\| old\/ \| other \|\n$/);
});
