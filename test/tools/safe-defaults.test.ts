import assert from "node:assert/strict";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { needsLinks, scratch } from "../support/scratch.ts";
import { openVault } from "../support/vault.ts";

test("the first page of a long note, with additions, cannot replace it", async (t) => {
  for (const line of [(n) => `Line ${n} of the log.`, () => "The same line again."]) {
    const text = Array.from({ length: 4000 }, (_, n) => `${line(n)}\n`).join("");
    const v = await openVault(t, { "n.md": text });
    const content = (await v.call("read_note", { note: "n" })).body + "An addition.\n".repeat(300);
    assert.equal(
      (await v.fail("write_note", { path: "n", content, overwrite: true })).code,
      "WOULD_TRUNCATE",
    );
    assert.equal((await v.fail("Write", { file_path: "n.md", content })).code, "WOULD_TRUNCATE");
    assert.deepEqual(v.files(), { "n.md": text });
  }
});

test("a link from an excluded file is still a link", async (t) => {
  const v = await openVault(t, {
    ".obsidian/app.json": '{"userIgnoreFilters":["Old/"]}',
    "a.md": "",
    "Old/o.md": "[[a]] word",
  });
  assert.equal((await v.call("get_backlinks", { note: "a" })).total, 1);
  assert.equal((await v.call("get_note_info", { note: "a" })).links.backlinks, 1);
  assert.equal((await v.call("find_orphans")).total, 0);
  assert.equal((await v.call("delete_note", { note: "a", dryRun: true })).dangling.total, 1);
  const { total, excluded } = await v.call("search_notes", { query: "word", folder: "Old" });
  assert.deepEqual([total, excluded], [0, 1]);
});

test("a move reports the places that it cannot rewrite", async (t) => {
  const v = await openVault(t, {
    ".obsidian/daily-notes.json": '{"folder":"Days/2027","format":"YYYY"}',
    ".obsidian/templates.json": '{"folder":"Daysies"}',
    "Days/B.md": "",
    "html.md": '<a href="Days/">all</a>',
    "definition.md": "[r]: Days/B.md\n",
    "admonition.md": "```ad-note\n[[Days/B]]\n```\n",
    "broken.md": '---\na: b: c\nup: "[[Days/B]]"\n---\n',
    "fine.md": '---\nup: "[[Days/B]]"\n---\n`Days/B`\n',
  });
  const { queriesToCheck, settingsToCheck } = await v.call("move_note", { from: "Days/", to: "Journal" });
  assert.deepEqual(
    queriesToCheck.items.map(({ path }) => path),
    ["broken.md", "html.md"],
  );
  assert.deepEqual(settingsToCheck, [".obsidian/daily-notes.json"]);
});

test("with no Daily Notes settings, a day's note that Obsidian made is the day's note", async (t) => {
  const v = await openVault(t, { "2027-03-09.md": "mine\n" });
  assert.equal(
    (await v.call("append_to_daily", { date: "2027-03-09", content: "more" })).path,
    "2027-03-09.md",
  );
  assert.match((await v.call("read_note", { date: "2027-03-09" })).body, /^mine\n+more/);
  assert.match(
    (await v.call("append_to_daily", { date: "2027-03-09", prefix: "Log", content: "x" })).path,
    /^Log /,
  );
});

test("a linked folder outside the vault is counted as skipped, and stays closed", needsLinks, async (t) => {
  const v = await openVault(t, { "a/n.md": "word" });
  symlinkSync(scratch({ "far.md": "word" }), join(v.root, "Shared"));
  symlinkSync("a", join(v.root, "inside"));
  const { total, skipped } = await v.call("search_notes", { query: "word" });
  assert.deepEqual([total, skipped], [1, 1]);
});

test("a linked folder with a dot in its name is not listed as a file", needsLinks, async (t) => {
  const v = await openVault(t, { "n.md": "" });
  symlinkSync(scratch({ "far.md": "" }), join(v.root, "Shared.v2"));
  const { notes, skipped } = await v.call("list_notes", { kind: "all" });
  assert.deepEqual([notes.map(({ path }) => path), skipped], [["n.md"], 1]);
});
