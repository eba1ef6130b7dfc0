import assert from "node:assert/strict";
import { test } from "node:test";
import { openVault } from "../support/vault.ts";

test("the overview tells what is there, where new things go and what may be written", async (t) => {
  const v = await openVault(
    t,
    {
      ".obsidian/daily-notes.json": '{"folder":"Daily"}',
      ".obsidian/templates.json": '{"folder":"T"}',
      ".obsidian/app.json": '{"attachmentFolderPath":"./img","userIgnoreFilters":["T/"]}',
      ".obsidian/plugins/periodic-notes/data.json": '{"weekly":{"enabled":true}}',
      "_directory_descriptions.md": "| パス | 説明 |\n|-|-|\n| Work/ | 仕事 |\n",
      "Work/a.md": "---\nstatus: 1\nowner: 2\n---\n#job #x",
      "Work/sub/b.md": "---\nstatus: 1\n---\n#job",
      "T/Meeting.md": "---\nunused: 1\n---\n#template",
      "Private/p.md": "---\nhush: 1\n---\n#hush",
      "Books.base": "",
      "p.png": "",
    },
    { hiddenPaths: ["Private"], writePaths: ["Work"] },
  );
  const { vault: _name, recent, ...overview } = await v.call("vault_overview");
  assert.deepEqual(overview, {
    notes: 3,
    attachments: 1,
    excluded: 1,
    folders: {
      total: 2,
      top: [
        { path: "Work/", notes: 2, description: "仕事" },
        { path: "T/", notes: 0 },
      ],
    },
    tags: { total: 2, top: { job: 2, x: 1 } },
    properties: { total: 2, top: { status: 2, owner: 1 } },
    bases: { total: 1, top: ["Books.base"] },
    daily: "Daily/YYYY-MM-DD.md",
    periodic: { week: "gggg-[W]ww.md" },
    tagStyle: "line",
    excludedBy: { total: 1, top: ["T/"] },
    templateFolder: "T",
    templates: { total: 1, top: ["Meeting"] },
    attachmentFolder: "./img",
    writable: { total: 1, top: ["Work"] },
  });
  assert.equal(recent.length, 3);
  await v.vault.update("Work/a", () => "plain");
  const after = await v.connect({ policy: { readOnly: true } }).call("vault_overview");
  assert.deepEqual([after.properties.top, after.writable], [{ status: 1 }, "nothing"]);
});

test("it stays near 2 KB in a crowded vault, and survives broken settings", async (t) => {
  const files = Array.from({ length: 150 }, (_, n) => [
    [`長いフォルダの名前${n}/長いノートの名前${n}.md`, `---\n属性の名前${n}: 1\n---\n#タグの名前${n}`],
    [`T/ひな形${n}.md`, ""],
    [`表${n}.base`, ""],
  ]);
  const v = await openVault(t, {
    ...Object.fromEntries(files.flat()),
    ".obsidian/templates.json": '{"folder":"T"}',
  });
  const text = await v.text("vault_overview");
  assert.ok(Buffer.byteLength(text) <= 2048, text);
  assert.deepEqual([JSON.parse(text).tags.total, JSON.parse(text).daily], [150, "日記 YYYY-MM-DD HHmm.md"]);
  v.write({ ".obsidian/daily-notes.json": "{" });
  const broken = await v.call("vault_overview");
  assert.deepEqual([broken.notes, /daily-notes\.json/.test(broken.warning)], [300, true]);
});

test("it gives the start of the owner's rules, as far as the client may see them", async (t) => {
  const files = { "AGENTS.md": "File by year. ==1234==\n", "CLAUDE.md": "規則".repeat(3000) };
  const v = await openVault(t, files, { hideSecrets: true });
  const [first, second] = (await v.call("vault_overview")).ownerRules;
  assert.deepEqual(first, { path: "AGENTS.md", text: "File by year. [SECRET:1]" });
  assert.deepEqual([second.path, second.truncated, second.text.length < 1000], ["CLAUDE.md", true, true]);
  const limited = v.connect({ policy: { hiddenPaths: ["AGENTS.md", "CLAUDE.md"] } });
  assert.equal((await limited.call("vault_overview")).ownerRules, undefined);
});

test("it lists every enabled plugin, those that we follow apart", async (t) => {
  const v = await openVault(t, {
    ".obsidian/community-plugins.json": '["tasknotes","obsidian-git","dataview"]',
  });
  const { plugins, pluginsNotFollowed } = await v.call("vault_overview");
  assert.deepEqual(
    [plugins, pluginsNotFollowed],
    [["Dataview", "TaskNotes"], { total: 1, top: ["obsidian-git"] }],
  );
});
