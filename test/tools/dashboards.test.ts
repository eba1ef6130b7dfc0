import assert from "node:assert/strict";
import { test } from "node:test";
import { openVault } from "../support/vault.ts";

const fence = (language, text) => `\`\`\`${language}\n${text}\n\`\`\`\n`;
const DUNE = "---\nrating: 9\n---\n#book on spice\n\n- [ ] return it\n  - by bike\n- [x] read it\n";

test("each kind of query is answered beside the unchanged text, and a bad one stops no other", async (t) => {
  const body = [
    "goal:: 3\n\nTwice is `= this.goal * 2`, not `== x` or `$= dv.current()`.\n",
    fence("dataview", "LIST FROM"),
    '> [!note]\n> ``` dataview\n> TABLE rating, "a|b" AS x\n> FROM #book\n> ```\n',
    fence("dataview", "TASK WHERE !completed GROUP BY file.name"),
    fence("base", "filters: rating > 8\nviews: [{ type: table, order: [rating] }]"),
    fence("query", "tag:book spice"),
    fence("dataviewjs", "dv.list([1])"),
    `%%\n${fence("dataview", "LIST")}%%\n`,
    `\`${fence("dataview", "LIST")}\`\`\`\`\n`.replace("dataview", "md\n```dataview"),
  ].join("\n");
  const { call } = await openVault(t, { "Home.md": body, "Dune.md": DUNE });
  const plain = await call("read_note", { note: "Home" });
  assert.match(plain.queries, /6 queries.*expandEmbeds/);
  assert.equal((await call("read_note", { note: "Dune" })).queries, undefined);

  const read = await call("read_note", { note: "Home", expandEmbeds: true });
  assert.deepEqual([read.body, read.queries], [body, undefined]);
  const [inline, script, bad, table, tasks, base, search, js, ...others] = read.expansions;
  assert.deepEqual(inline, { source: "`= this.goal * 2`", line: 3, text: "6" });
  for (const { error } of [script, js]) assert.match(error, /not switched such scripts on/);
  assert.deepEqual(others, []);
  assert.deepEqual([bad.source, bad.line, bad.text], ["```dataview", 5, undefined]);
  assert.match(bad.error, /Expected a source/);
  assert.equal(
    table.text,
    "| File | rating | x |\n| --- | --- | --- |\n| [[Dune.md]] | 9 | a\\|b |\n\n(1 of 1 rows)",
  );
  assert.equal(tasks.text, "#### Dune\n- [ ] return it (Dune.md:6)\n  - by bike\n\n(1 of 1 rows)");
  assert.match(base.text, /\| Dune.md \| 9 \|/);
  assert.match(search.text, /^- \[\[Dune.md\]\]: .*spice/);
});

test("a query in an embedded note runs for that note, with the vault's own prefix", async (t) => {
  const { call } = await openVault(t, {
    "Home.md": "![[Part]]\n",
    "Part.md": "`dv: this.file.name` `= 1`\n",
    ".obsidian/plugins/dataview/data.json": '{"inlineQueryPrefix":"dv:"}',
  });
  const { expansions } = await call("read_note", { note: "Home", expandEmbeds: true });
  assert.deepEqual(
    expansions.slice(1).map((it) => [it.in, it.text]),
    [["Part.md", "Part"]],
  );
});

test("long results share the reply, and say how much they leave out", async (t) => {
  const block = fence("dataview", 'LIST n FROM "Home" FLATTEN split("x" * 5000, "") AS n');
  const { reply } = await openVault(t, { "Home.md": block.repeat(8) });
  const { text } = await reply("read_note", { note: "Home", expandEmbeds: true });
  const { expansions, truncated } = JSON.parse(text);
  assert.deepEqual([expansions.length, truncated], [8, undefined]);
  for (const expansion of expansions) assert.match(expansion.text, /\(\d\d+ of 5000 rows\)$/);
});

test("a tasks block lists its tasks by group", async (t) => {
  const home = fence("tasks", "not done\ngroup by filename") + fence("tasks", "filter by function true");
  const { call } = await openVault(t, { "Home.md": home, "Dune.md": DUNE });
  const [open, script] = (await call("read_note", { note: "Home", expandEmbeds: true })).expansions;
  assert.match(open.text, /^#### .*Dune.*\n- \[ \] return it \(Dune.md:6\)\n\n\(1 of 1 rows\)$/);
  assert.match(script.error, /function/);
});

test("queries run inside Admonition's fences, at their own lines", async (t) => {
  const note = `\`\`\`\`ad-note\ntitle: \`= 1 + 1\`\n${fence("dataview", "LIST FROM #book")}\`\`\`\`\n`;
  const home = `~~~~~ad-col2\n${note}~~~~~\n\n${note.replace(/^(?=.)/gm, "> ")}\n${note.replace("ad-note", "md")}`;
  const { call } = await openVault(t, { "Home.md": home, "Dune.md": DUNE });
  const { expansions } = await call("read_note", { note: "Home", expandEmbeds: true });
  assert.deepEqual(
    expansions.map(({ line, text }) => `${line} ${text.split("\n")[0]}`),
    ["3 2", "4 - [[Dune.md]]", "11 2", "12 - [[Dune.md]]"],
  );
});
