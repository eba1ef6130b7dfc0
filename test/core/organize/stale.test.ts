import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { referencesIn } from "../../../core/links/references.ts";
import { openVault } from "../../support/vault.ts";

const pathsOf = (list: any) => list?.items.map(({ path }: any) => path);

test("a path that is not a link is named, before the move and after it", async (t) => {
  const named = {
    "n/banner.md": "---\nbanner: src/my pic.png\n---\n",
    "n/code.md": '```js\nload("../src/my%20pic.png")\n```\n',
    "n/embed.md": '```embed-c\nPATH: "vault://src/a.xml"\n```\n',
    "n/gallery.md": "```img-gallery\npath: src\n```\n",
    "n/inline.md": "Total: `$= dv.pages('\"src\"').length`\n",
    "n/prose.md": "It is in src/a.xml.\n",
    "n/reference.md": '> ```reference\n> file: "@/src/a.xml"\n> ```\n',
    "n/style.md": '<p style="background: url(../src/my%20pic.png)">\n',
    "n/templater.md": '<% tp.file.move("/src/" + tp.file.title) %>\n',
    "n/uri.md": "[open](obsidian://open?vault=V&file=src%2FN)\n",
  };
  const fine =
    "[[src/N]] ![](src/a.xml) https://example.com/src/a.xml src `a.xml`\n```bash\ncd src\n```\n```tasks\npath includes srcs\n```\n";
  const v = await openVault(t, {
    ...named,
    "fine.md": fine,
    "src/a.xml": "",
    "src/my pic.png": "",
    "src/N.md": "",
    ".obsidian/bookmarks.json": '{"items":[{"type":"group","items":[{"type":"file","path":"src/N.md"}]}]}',
  });
  const moved = await v.call("move_note", { from: "src/", to: "old/lib" });
  assert.deepEqual(pathsOf(moved.queriesToCheck), Object.keys(named));
  assert.deepEqual(moved.settingsToCheck, [".obsidian/bookmarks.json"]);
  assert.deepEqual(await v.vault.leftByMove("src", "old/lib"), {
    queriesToCheck: moved.queriesToCheck.items,
    settingsToCheck: moved.settingsToCheck,
  });
});

test("a renamed note is named by its bare name in a query, and a moved one by its relative paths", async (t) => {
  const v = await openVault(t, {
    "d/Plan.md": "```pdf\nurl: ./a.pdf\n```\n",
    "d/a.pdf": "",
    "q.md": "x\n\n`= [[Plan]].due`\n",
    "sample.md": "`[[Plan]]`",
  });
  const { queriesToCheck } = await v.call("move_note", { from: "d/Plan", to: "e/Goal" });
  assert.deepEqual(queriesToCheck.items, [
    { path: "e/Goal.md", count: 1, line: 2 },
    { path: "q.md", count: 1, line: 3 },
  ]);
});

test("a long list is cut, and a search for the old name gives the rest", async (t) => {
  const names = Array.from({ length: 150 }, (_, index) => `${"long name ".repeat(15)}${1000 + index}.md`);
  const notes = Object.fromEntries(names.map((name) => [name, '```chart\nfile: "d/a.csv"\n```\n']));
  const v = await openVault(t, { ...notes, "d/a.csv": "" });
  const { queriesToCheck, notice } = await v.call("move_note", { from: "d", to: "e" });
  assert.deepEqual([queriesToCheck.total, queriesToCheck.truncated], [150, true]);
  assert.match(notice, /search/);
  assert.equal((await v.call("search_notes", { query: "d/a.csv", match: "phrase" })).total, 150);
  await v.call("undo");
  assert.match(await v.text("mv", { source: "d", destination: "e" }), /find the other \d+\.$/);
});

test("undoing a move takes along the links written since, and can itself be undone", async (t) => {
  const v = await openVault(t, { "a/N.md": "", "p.png": "", "i.md": "[[a/N]]", "old.md": "[[b/c/N]]" });
  await v.call("move_note", { from: "a", to: "b/c" });
  const later = (folder: string, up: string) => ({
    "later.md": `[[${folder}/N]]\n\n\`\`\`base\nfilters: file.inFolder("${folder}")\n\`\`\`\n`,
    [`${folder}/new.md`]: `<img src="${up}p.png">`,
    "q.md": '```dataview\nlist from "b/c"\n```\n',
  });
  v.write(later("b/c", "../../"));
  const moved = v.files();
  const { dryRun: _, diffs, ...planned } = await v.call("undo", { dryRun: true });
  assert.deepEqual(
    [v.files(), diffs.map(({ path }) => path).sort()],
    [moved, ["b/c", "b/c/new.md", "i.md", "later.md"]],
  );
  const { change, ...reply } = await v.call("undo", {});
  assert.deepEqual(reply, planned);
  assert.deepEqual([reply.updated, reply.notUpdated, reply.queriesToCheck].map(pathsOf), [
    ["a/new.md", "later.md"],
    ["old.md"],
    ["q.md"],
  ]);
  assert.deepEqual(v.files(), {
    "a/N.md": "",
    "p.png": "",
    "i.md": "[[a/N]]",
    "old.md": "[[b/c/N]]",
    ...later("a", "../"),
  });
  assert.equal((await v.call("get_backlinks", { note: "a/N" })).total, 2);
  await v.call("undo", { change });
  assert.deepEqual(v.files(), moved);
});

test("an undo that is refused mends no link", async (t) => {
  const v = await openVault(t, { "d/a.md": "", "d/i.md": "[[a]]" }, { writePaths: ["d"] });
  await v.call("move_note", { from: "a", to: "d/b" });
  v.write({ "outside.md": "[[b]]" });
  assert.equal((await v.fail("undo", {})).code, "FORBIDDEN");
  fs.renameSync(`${v.root}/outside.md`, `${v.root}/d/inside.md`);
  v.write({ "d/a.md": "the old name is taken" });
  const files = v.files();
  assert.equal((await v.fail("undo", {})).code, "CONFLICT");
  assert.deepEqual(v.files(), files);
});

test("hidden files and secrets follow a move and its undo, unnamed", async (t) => {
  const files = (name: string) => ({
    [`${name}.png`]: "",
    "s.md": `==hush <img src="${name}.png">==`,
    "fence.md": `\`\`\`ad-secret\n![[${name}.png]]\n\`\`\`\n`,
    "private/p.md": `<img src="../${name}.png">\n\n\`\`\`x\na.png\n\`\`\`\n`,
  });
  const v = await openVault(t, files("a"), { hideSecrets: true, hiddenPaths: ["private"] });
  const { change, ...reply } = await v.call("move_note", { from: "a.png", to: "b.png" });
  assert.deepEqual([reply, v.files()], [{ from: "a.png", to: "b.png", linksRewritten: 0 }, files("b")]);
  v.write({ "private/later.md": "![[b.png]]", "later.md": '==<img src="b.png">==' });
  assert.doesNotMatch((await v.connect().reply("undo", { change })).text, /private|later|s\.md/);
  assert.deepEqual(v.files(), {
    ...files("a"),
    "private/later.md": "![[a.png]]",
    "later.md": '==<img src="a.png">==',
  });
});

test("a file's references are its links of every kind, and what looks like a file's name", () => {
  const text = '---\ncover: my cover.jpg\n---\n[[A]] <audio src="b%20c.mp3"></audio>\n\n[r]: d.pdf\n';
  const { links, mentions } = referencesIn("note", text);
  assert.deepEqual(
    links.map(({ target }) => target),
    ["A", "b c.mp3", "d.pdf"],
  );
  assert.ok(mentions.includes("my cover.jpg"));
});
