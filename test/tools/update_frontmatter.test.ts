import assert from "node:assert/strict";
import { test } from "node:test";
import { openVault } from "../support/vault.ts";

const types = {
  Rating: "number",
  read: "checkbox",
  code: "text",
  due: "date",
  cast: "multitext",
  "og.url": "text",
};
const ID = "1734567890123456789";
const note = (yaml) => `---\n${yaml}\n---\nx\n`;
const open = (t, yaml) =>
  openVault(t, { ".obsidian/types.json": JSON.stringify({ types }), "n.md": note(yaml) });

const EDITS = [
  ["rating: 1", { rating: "6" }, "rating: 6"],
  ["a: 1", { read: "True", code: 42 }, 'a: 1\nread: true\ncode: "42"'],
  ["a: 1", { cast: "[[2027]]", due: null }, 'a: 1\ncast:\n  - "[[2027]]"\ndue: null'],
  ["count: 1\nv: 1.9\nok: false", { count: "2", v: "1.10", ok: "true" }, 'count: 2\nv: "1.10"\nok: true'],
  ["due: someday", { due: "someday" }, "due: someday"],
  ["tags:\n  - old", { tags: '["red","青"]' }, "tags:\n  - red\n  - 青"],
  ["Tags: [old]", { tags: "#red, blue" }, "Tags: [red, blue]"],
  ["tags: [old]", { tags: "[red, blue]" }, "tags: [red, blue]"],
  ["a: 1", { aliases: "Doe, Jane" }, "a: 1\naliases:\n  - Doe, Jane"],
  ["own: [a]", { own: "b" }, "own: [b]"],
  [
    "day:\n  mood: 2 # low\n  sleep: 7",
    { "day.mood": "4", "Day.km": 3 },
    "day:\n  mood: 4 # low\n  sleep: 7\n  km: 3",
  ],
  ["a: 1", { "b.c.d": 1, "b.e": 2 }, "a: 1\nb:\n  c:\n    d: 1\n  e: 2"],
  ["dc.title: a", { "dc.title": "b", "dc.by": "c" }, "dc.title: b\ndc.by: c"],
  ["a: 1", { "og.url": "u", "No. of pages": 3 }, "a: 1\nog.url: u\nNo. of pages: 3"],
  ["a: 1", { "__proto__.x": 1 }, "a: 1\n__proto__:\n  x: 1"],
  [`post: ${ID}`, { post: ID }, `post: ${ID}`],
  [`post: ${ID}`, { post: `${ID}1` }, `post: ${ID}1`],
  ["a: 1", { rating: ID, post: ID, mol: 6.02e23 }, `a: 1\nrating: ${ID}\npost: "${ID}"\nmol: 6.02e+23`],
  [`m:\n  id: ${ID}\n  ${ID}: 1`, { [`m.${ID}`]: 2 }, `m:\n  id: ${ID}\n  ${ID}: 2`],
];

test("a value takes its property's type, and a dotted key reaches a nested one", async (t) => {
  const v = await open(t, "");
  for (const [before, set, after] of EDITS) {
    v.write({ "n.md": note(before) });
    await v.call("update_frontmatter", { note: "n", set });
    assert.equal(v.files()["n.md"], note(after));
  }
});

test("a value that cannot be kept as meant is refused", async (t) => {
  const v = await open(t, "a: 1\ntags: [old]");
  const sets = [
    { rating: "high" },
    { read: 1 },
    { code: ["a"] },
    { due: "soon" },
    { tags: '["a", "b"' },
    { "a.b": 1 },
    { ids: [Number(ID)] },
  ];
  for (const set of [...sets, `{"post":${ID}}`])
    assert.equal((await v.fail("update_frontmatter", { note: "n", set })).code, "INVALID_ARGUMENT");
  assert.equal(v.files()["n.md"], note("a: 1\ntags: [old]"));
});

test("a dotted key removes one nested value, and a name's case can be changed", async (t) => {
  const v = await open(t, "day:\n  mood: 2\n  sleep: 7\nState: a");
  const change = { set: { state: "a" }, remove: ["day.mood", "day.gone", "State"] };
  assert.deepEqual((await v.call("update_frontmatter", { note: "n", ...change })).notFound, ["day.gone"]);
  assert.equal(v.files()["n.md"], note("day:\n  sleep: 7\nstate: a"));
});

test("a long id is read with every digit by both YAML readers", async (t) => {
  for (const more of ["", "\nnested: { a: 1 }"]) {
    const v = await open(t, `post: ${ID}\nids: [-${ID}, 9007199254740991]${more}`);
    const { post, ids } = (await v.call("read_note", { note: "n" })).frontmatter;
    assert.deepEqual([post, ids], [ID, [`-${ID}`, 9007199254740991]]);
  }
});
