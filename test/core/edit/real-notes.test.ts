import assert from "node:assert/strict";
import { test } from "node:test";
import { stringify } from "yaml";
import { setProperties } from "../../../core/edit/properties.ts";
import { parseNote } from "../../../core/markdown/parse.ts";
import { seeded } from "../../support/random.ts";
import { openVault } from "../../support/vault.ts";

const SETTINGS = '\n\n\n%% kanban:settings\n```\n{"kanban-plugin":"board"}\n```\n%%';
const board = (lanes: string, more = "") => `---\nkanban-plugin: board\n${more}---\n\n${lanes}${SETTINGS}`;
const drawing = (text: string) =>
  `---\nexcalidraw-plugin: parsed\n---\n${text}\n\n# Excalidraw Data\n## Text Elements\nhi ^a\n\n%%\n## Drawing\n%%`;

type Case = [name: string, before: string, tool: string, args: object, after: string];

const EDITS: Case[] = [
  [
    "a card joins a board's last lane",
    board("## Done\n\n- [x] a"),
    "append_to_note",
    { heading: "Done", content: "- [x] b" },
    board("## Done\n\n- [x] a\n- [x] b"),
  ],
  [
    "a new lane goes above a board's settings",
    board("## A"),
    "append_to_note",
    { heading: "B", content: "- [ ] b" },
    board("## A\n\n## B\n\n- [ ] b"),
  ],
  [
    "replacing the last lane keeps the settings",
    board("## A\n\n- [ ] a"),
    "edit_section",
    { heading: "A", mode: "replace", content: "- [ ] b" },
    board("## A\n\n- [ ] b"),
  ],
  [
    "settings that are written back are not doubled",
    board("## A\n\n- [ ] a"),
    "edit_section",
    { heading: "A", mode: "replace", content: `- [ ] b${SETTINGS}` },
    board("## A\n\n- [ ] b"),
  ],
  [
    "a board's tags go in its properties",
    board("## A"),
    "update_tags",
    { addTags: ["x"] },
    board("## A", "tags:\n  - x\n"),
  ],
  ["text goes above a drawing's data", drawing("a"), "append_to_note", { content: "b" }, drawing("a\n\nb")],
  [
    "a divider stays last in its section",
    "## A\n- a\n\n---\n## B\n",
    "append_to_note",
    { heading: "A", content: "- b" },
    "## A\n- a\n- b\n\n---\n## B\n",
  ],
  [
    "a divider stays last in an empty section",
    "## A\n\n---\n## B\n",
    "append_to_note",
    { heading: "A", content: "b" },
    "## A\n\nb\n\n---\n## B\n",
  ],
  [
    "a rule that underlines a heading stays first",
    "## A\n---\n## B\n",
    "append_to_note",
    { heading: "A", content: "b" },
    "## A\n---\n\nb\n\n## B\n",
  ],
  [
    "entries that end in rules stay apart",
    "## A\na\n\n---\n## B\n",
    "append_to_note",
    { heading: "A", content: "b\n\n---" },
    "## A\na\n\n---\n\nb\n\n---\n\n## B\n",
  ],
  [
    "items take the bullet of their list",
    "* a\r\n\t- k\r\n",
    "append_to_note",
    { content: "- b\n\t- c\n- d" },
    "* a\r\n\t- k\r\n* b\r\n\t- c\r\n* d\r\n",
  ],
  ["so does a first item", "+ a\n", "edit_section", { mode: "prepend", content: "- b" }, "+ b\n+ a\n"],
  [
    "so does a sibling",
    "* a ^x\n* c\n",
    "edit_section",
    { block: "x", mode: "append", content: "- b" },
    "* a ^x\n* b\n* c\n",
  ],
  [
    "a row joins a table in a callout",
    "> [!note]\n> |a|\n> |-|\n",
    "append_to_note",
    { content: "> |1|" },
    "> [!note]\n> |a|\n> |-|\n> |1|\n",
  ],
  [
    "a reworded task keeps its checkbox",
    "- [x] a ^x\n",
    "edit_section",
    { block: "x", mode: "replace", content: "b" },
    "- [x] b ^x\n",
  ],
  [
    "a heading is found without its emoji",
    "## 🗓️ 予定\na\n",
    "append_to_note",
    { heading: "予定", content: "b" },
    "## 🗓️ 予定\na\n\nb\n",
  ],
  [
    "a heading is found without its brackets and id",
    "## 【予定】 ^p\na\n",
    "append_to_note",
    { heading: "予定", content: "b" },
    "## 【予定】 ^p\na\n\nb\n",
  ],
  [
    "a fuzzy match ends on the character that was quoted",
    "予算は1000円です。",
    "replace_in_note",
    { oldText: "予算は100円", newText: "予算は200円", fuzzy: true },
    "予算は200円です。",
  ],
  [
    "a nested mapping keeps its comments and quotes",
    "---\nm:\n  a: 1 # keep\n  b: '2'\n  c: 0\nz: 1\n---\n",
    "update_frontmatter",
    { set: { m: { a: 1, b: "3", d: [4] }, y: 2 } },
    "---\nm:\n  a: 1 # keep\n  b: '3'\n  d:\n    - 4\nz: 1\ny: 2\n---\n",
  ],
  [
    "a property is set in the note's own case",
    "---\nStatus: a\n---\n",
    "update_frontmatter",
    { set: { status: "b" } },
    "---\nStatus: b\n---\n",
  ],
  [
    "unless that spelling is removed",
    "---\nStatus: a\n---\n",
    "update_frontmatter",
    { set: { status: "a" }, remove: ["Status"] },
    "---\nstatus: a\n---\n",
  ],
  [
    "a task with children is not deleted",
    "- [ ] a 🏁 delete\n\t- [ ] b\n",
    "update_task",
    { line: 1, status: "done" },
    "- [x] a 🏁 delete ✅ DAY\n\t- [ ] b\n",
  ],
];

const REFUSALS: Case[] = [
  [
    "C# is not C++",
    "## C++\na\n",
    "edit_section",
    { heading: "C#", mode: "replace", content: "b" },
    "HEADING_NOT_FOUND",
  ],
  [
    "more is not less",
    "## < 5 min\na\n",
    "edit_section",
    { heading: "> 5 min", mode: "replace", content: "b" },
    "HEADING_NOT_FOUND",
  ],
  [
    "one emoji is not another",
    "## ❌ Ideas\na\n",
    "edit_section",
    { heading: "✅ Ideas", mode: "replace", content: "b" },
    "HEADING_NOT_FOUND",
  ],
  [
    "a fuzzy match would cut a link",
    "see [[Project Plan]] now",
    "replace_in_note",
    { oldText: "see Project Plan", newText: "see Map", fuzzy: true },
    "TEXT_NOT_FOUND",
  ],
  [
    "an open formula would swallow a heading",
    "## A\n## B\n$$\nx\n$$\n",
    "append_to_note",
    { heading: "A", content: "$$\ny" },
    "INVALID_ARGUMENT",
  ],
  [
    "a second frontmatter",
    "---\na: 1\n---\nx\n",
    "edit_section",
    { mode: "prepend", content: "---\nb: 2\n---\ny" },
    "INVALID_ARGUMENT",
  ],
  [
    "frontmatter too large to edit",
    `---\nl:\n${"- a\n".repeat(20_000)}---\n`,
    "update_frontmatter",
    { set: { a: 1 } },
    "TOO_LARGE",
  ],
];

test("edits fit the notes that people and plugins write", async (t) => {
  const v = await openVault(t, Object.fromEntries(EDITS.map(([, before], index) => [`${index}.md`, before])));
  for (const [index, [name, , tool, args, after]] of EDITS.entries()) {
    await v.call(tool, { note: `${index}.md`, ...args });
    assert.equal(v.files()[`${index}.md`].replace(/\d{4}-\d\d-\d\d/, "DAY"), after, name);
  }
});

test("edits that would harm a note are refused", async (t) => {
  const files = Object.fromEntries(REFUSALS.map(([, before], index) => [`${index}.md`, before]));
  const v = await openVault(t, files);
  for (const [index, [name, , tool, args, code]] of REFUSALS.entries()) {
    assert.equal((await v.fail(tool, { note: `${index}.md`, ...args })).code, code, name);
  }
  assert.deepEqual(v.files(), files);
});

test("an edit that unfences the frontmatter says so", async (t) => {
  const v = await openVault(t, { "n.md": "---\na: 1\n---\ntext\n" });
  const reply = await v.call("edit_section", { note: "n", line: 3, mode: "replace", content: "x" });
  assert.match(reply.yamlProblem.message, /closing ---/);
});

test("secrets in properties and recurring tasks stay whole", async (t) => {
  const task = "- [ ] pay ==pin== 🔁 every day 📅 2027-01-01\n";
  const v = await openVault(t, { "n.md": `---\npw: ==a"b==\n---\n${task}` }, { hideSecrets: true });
  await v.call("update_frontmatter", { note: "n", set: { pw: "[SECRET:1] old" } });
  assert.match((await v.fail("update_task", { note: "n", line: 4, status: "done" })).message, /recurs/);
  assert.equal(v.files()["n.md"], `---\npw: ==a"b== old\n---\n${task}`);
});

test("the first page of a note with long frontmatter cannot replace the note", async (t) => {
  const text = `---\nlong: ${"x".repeat(5000)}\n---\n${"line of text\n\n".repeat(1150)}`;
  const v = await openVault(t, { "n.md": text });
  const { content, truncated } = await v.call("read_note", { note: "n", raw: true });
  assert.ok(truncated);
  assert.equal((await v.fail("write_note", { path: "n", content, overwrite: true })).code, "WOULD_TRUNCATE");
});

test("any nested mapping can be set over any other", () => {
  for (let seed = 1; seed <= Number(process.env.FUZZ_RUNS ?? 300); seed++) {
    const random = seeded(seed);
    const value = (depth: number): unknown =>
      depth > 0 && random.chance(0.5)
        ? Object.fromEntries(random.some(0, 3, () => [random.pick(["a", "b", "c", "1"]), value(depth - 1)]))
        : random.pick([1, null, "x", "a: b", "l\nm", [], ["p"], ["p", "q"], [{ k: 1 }]]);
    const yaml = stringify(
      { m: value(3), ...(random.chance(0.5) && { z: 1 }) },
      { aliasDuplicateObjects: false },
    );
    const note = parseNote(`---\n${yaml}---\nbody`.replaceAll("\n", random.pick(["\n", "\r\n"])));
    const set = { m: value(3), y: 2 };
    const edited = parseNote(setProperties(note, set).text);
    assert.deepEqual(edited.properties, { ...note.properties, ...set }, yaml);
  }
});
