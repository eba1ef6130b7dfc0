import assert from "node:assert/strict";
import { test } from "node:test";
import { openVault } from "../../support/vault.ts";

test("append_to_note replies with the note, its hash and what changed", async (t) => {
  const v = await openVault(t, { "カ\u3099イド.md": "old\n" });
  const { hash, change, ...reply } = await v.call("append_to_note", {
    title: "ガイド",
    content: "new",
    heading: "Log",
  });
  assert.deepEqual(reply, {
    path: "ガイド.md",
    filename: "ガイド.md",
    title: "ガイド",
    heading: "Log",
    createdHeading: true,
    diff: { line: 3, added: "## Log\n\nnew" },
  });
  assert.equal(typeof change, "string");
  await v.call("append_to_note", { note: "ガイド", content: "more", heading: null, expectedHash: hash });
  assert.deepEqual(v.files(), { "カ\u3099イド.md": "old\n\n## Log\n\nnew\n\nmore\n" });
});

test("unawaited appends all land once", async (t) => {
  const v = await openVault(t, { "n.md": "- start\n" });
  const items = Array.from({ length: 30 }, (_, index) => `- ${index}`);
  await Promise.all(items.map((content) => v.call("append_to_note", { note: "n", content })));
  assert.deepEqual(v.files()["n.md"].trimEnd().split("\n").sort(), ["- start", ...items].sort());
});

test("every edit refuses a stale hash, a missing note and one that is not UTF-8", async (t) => {
  const files = { "Budget 2026.md": "- [ ] two\n", "old.md": Buffer.from("k/qWe4zqCg==", "base64") };
  const v = await openVault(t, files);
  for (const [tool, args] of Object.entries({
    append_to_note: { content: "x" },
    update_tags: { addTags: ["x"] },
    edit_section: { mode: "replace", content: "x" },
    replace_in_note: { oldText: "two", newText: "x" },
    update_frontmatter: { set: { a: 1 } },
    update_task: { line: 1, status: "done" },
  })) {
    assert.equal(
      (await v.fail(tool, { ...args, note: "Budget 2026", expectedHash: "0123456789abcdef" })).code,
      "CONFLICT",
    );
    assert.equal((await v.fail(tool, { ...args, note: "Budget 2027" })).code, "FILE_NOT_FOUND");
    assert.equal((await v.fail(tool, { ...args, note: "old" })).code, "NOT_UTF8");
  }
  assert.deepEqual(v.files(), files);
});

test("update_tags takes a list sent as text, and says whether it changed the note", async (t) => {
  const v = await openVault(t, { "n.md": "a #z\n" });
  const first = await v.call("update_tags", { filename: "n.md", addTags: '["x","y"]' });
  assert.deepEqual([first.changed, first.tags, first.bodyTags], [true, ["x", "y"], ["z"]]);
  const again = await v.call("update_tags", { note: "n", addTags: ["X"] });
  assert.deepEqual([again.changed, again.change], [false, undefined]);
  assert.equal((await v.fail("update_tags", { note: "n" })).code, "INVALID_ARGUMENT");
  assert.equal(v.files()["n.md"], "#x #y\n\na #z\n");
});

test("write_note creates, and replaces only when told to", async (t) => {
  const v = await openVault(t, { "n.md": "---\nid: 7\n---\nx\n", "long.md": "word\n".repeat(9000) });
  assert.equal((await v.call("write_note", { path: "a/b", content: "new" })).created, true);
  assert.equal((await v.fail("write_note", { path: "n.md", content: "y\n" })).code, "ALREADY_EXISTS");
  await v.call("write_note", { path: "n.md", content: "y\n", overwrite: true });
  const shorten = { path: "long.md", content: "short", overwrite: true };
  assert.equal((await v.fail("write_note", shorten)).code, "WOULD_TRUNCATE");
  await v.call("write_note", { ...shorten, force: true });
  assert.deepEqual(v.files(), { "a/b.md": "new", "n.md": "---\nid: 7\n---\ny\n", "long.md": "short" });
});

test("write_note fills in a template, and never empties a note for lack of content", async (t) => {
  const v = await openVault(t, { "T/Meeting.md": "# {{title}}\n" });
  await v.call("write_note", { path: "m/v1.2", template: "Meeting", content: "agreed" });
  assert.match((await v.fail("write_note", { path: "m/v1.2", overwrite: true })).message, /content/);
  assert.equal(v.files()["m/v1.2.md"], "# v1.2\n\nagreed\n");
});

test("a failed edit says what is there, and its text can be sent again as a draft", async (t) => {
  const v = await openVault(t, { "n.md": "## Bags\nkeep me\n" });
  const miss = await v.fail("edit_section", { note: "n", heading: "Bgas", mode: "append", content: "socks" });
  assert.deepEqual([miss.code, miss.headings, miss.path], ["HEADING_NOT_FOUND", ["## Bags"], "n.md"]);
  await v.call("edit_section", { note: "n", heading: "Bags", mode: "append", draft: miss.draft });
  const typo = await v.fail("replace_in_note", { note: "n", oldText: "soccks", newText: "hats" });
  const fixed = await v.call("replace_in_note", {
    note: "n",
    oldText: "soccks",
    draft: typo.draft,
    fuzzy: true,
  });
  assert.equal(fixed.matched.text, "socks");
  assert.equal(v.files()["n.md"], "## Bags\nkeep me\n\nhats\n");
});

test("a missing replacement is an error, and an empty one deletes", async (t) => {
  const v = await openVault(t, { "n.md": "keep me\n" });
  assert.match((await v.fail("replace_in_note", { note: "n", oldText: "me" })).message, /newText/);
  await v.call("replace_in_note", { note: "n", oldText: " me", newText: "" });
  assert.equal(v.files()["n.md"], "keep\n");
});

test("update_frontmatter keeps null, and names what it could not remove", async (t) => {
  const v = await openVault(t, { "n.md": "---\r\ntags:\r\n  - blue\r\n---\r\nx\r\n" });
  const reply = await v.call("update_frontmatter", {
    note: "n",
    set: '{"n":1,"due_date":null}',
    remove: ["Tags"],
  });
  assert.deepEqual(reply.notFound, ["Tags"]);
  assert.equal(v.files()["n.md"], "---\r\ntags:\r\n  - blue\r\nn: 1\r\ndue_date: null\r\n---\r\nx\r\n");
});

test("an edit that breaks the frontmatter says so, and can be mended as text", async (t) => {
  const v = await openVault(t, { "n.md": "---\ntitle: Plan\n---\n" });
  const broken = await v.call("replace_in_note", { note: "n", oldText: "Plan", newText: "Plan: two" });
  assert.equal(broken.yamlProblem.line, 2);
  assert.equal((await v.fail("update_frontmatter", { note: "n", set: { n: 1 } })).code, "INVALID_YAML");
  const mended = await v.call("edit_section", { note: "n", line: 2, mode: "replace", content: "title: Two" });
  assert.equal(mended.yamlProblem, undefined);
});
