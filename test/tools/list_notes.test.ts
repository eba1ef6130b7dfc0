import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { FILE_SORTS, FileOrder } from "../../tools/_files.ts";
import type { VaultFile } from "../../core/vault/types.ts";
import { seeded } from "../support/random.ts";
import { scratch } from "../support/scratch.ts";
import { openVault } from "../support/vault.ts";

function datedVault() {
  const files = {
    "a.md": "1",
    "Work/b.md": "333",
    "Work/Deep/c.md": "22",
    "Work/p.png": "",
    "Workshop/d.md": "",
    "Old/e.md": "",
  };
  const vault = scratch({ ...files, ".obsidian/app.json": '{"userIgnoreFilters":["Old/"]}' });
  Object.keys(files).forEach((name, index) => {
    const time = new Date(2020, 0, index + 1, 12);
    fs.utimesSync(path.join(vault, name), time, time);
  });
  return vault;
}

test("notes are listed newest first, and filters narrow them", async (t) => {
  const v = await openVault(t, {}, { vault: datedVault() });
  const paths = async (args: object) =>
    (await v.call("list_notes", args)).notes.map((note: any) => note.path);
  const all = await v.call("list_notes", { limit: 1 });
  assert.deepEqual(all.notes, [{ path: "Workshop/d.md", modified: "2020-01-05T12:00", size: 0 }]);
  assert.deepEqual([all.total, all.next, all.excluded], [4, { offset: 1 }, 1]);
  assert.deepEqual(await paths({ folder: "work/" }), ["Work/Deep/c.md", "Work/b.md"]);
  assert.deepEqual(await paths({ folder: "Work", glob: "*", kind: "all", sort: "path" }), [
    "Work/b.md",
    "Work/p.png",
  ]);
  assert.deepEqual(await paths({ kind: "attachment" }), ["Work/p.png"]);
  assert.deepEqual(await paths({ sort: "size", offset: 1, limit: 2 }), ["Work/Deep/c.md", "a.md"]);
  assert.deepEqual(await paths({ modifiedSince: "2020-01-03" }), ["Workshop/d.md", "Work/Deep/c.md"]);
  assert.deepEqual(await paths({ modifiedSince: "2020-01-03T12:01", sort: "path", includeExcluded: true }), [
    "Old/e.md",
    "Workshop/d.md",
  ]);
  await v.vault.update("a", () => "changed");
  assert.equal((await paths({}))[0], "a.md");
  assert.equal((await v.fail("list_notes", { folder: "Nope" })).code, "FILE_NOT_FOUND");
});

test("subfolders come with their counts and descriptions; hidden ones do not exist", async (t) => {
  const table = "| パス | 説明 |\n|-|-|\n| Work/ | 仕事 |\n| Work/Deep/ | 詳細 |\n| Workshop/ | 秘密 |\n";
  const v = await openVault(
    t,
    { "_directory_descriptions.md": table },
    { vault: datedVault(), hiddenPaths: ["Workshop"] },
  );
  assert.deepEqual((await v.call("list_notes")).folders, [
    { path: "Work/", notes: 2, description: "仕事" },
    { path: "Old/", notes: 0 },
  ]);
  const work = await v.call("list_notes", { folder: "Work" });
  assert.deepEqual(
    [work.description, work.folders],
    ["仕事", [{ path: "Work/Deep/", notes: 1, description: "詳細" }]],
  );
});

test("an order that is kept up to date equals one built afresh", () => {
  const random = seeded(9);
  const live = new FileOrder();
  const files = new Map<string, VaultFile>();
  for (let round = 0; round < 30; round++) {
    for (let change = random.pick([1, 20, 700]); change > 0; change--) {
      const name = `${random.pick(["", "a/", "a/b/"])}${random.int(1, 30)}.md`;
      const file = {
        kind: "note",
        path: name,
        size: random.int(0, 5),
        mtimeMs: random.int(1, 9),
        birthtimeMs: random.int(0, 9),
      } as VaultFile;
      if (random.chance(0.3)) {
        live.delete(name);
        files.delete(name);
      } else {
        live.set(file);
        files.set(name, file);
      }
    }
    const fresh = new FileOrder();
    for (const file of files.values()) fresh.set(file);
    for (const sort of FILE_SORTS) assert.deepEqual(live.sorted(sort), fresh.sorted(sort));
    assert.equal(live.noteCount("a"), [...files.keys()].filter((name) => name.startsWith("a/")).length);
  }
});
