import assert from "node:assert/strict";
import { existsSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pdf } from "../core/media/fixtures.ts";
import { openVault } from "../support/vault.ts";

test("Read numbers the file's own lines, however it was saved", async (t) => {
  const v = await openVault(t, {
    "a.md": "---\nid: 1\n---\n本文\n",
    "b.md": "\uFEFF---\r\nid: 1\r\n---\r\n本文",
    "e.md": "",
  });
  const whole = "     1\t---\n     2\tid: 1\n     3\t---\n     4\t本文";
  assert.equal(await v.text("Read", { file_path: "a.md" }), whole);
  assert.equal(await v.text("Read", { path: "b.md" }), whole);
  assert.equal(
    await v.text("Read", { file_path: "a.md", offset: 2, limit: 1 }),
    "     2\tid: 1\n[truncated: 4 lines in all; continue with offset=3]",
  );
  assert.match(await v.text("Read", { file_path: "e.md" }), /empty/);
});

test("a long file is read in pages, and one page cannot replace it", async (t) => {
  const lines = Array.from({ length: 2500 }, (_, index) => `l${index}`);
  const files = { "n.md": `${lines.join("\n")}\n` };
  const v = await openVault(t, files);
  const pages = [];
  for (let offset = 1; offset;) {
    const text = await v.text("Read", { file_path: "n.md", offset });
    pages.push([...text.matchAll(/^ *\d+\t(.*)$/gm)].map((match) => match[1]));
    offset = Number(/offset=(\d+)/.exec(text)?.[1] ?? 0);
  }
  assert.deepEqual(pages.flat(), lines);
  const write = { file_path: "n.md", content: pages[0].join("\n") };
  const other = v.connect();
  await other.text("Read", { file_path: "n.md" });
  assert.equal((await other.fail("Write", write)).code, "WOULD_TRUNCATE");
  assert.deepEqual(v.files(), files);
  await v.text("Write", write);
  assert.equal(v.files()["n.md"], write.content);
});

test("Write creates or replaces a whole note, keeping what Read does not show", async (t) => {
  const v = await openVault(t, { "old.md": "\uFEFF---\r\nid: 1\r\n---\r\nold\r\n" });
  assert.match(
    await v.text("Write", { file_path: "a/new.md", content: "x\n" }),
    /created successfully at: a\/new\.md/,
  );
  await v.text("Write", { file_path: "old.md", content: "one\ntwo\n" });
  assert.match((await v.fail("Write", { file_path: "run.sh", content: "x" })).message, /Only \.md/);
  assert.deepEqual(v.files(), { "a/new.md": "x\n", "old.md": "\uFEFFone\r\ntwo\r\n" });
});

test("Edit needs one occurrence, or replace_all", async (t) => {
  const v = await openVault(t, { "n.md": "a b a\n" });
  const { code, draft } = await v.fail("Edit", { file_path: "n.md", old_string: "a", new_string: "$&" });
  assert.equal(code, "AMBIGUOUS");
  assert.match(
    await v.text("Edit", { file_path: "n.md", old_string: "a", draft, replace_all: true }),
    /All 2/,
  );
  await v.text("Edit", { path: "n.md", old_string: " b", new_string: "" });
  assert.deepEqual(v.files(), { "n.md": "$& $&\n" });
});

test("Glob lists described folders, then files, newest first", async (t) => {
  const table = "| パス | 説明 |\n|---|---|\n| a/ | 仕事 |\n";
  const v = await openVault(t, {
    "a/old.md": "",
    "a/b/new.md": "",
    "a/p.png": "",
    "_directory_descriptions.md": table,
  });
  utimesSync(join(v.root, "a/old.md"), 1, 1);
  assert.equal(await v.text("Glob", { pattern: "a/**/*.md" }), "a/b/new.md\na/old.md");
  assert.equal(await v.text("Glob", { pattern: "**/" }), "a/\t仕事\na/b/");
  assert.equal(await v.text("Glob", { pattern: "*.{png,jpg}", path: "a" }), "a/p.png");
  assert.equal(await v.text("Glob", { pattern: "../**" }), "No files found");
});

test("a runaway glob or pattern ends with an error", async (t) => {
  const v = await openVault(t, { [`${"a".repeat(200)}.md`]: `${"a".repeat(50)}!` });
  assert.equal((await v.fail("Glob", { pattern: `${"*a".repeat(12)}b` })).code, "TIMEOUT");
  assert.equal((await v.fail("Grep", { pattern: "^(a+)+$" })).code, "TIMEOUT");
  assert.equal((await v.fail("Grep", { pattern: "(" })).code, "INVALID_QUERY");
});

test("Grep has ripgrep's modes, context and limits", async (t) => {
  const v = await openVault(t, {
    "d/a.md": "\uFEFFfoo\r\n2\r\n3\r\n4\r\nFoo 予算\r\n",
    "b.md": "x foo\nfoo\n",
  });
  utimesSync(join(v.root, "b.md"), 1, 1);
  const grep = (args) => v.text("Grep", args);
  assert.equal(await grep({ pattern: "^foo$" }), "Found 2 files\nd/a.md\nb.md");
  assert.equal(await grep({ pattern: "foo", glob: "a.*" }), "Found 1 file\nd/a.md");
  assert.equal(await grep({ pattern: "foo", glob: "!a.*" }), "Found 1 file\nb.md");
  assert.equal(
    await grep({ pattern: "foo", "-i": true, output_mode: "count" }),
    "d/a.md:2\nb.md:2\n\nFound 4 total occurrences across 2 files.",
  );
  assert.equal(
    await grep({ pattern: "(?i)foo", path: "d", output_mode: "content", "-C": 1 }),
    "d/a.md:1:foo\nd/a.md-2-2\n--\nd/a.md-4-4\nd/a.md:5:Foo 予算",
  );
  assert.equal(
    await grep({ pattern: "foo", path: "b.md", output_mode: "content", "-n": false, head_limit: 1 }),
    "b.md:x foo\n[truncated: 2 lines in all; continue with offset=1]",
  );
  assert.equal(
    await grep({ pattern: "2\\n3.4", multiline: true, output_mode: "content" }),
    "d/a.md:2:2\nd/a.md:3:3\nd/a.md:4:4",
  );
  assert.equal(await grep({ pattern: "2\\s3", output_mode: "content" }), "No matches found");
});

test("folders are made, described and removed, one row at a time", async (t) => {
  const table = "intro\n\n| パス | 説明 |\n|:--|:--|\n|keep/|  as written |\n";
  const v = await openVault(t, { "_directory_descriptions.md": table, "full/n.md": "" });
  await v.text("mkdir", { path: "a/b", description: "x | y" });
  assert.equal(await v.text("Glob", { pattern: "a/*" }), "a/b/\tx | y");
  await v.text("update_directory_description", { path: "a/b/", description: "z" });
  assert.equal(v.files()["_directory_descriptions.md"], `${table}| a/b/ | z |\n`);
  assert.equal(
    (await v.fail("update_directory_description", { path: "none", description: "z" })).code,
    "FILE_NOT_FOUND",
  );
  await v.fail("rmdir", { path: "full" });
  await v.text("rmdir", { path: "a/b" });
  assert.deepEqual(v.files(), { "_directory_descriptions.md": table, "full/n.md": "" });
  assert.ok(!existsSync(join(v.root, "a/b")));
  await v.call("undo");
  assert.equal(await v.text("Glob", { pattern: "a/*" }), "a/b/\tz");
});

test("mv keeps links, and rm uses the trash", async (t) => {
  const v = await openVault(t, { "a.md": "A", "d/i.md": "[[a]]" });
  assert.match(await v.text("mv", { source: "a.md", destination: "b.md" }), /links updated: 1/);
  await v.fail("rm", { path: "d" });
  await v.fail("rm", { path: "i" });
  assert.match(await v.text("rm", { path: "b.md" }), /dangling: 1/);
  assert.deepEqual(v.files(), { ".trash/b.md": "A", "d/i.md": "[[b]]" });
});

test("mv names the queries that still give the old name", async (t) => {
  const v = await openVault(t, { "Plan/a.md": "A", "q.md": '```dataview\nlist from "Plan"\n```\n' });
  assert.match(
    await v.text("mv", { source: "Plan", destination: "Aim" }),
    /^q\.md still gives the old name/m,
  );
});

test("secrets are neither shown nor found, and an edit cannot drop one", async (t) => {
  const v = await openVault(
    t,
    { "n.md": "name ==Aurora== end\n\n> [!SECRET]\n> fee 5000yen\n" },
    { hideSecrets: true },
  );
  assert.equal(
    await v.text("Read", { file_path: "n.md" }),
    "     1\tname [SECRET:1] end\n     2\t\n     3\t[SECRET:2]",
  );
  assert.equal(await v.text("Grep", { pattern: "5000y|Aurora" }), "No files found");
  await v.fail("Edit", { file_path: "n.md", old_string: "[SECRET:1] end", new_string: "end" });
  await v.fail("Write", { file_path: "n.md", content: "[SECRET:1]\n" });
  await v.fail("rm", { path: "n.md" });
  await v.text("Edit", { file_path: "n.md", old_string: "name [SECRET:1]", new_string: "[SECRET:1] is it" });
  assert.deepEqual(v.files(), { "n.md": "==Aurora== is it end\n\n> [!SECRET]\n> fee 5000yen\n" });
});

test("Read numbers any text file and takes a PDF's pages; Grep takes a type", async (t) => {
  const v = await openVault(t, {
    "a.csv": "x,y\r\n1,2\r\n",
    "a.pdf": pdf(["one", "two", "three"]),
    "n.md": "views",
    "b.base": "views: []",
  });
  assert.equal(await v.text("Read", { file_path: "a.csv", offset: 2 }), "     2\t1,2");
  const { pages } = await v.call("Read", { file_path: "a.pdf", pages: "2-3" });
  assert.deepEqual(
    pages.map(({ text }) => text),
    ["two", "three"],
  );
  assert.equal(await v.text("Grep", { pattern: "views", type: "md" }), "Found 1 file\nn.md");
});
