import assert from "node:assert/strict";
import { test } from "node:test";
import { openVault } from "../support/vault.ts";

const book = (properties) => `---\ncategories: ["[[Books]]"]\n${properties}\n---\n`;
const BOOKS = `filters:
  and:
    - categories.contains(link("Books"))
    - '!file.name.contains("Template")'
formulas:
  double: rating * 2
  broken: nope(
properties:
  note.rating: { displayName: 評価 }
  formula.double: { displayName: Twice }
summaries:
  rounded: values.mean().round(1)
views:
  - { type: table, name: All, order: [file.name, note.rating, formula.double] }
  - { type: table, name: Top, sort: [{ property: rating, direction: DESC }], limit: 2 }
  - { type: cards, name: Worst, sort: [{ column: note.rating, direction: ASC }] }
  - { type: table, name: Author, filters: list(author).contains(this) }
  - name: Status
    groupBy: { property: status, direction: DESC }
    summaries: { rating: rounded, read: Latest }
  - { name: Broken, order: [formula.broken] }
  - { name: Misshapen, limit: many }
`;
const FILES = {
  "Bases/Books.base": BOOKS,
  "Books.md": "The category",
  "Ann.md": "![[Books.base#Author]]",
  "Book 10.md": book('rating: 5\nstatus: done\nauthor: "[[Ann]]"\nread: 2026-01-05'),
  "book 2.md": book("rating: 2\nstatus: [done]\nread: 2026-02-01"),
  "Draft.md": book("rating:"),
  "猫.md": `\uFEFF${book('rating: 4\nstatus: reading\nauthor: ["[[Ann|A]]"]').replaceAll("\n", "\r\n")}`,
  "Book Template.md": book(""),
};
const paths = (reply) => reply.rows.map((row) => row.path);

test("runs the first view, by path or by name", async (t) => {
  const v = await openVault(t, FILES);
  const reply = await v.call("query_base", { base: "Bases/Books.base" });
  assert.deepEqual(reply, {
    base: "Bases/Books.base",
    view: "All",
    views: ["All", "Top", "Worst", "Author", "Status", "Broken", "Misshapen"],
    columns: ["file.name", "rating", "formula.double"],
    displayNames: { rating: "評価", "formula.double": "Twice" },
    total: 4,
    rows: [
      { path: "book 2.md", "file.name": "book 2", rating: 2, "formula.double": 4 },
      { path: "Book 10.md", "file.name": "Book 10", rating: 5, "formula.double": 10 },
      { path: "Draft.md", "file.name": "Draft" },
      { path: "猫.md", "file.name": "猫", rating: 4, "formula.double": 8 },
    ],
  });
  assert.deepEqual(await v.call("query_base", { base: "books" }), reply);
});

test("sorts with empty values last, then applies the view's limit", async (t) => {
  const v = await openVault(t, FILES);
  const top = await v.call("query_base", { base: "![[Books.base#Top]]" });
  assert.deepEqual([paths(top), top.total, top.matched], [["Book 10.md", "猫.md"], 2, 4]);
  const worst = await v.call("query_base", { base: "Books", view: "worst" });
  assert.deepEqual(paths(worst), ["book 2.md", "猫.md", "Book 10.md", "Draft.md"]);
});

test("groups, with summaries for each group and for all", async (t) => {
  const v = await openVault(t, FILES);
  const reply = await v.call("query_base", { base: "Books#Status" });
  assert.deepEqual(paths(reply), ["猫.md", "book 2.md", "Book 10.md", "Draft.md"]);
  assert.deepEqual(
    reply.groups.map(({ total, summaries }) => [total, summaries.rating.rounded]),
    [
      [1, 4],
      [2, 3.5],
      [1, null],
    ],
  );
  assert.deepEqual(reply.summaries, { rating: { rounded: 3.7 }, read: { Latest: "2026-02-01" } });
  const second = await v.call("query_base", { base: "Books#Status", offset: 2, limit: 1 });
  assert.deepEqual(
    [second.groups.length, second.groups[0].total, second.totalGroups, second.next],
    [1, 2, 3, { offset: 3 }],
  );
});

test("every built-in summary", async (t) => {
  const note = (n, d, c) => `---\nn: ${n}\nd: ${d}\nc: ${c}\n---\n`;
  const v = await openVault(t, {
    "a.md": note(1, "2026-01-01", true),
    "b.md": note(1, "2026-01-03", true),
    "c.md": note(7, "", false),
    "d.md": note(7, "", ""),
    "e.md": "",
  });
  for (const [column, name, expected] of [
    ["n", "Average", 4],
    ["n", "Min", 1],
    ["n", "Max", 7],
    ["n", "Sum", 16],
    ["n", "Range", 6],
    ["n", "Median", 4],
    ["n", "Stddev", 3],
    ["d", "Earliest", "2026-01-01"],
    ["d", "Latest", "2026-01-03"],
    ["d", "Range", 172_800_000],
    ["c", "Checked", 2],
    ["c", "Unchecked", 1],
    ["d", "Empty", 3],
    ["d", "Filled", 2],
    ["n", "Unique", 2],
  ]) {
    const { summaries } = await v.call("query_base", {
      source: `views: [{summaries: {${column}: ${name}}}]`,
    });
    assert.equal(summaries[column][name], expected, name);
  }
  assert.match((await v.fail("query_base", { source: "views: [{summaries: {n: Mode}}]" })).message, /"Mode"/);
});

test("`this` is the argument, the embedding note or the base", async (t) => {
  const v = await openVault(t, FILES);
  const hers = ["Book 10.md", "猫.md"];
  assert.deepEqual(paths(await v.call("query_base", { base: "Books", view: "Author", this: "Ann" })), hers);
  assert.deepEqual(paths(await v.call("query_base", { base: "Ann" })), hers);
  assert.deepEqual(paths(await v.call("query_base", { base: "Books", view: "Author" })), []);
  assert.match(
    (await v.fail("query_base", { source: "filters: file.hasLink(this)" })).message,
    /argument `this`/,
  );
});

test("runs the base blocks of a note", async (t) => {
  const v = await openVault(t, {
    "a/Home.md": [
      "```yaml\nfilters: 'false'\n```\n",
      "```base\nfilters: file.folder == this.file.folder\n```\n",
      "> [!note]\n> ```base\n> filters:\n>   not:\n>     - file.inFolder('a')\n> views:\n>   - name: Rest\n> ```\n",
    ].join("\n"),
    "b.md": "",
  });
  const first = await v.call("query_base", { base: "Home" });
  assert.deepEqual([paths(first), first.blocks], [["a/Home.md"], 2]);
  assert.deepEqual(paths(await v.call("query_base", { base: "Home", block: 2 })), ["b.md"]);
  assert.deepEqual(paths(await v.call("query_base", { base: "Home", view: "Rest" })), ["b.md"]);
  assert.match((await v.fail("query_base", { base: "Home", block: 3 })).message, /no block 3/);
  assert.match((await v.fail("query_base", { base: "b" })).message, /neither holds/);
});

test("a fault in one view leaves the others alone", async (t) => {
  const v = await openVault(t, FILES);
  assert.match(
    (await v.fail("query_base", { base: "Books", view: "Broken" })).message,
    /View "Broken".*nope\(/,
  );
  assert.match((await v.fail("query_base", { base: "Books", view: "Misshapen" })).message, /limit/);
  assert.equal((await v.fail("query_base", { base: "Books", view: "Gone" })).views.length, 7);
});

test("a base that cannot be taken at its word is refused", async (t) => {
  const v = await openVault(t, { "a.md": "", "x/T.base": "", "y/T.base": "" });
  const chain = Object.fromEntries(Array.from({ length: 999 }, (_, n) => [`f${n}`, `formula.f${n + 1}`]));
  for (const [source, code] of [
    ["filter: file.hasTag('a')", "INVALID_QUERY"],
    ["limit: 1", "INVALID_QUERY"],
    ["just words", "INVALID_QUERY"],
    ["filters: {xor: [a]}", "UNSUPPORTED"],
    ["filters: {and: [1]}", "INVALID_QUERY"],
    ["filters: [", "INVALID_YAML"],
    [`a: ${"[".repeat(100_000)}`, "TOO_LARGE"],
    ["filters:\n  and:\n    - !done", "INVALID_YAML"],
    ["filters: &a {and: [*a]}", "TOO_LARGE"],
    ["filters: file.name.round() > 1", "INVALID_QUERY"],
    [`# ${"x".repeat(300_000)}`, "TOO_LARGE"],
    ["formulas: {a: formula.b, b: formula.a}\nfilters: formula.a", "INVALID_QUERY"],
    [JSON.stringify({ formulas: chain, filters: "formula.f0" }), "TOO_LARGE"],
  ])
    assert.equal((await v.fail("query_base", { source })).code, code, source.slice(0, 50));
  assert.equal((await v.fail("query_base", {})).code, "INVALID_ARGUMENT");
  assert.equal((await v.fail("query_base", { base: "T" })).code, "AMBIGUOUS");
  assert.equal((await v.call("query_base", { base: "x/T" })).total, 3);
});

test("a note that a filter cannot judge is left out and reported, also under `not`", async (t) => {
  const v = await openVault(t, {
    "a.md": "---\nn: 1\n---\n",
    "b.md": "---\nn: 9\n---\n",
    "odd.md": "---\nn: high\n---\n",
  });
  const reply = await v.call("query_base", { source: "filters: {not: [n > 5]}" });
  assert.deepEqual(
    [paths(reply), reply.problems.total, reply.problems.first[0].path],
    [["a.md"], 1, "odd.md"],
  );
  const settled = await v.call("query_base", { source: `filters: {or: [n > 5, n == "high"]}` });
  assert.deepEqual([paths(settled), settled.problems], [["b.md", "odd.md"], undefined]);
});

test("hidden and excluded files are no rows, and edits show at once", async (t) => {
  const files = { "a.md": "", "Old/b.md": "", "Private/c.md": "---\npin: 1234\n---\n[[a]]", "p.png": "x" };
  const settings = { ".obsidian/app.json": '{"userIgnoreFilters":["Old/"]}' };
  const v = await openVault(t, { ...files, ...settings }, { hiddenPaths: ["Private"] });
  const source = `formulas: {x: 'file("Private/c").properties.pin'}\nviews: [{order: [formula.x, file.backlinks, path]}]`;
  assert.deepEqual((await v.call("query_base", { source })).rows, [{ path: "a.md" }, { path: "p.png" }]);
  await v.vault.update("a", () => "---\npath: mine\n---\n");
  assert.deepEqual((await v.call("query_base", { source })).rows[0], { path: "a.md", "note.path": "mine" });
});

test("pages hold every row once, and a huge cell is cut", async (t) => {
  const notes = Array.from({ length: 120 }, (_, n) => [
    `n${n}.md`,
    `---\ntext: ${"語".repeat(n ? 200 : 40_000)}\n---\n`,
  ]);
  const v = await openVault(t, Object.fromEntries(notes));
  const rows = [];
  for (let next = { offset: 0 }; next;) {
    const text = await v.text("query_base", { source: "```base\nviews: [{order: [text]}]\n```", ...next });
    assert.ok(Buffer.byteLength(text) <= 25_000);
    rows.push(...JSON.parse(text).rows);
    next = JSON.parse(text).next;
  }
  assert.deepEqual(
    paths({ rows }),
    notes.map(([path]) => path),
  );
  assert.equal(rows[0].text.truncated, true);
});

test("links follow edits, new namesakes and deletions", async (t) => {
  const v = await openVault(t, { "s.md": "[[N]]", "deep/N.md": "", "M.md": "" });
  const source = `filters: file.name == "s"\nformulas: {to: "file.links[0].asFile().path"}\nviews: [{order: [formula.to]}]`;
  const target = async () => (await v.call("query_base", { source })).rows[0]["formula.to"];
  assert.equal(await target(), "deep/N.md");
  await v.vault.create("N.md", "");
  assert.equal(await target(), "N.md");
  await v.call("delete_note", { note: "N.md" });
  assert.equal(await target(), "deep/N.md");
  await v.vault.update("s", () => "[[M]]");
  assert.equal(await target(), "M.md");
});

test("a column, sort or group may name a nested property", async (t) => {
  const v = await openVault(t, {
    "a.md": "---\nhealth:\n  Sleep: {hours: 8}\n---\n",
    "b.md": "---\nhealth.sleep.hours: 6\nhealth: {sleep: {hours: 1}}\n---\n",
    "c.md": "---\nhealth: fine\n---\n",
  });
  const source = "views:\n  - order: [note.health.sleep.hours]\n    sort: [health.sleep.hours]";
  assert.deepEqual((await v.call("query_base", { source })).rows, [
    { path: "b.md", "health.sleep.hours": 6 },
    { path: "a.md", "health.sleep.hours": 8 },
    { path: "c.md" },
  ]);
});

test("groupOrder orders the groups that it lists, and hides the rest", async (t) => {
  const values = { a: "Doing", b: "[Todo]", c: "", d: "Dropped", e: '"[[a|first]]"', f: "2027-05-06" };
  const v = await openVault(
    t,
    Object.fromEntries(
      Object.entries(values).map(([name, value]) => [`${name}.md`, `---\nstage: ${value}\n---\n`]),
    ),
  );
  const shown = async (settings) => {
    const { rows, matched } = await v.call("query_base", {
      source: `views: [{groupBy: stage, ${settings}}]`,
    });
    return [rows.map(({ path }) => path[0]).join(""), matched];
  };
  assert.deepEqual(await shown('groupOrder: [Todo, null, "[[a]]", 2027-05-06, Doing]'), ["bcefa", 6]);
  assert.deepEqual(await shown("groupOrder: [Dropped], limit: 1"), ["d", 6]);
  assert.deepEqual(await shown("groupOrder: []"), ["", 6]);
});
