import assert from "node:assert/strict";
import { test } from "node:test";
import { openVault } from "../../support/vault.ts";

test("links to a heading follow a link or tag that changes in it", async (t) => {
  const files = (name: string, tag: string) => ({
    [`${name}.md`]: "",
    "N.md": `## With [[${name}]] #${tag}\n### Sub\n[[#With ${name} ${tag}]]\n`,
    "i.md": `[[N#With ${name} ${tag}#Sub]] [[${name}]]`,
    "c.canvas": `{"nodes":[{"type":"file","file":"N.md","subpath":"#With ${name} ${tag}"}]}`,
  });
  const v = await openVault(t, files("Bob", "old"));
  await v.call("move_note", { from: "Bob", to: "Robert" });
  assert.deepEqual(v.files(), files("Robert", "old"));
  assert.equal((await v.call("rename_tag", { from: "old", to: "新" })).tagsRenamed, 1);
  assert.deepEqual(v.files(), files("Robert", "新"));
  await v.call("undo", {});
  await v.call("undo", {});
  assert.deepEqual(v.files(), files("Bob", "old"));
});

test("merged tags are listed once, and other repeats stay", async (t) => {
  const v = await openVault(t, {
    "a.md": "---\ntags:\n  - old # first\n  - x\n  - New\n  - x\n---\n#new #y #old\n\n#old #new\n",
  });
  await v.call("rename_tag", { from: "old", to: "new" });
  assert.equal(v.files()["a.md"], "---\ntags:\n  - new # first\n  - x\n  - x\n---\n#new #y\n\n#new #new\n");
});

test("a tag is renamed in canvases and bases, and other queries are reported", async (t) => {
  const files = (tag: string) => ({
    "b.base": `filters:\n  and:\n    - file.hasTag("x", "${tag}/a", "older")\n    - '!file.tags.contains("#${tag}")'\n    - kind == "old"\n`,
    "c.canvas": `{"nodes":[{"type":"text","text":"a\\n#${tag}"}]}`,
    "n.md": `> \`\`\`base\n> filters: file.hasTag('${tag}')\n> \`\`\`\n`,
    "q.md": "```dataview\nlist from #old or #older\n```\n```js\n#old\n```\n",
  });
  const v = await openVault(t, files("old"));
  const reply = await v.call("rename_tag", { from: "old", to: "new" });
  assert.deepEqual(v.files(), files("new"));
  assert.deepEqual(reply.queriesToCheck.items, [{ path: "q.md", count: 1, line: 2 }]);
});

test("a base's folder follows a move, and other queries are reported", async (t) => {
  const files = (folder: string) => ({
    [`${folder}/x/a.md`]: '```dataview\nlist from "Plan" or "Plans"\n```\n',
    "b.base": `filters:\n  or:\n    - file.inFolder("${folder}")\n    - file.folder == "${folder}/x"\n    - file.inFolder("Plans")\n`,
  });
  const v = await openVault(t, files("Plan"));
  const reply = await v.call("move_note", { from: "Plan", to: "Old/計画" });
  assert.deepEqual(v.files(), files("Old/計画"));
  assert.deepEqual(reply.queriesToCheck.items, [{ path: "Old/計画/x/a.md", count: 1, line: 2 }]);
  assert.equal((await v.call("query_base", { base: "b.base" })).total, 1);
});

test("a heading's rename tells nothing of secrets and hidden files", async (t) => {
  const config = { hideSecrets: true, hiddenPaths: ["private"] };
  const files = { "N.md": "## A\n## B\n", "i.md": "==[[N#B]]==", "private/p.md": "[[N#B]]" };
  const v = await openVault(t, files, config);
  const { change: _change, ...reply } = await v.call("rename_heading", { note: "N", from: "B", to: "A" });
  assert.deepEqual(reply, { path: "N.md", from: "B", to: "A", line: 2, linksRewritten: 0 });
});

test("a parent that holds a secret is never written into a link", async (t) => {
  const files = { "N.md": "## A\n# ==hush==\n## B\n", "i.md": "[[N#B]]" };
  const v = await openVault(t, files, { hideSecrets: true });
  assert.equal((await v.fail("rename_heading", { note: "N", from: "B", to: "A" })).code, "AMBIGUOUS");
  assert.deepEqual(v.files(), files);
});

test("a folder's note follows it as the Folder Notes plugin would have it, and comes back", async (t) => {
  const plugin = (settings) => ({
    ".obsidian/community-plugins.json": '["folder-notes"]',
    ".obsidian/plugins/folder-notes/data.json": JSON.stringify(settings),
  });
  const beside = { storageLocation: "parentFolder" };
  for (const [settings, from, to, before, after] of [
    [plugin({}), "Tea", "Cha", "Tea/Tea.md", "Cha/Cha.md"],
    [plugin({}), "Tea/", "tea", "Tea/Tea.md", "tea/tea.md"],
    [plugin({}), "Tea/", "Old/Tea", "Tea/Tea.md", "Old/Tea/Tea.md"],
    [plugin({ folderNoteName: "_{{folder_name}}" }), "Tea", "Old/Cha", "Tea/_Tea.md", "Old/Cha/_Cha.md"],
    [plugin(beside), "Tea", "Cha", "Tea.md", "Cha.md"],
    [plugin(beside), "Tea/", "Old/Tea", "Tea.md", "Old/Tea.md"],
    [plugin({ syncFolderName: false }), "Tea/", "Cha", "Tea/Tea.md", "Cha/Tea.md"],
    [{}, "Tea/", "Cha", "Tea/Tea.md", "Cha/Tea.md"],
  ] as const) {
    const files = { ...settings, [before]: "own", "Tea/x.md": "", "i.md": `[[${before.split("/").at(-1)}]]` };
    const v = await openVault(t, files);
    await v.call("move_note", { from, to });
    assert.deepEqual([v.files()[after], v.files()[before]], ["own", undefined]);
    assert.equal((await v.call("get_outgoing_links", { note: "i" })).links[0].path, after);
    await v.call("undo");
    assert.deepEqual(v.files(), files);
  }
  const v = await openVault(t, { ...plugin({}), "Tea/Tea.md": "", "Tea/Cha.md": "" });
  assert.equal((await v.fail("move_note", { from: "Tea/", to: "Cha" })).code, "ALREADY_EXISTS");
  assert.equal((await v.fail("move_note", { from: "Tea", to: "Old/" })).code, "AMBIGUOUS");
});

test("extracting a query that depends on its note says so", async (t) => {
  const sections = [
    "```dataview\nLIST FROM [[]]\n```",
    "`= this.due`",
    "![[Near.base]]",
    "Do this.Now `this.x`",
  ];
  const v = await openVault(t, {
    "n.md": sections.map((text, at) => `# S${at}\n${text}\n`).join(""),
    "Near.base": "filters: file.hasLink(this.file)\n",
  });
  for (const at of sections.keys()) {
    const { warning } = await v.call("extract_note", {
      note: "n",
      heading: `S${at}`,
      to: "New",
      dryRun: true,
    });
    assert.equal(/now means New\.md/.test(warning), at < 3);
  }
});
