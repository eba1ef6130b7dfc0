import assert from "node:assert/strict";
import { test } from "node:test";
import { openVault } from "../../support/vault.ts";

test("a tag rename spares a template and longer names, and a dry run changes nothing", async (t) => {
  const note = (tag: string) =>
    `---\ncreated: {{date}}\ntags:\n  - ${tag}\n---\n- a #${tag}/day  \n#journalism\n`;
  const v = await openVault(t, { "t.md": note("journal") });
  assert.equal((await v.call("rename_tag", { from: "journal", to: "diary", dryRun: true })).tagsRenamed, 2);
  assert.deepEqual(v.files(), { "t.md": note("journal") });
  await v.call("rename_tag", { from: "#journal", to: "#diary" });
  assert.deepEqual(v.files(), { "t.md": note("diary") });
});

test("a tag is renamed wherever and however it is written", async (t) => {
  const files = {
    "a.md": '\uFEFF---\r\ntags: [x, "#Work/A"]\r\n---\r\n%% #work %% `#work` #x/work [[n#work]]',
    "b.md": "---\ntags: x, work\n---\n#WORK #x\n",
    "CLAUDE.md": "#work",
  };
  const v = await openVault(t, files);
  const reply = await v.call("rename_tag", { from: "work", to: "仕事/本業" });
  assert.deepEqual(reply.notUpdated.items, [{ path: "CLAUDE.md", count: 1 }]);
  assert.deepEqual(v.files(), {
    "a.md": '\uFEFF---\r\ntags: [x, "#仕事/本業/A"]\r\n---\r\n%% #仕事/本業 %% `#work` #x/work [[n#work]]',
    "b.md": "---\ntags: x, 仕事/本業\n---\n#仕事/本業 #x\n",
    "CLAUDE.md": "#work",
  });
  await v.call("undo", {});
  assert.deepEqual(v.files(), files);
});

test("a name that YAML would not read as text is quoted, and one that is no tag is refused", async (t) => {
  const v = await openVault(t, { "a.md": "---\ntags: [a, 'a/b']\n---\n" });
  for (const to of ["two words", "2026", "a,b", "x/", ""]) {
    assert.equal((await v.fail("rename_tag", { from: "a", to })).code, "INVALID_ARGUMENT");
  }
  assert.equal((await v.fail("rename_tag", { from: "b", to: "c" })).code, "TEXT_NOT_FOUND");
  await v.call("rename_tag", { from: "a", to: "null" });
  assert.equal(v.files()["a.md"], "---\ntags: [\"null\", 'null/b']\n---\n");
});

test("a heading is renamed with every link to it", async (t) => {
  const files = {
    "N.md": "## Q&A ##\r\n### Sub\r\n[[#Q&A]] ^b\r\n",
    "other/N.md": "## Q&A\n",
    "i.md": `---\nup: "[[N#Q&A]]"\n---\n[[n#q a|Q&A]] [[N#Q&A#Sub]] [[N#Sub]] [[N#^b]] [x](N.md#Q%20A) [[other/N#Q&A]]`,
    "c.canvas": '{"nodes":[{"type":"file","file":"N.md","subpath":"#Q&A"}]}',
  };
  const v = await openVault(t, files);
  const args = { note: "N.md", from: "Q&A", to: '## FAQ: "new" [1]' };
  await v.call("rename_heading", { ...args, dryRun: true });
  assert.deepEqual(v.files(), files);
  assert.equal((await v.call("rename_heading", args)).linksRewritten, 6);
  assert.deepEqual(v.files(), {
    "N.md": '## FAQ: "new" [1] ##\r\n### Sub\r\n[[#FAQ "new" 1]] ^b\r\n',
    "other/N.md": "## Q&A\n",
    "i.md":
      `---\nup: "[[N#FAQ \\"new\\" 1]]"\n---\n[[n#FAQ "new" 1|Q&A]] [[N#FAQ "new" 1#Sub]] [[N#Sub]] [[N#^b]] ` +
      "[x](N.md#FAQ%20%22new%22%201) [[other/N#Q&A]]",
    "c.canvas": '{"nodes":[{"type":"file","file":"N.md","subpath":"#FAQ \\"new\\" 1"}]}',
  });
  await v.call("undo", {});
  assert.deepEqual(v.files(), files);
});

test("links keep their heading when two come to share a name", async (t) => {
  const v = await openVault(t, {
    "N.md": "# A\n## One\n# B\n## Two\n## Three\n",
    "i.md": "[[N#One]] [[N#Two]] [[N#Three]]",
  });
  await v.call("rename_heading", { note: "N", from: "One", to: "Two" });
  assert.equal(v.files()["i.md"], "[[N#Two]] [[N#B#Two]] [[N#Three]]");
  const before = v.files();
  for (const [from, to, code] of [
    ["Three", "Two", "AMBIGUOUS"],
    ["Two", "X", "AMBIGUOUS"],
    ["Nope", "X", "HEADING_NOT_FOUND"],
    ["A", "x\ny", "INVALID_ARGUMENT"],
    ["A", "### Deeper", "INVALID_ARGUMENT"],
    ["A", " ", "INVALID_ARGUMENT"],
  ]) {
    assert.equal((await v.fail("rename_heading", { note: "N", from, to })).code, code, to);
  }
  assert.deepEqual(v.files(), before);
});

test("a dry run of a rename, a move or a deletion shows the first diffs and counts the rest", async (t) => {
  const linking = Array.from({ length: 14 }, (_, at) => [`l${at}.md`, "#old [[N#Plan]] ==hush==\n"]);
  const files = { "N.md": "## Plan\n", ...Object.fromEntries(linking) };
  const v = await openVault(t, files, { hideSecrets: true });
  for (const [tool, args, line, total] of [
    ["rename_tag", { from: "old", to: "new" }, "+#new [[N#Plan]] [SECRET:1]", 14],
    ["rename_heading", { note: "N", from: "Plan", to: "Aim" }, "+#old [[N#Aim]] [SECRET:1]", 15],
    ["move_note", { from: "N", to: "M" }, "+#old [[M#Plan]] [SECRET:1]", 15],
    ["delete_note", { note: "N" }, "-## Plan", 1],
  ] as const) {
    const { diffs, moreDiffs = 0 } = await v.call(tool, { ...args, dryRun: true });
    assert.ok(
      diffs.some(({ diff }) => diff?.split("\n").includes(line)),
      tool,
    );
    assert.deepEqual([diffs.length, diffs.length + moreDiffs], [Math.min(total, 10), total], tool);
  }
  assert.deepEqual(v.files(), files);
});

test("one of 20,000 linked headings is renamed", async (t) => {
  const lines = (make) => Array.from({ length: 20_000 }, (_, at) => make(at)).join("\n");
  const v = await openVault(t, {
    "N.md": lines((at) => `## H${at}`),
    "l.md": lines((at) => `- [[N#H${at}]]`),
  });
  assert.equal((await v.call("rename_heading", { note: "N", from: "H777", to: "New" })).linksRewritten, 1);
  assert.equal(
    v.files()["l.md"],
    lines((at) => (at === 777 ? "- [[N#New]]" : `- [[N#H${at}]]`)),
  );
});
