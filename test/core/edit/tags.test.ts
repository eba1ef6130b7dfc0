import assert from "node:assert/strict";
import { test } from "node:test";
import { editTags } from "../../../core/edit/tags.ts";
import { parseNote } from "../../../core/markdown/parse.ts";
import { seeded } from "../../support/random.ts";
import { randomNote } from "./_notes.ts";

const edit = (text, change, style = "line") => editTags(parseNote(text), change, style);

for (const [name, text, change, expected, style] of [
  ["a new tag line", "a\n", { add: ["x", "#y", "X"] }, "#x #y\n\na\n"],
  [
    "behind a BOM, with CRLF",
    "\uFEFF#ideas\r\n\r\nbody\r\n",
    { add: ["later"] },
    "\uFEFF#ideas #later\r\n\r\nbody\r\n",
  ],
  ["below frontmatter", "---\nid: 7\n---\nx", { add: ["a"] }, "---\nid: 7\n---\n#a\n\nx"],
  ["below frontmatter that ends the note", "---\nid: 7\n---", { add: ["a"] }, "---\nid: 7\n---\n#a"],
  [
    "in the frontmatter's list",
    "---\ntags:\n  - blue\n---\nx\n",
    { add: ["red"] },
    "---\ntags:\n  - blue\n  - red\n---\nx\n",
  ],
  ["in an empty property of any case", "---\nTags:\n---\n", { add: ["a"] }, "---\nTags:\n  - a\n---\n"],
  [
    "in a flow list",
    '---\ntags: ["#a", "{{x}}", "b"]\n---\n',
    { add: ["c"], remove: ["B"] },
    '---\ntags: ["#a", "{{x}}", "c"]\n---\n',
  ],
  [
    "an old comma list becomes a list",
    "---\ntags: a, b\n---\n",
    { add: ["c"] },
    "---\ntags:\n  - a\n  - b\n  - c\n---\n",
  ],
  ["by tagStyle", "x\n", { add: ["a"] }, "---\ntags:\n  - a\n---\nx\n", "frontmatter"],
  ["an existing line outranks tagStyle", "#a\nx\n", { add: ["b"] }, "#a #b\nx\n", "frontmatter"],
  [
    "removal reaches both places",
    "---\ntags: [a, b]\n---\n#a\u3000#c #d\n",
    { remove: ["#A", "d"] },
    "---\ntags: [b]\n---\n#c\n",
  ],
  ["a nested tag outlives its parent", "#a #a/b\n", { remove: ["a"] }, "#a/b\n"],
  [
    "set outranks add and remove",
    "#a #b\n\nx",
    { set: ["b", "c", "a"], add: ["z"], remove: ["b"] },
    "#b #c #a\n\nx",
  ],
  ["the last tag takes the line along", "#a\n\n\nx #b\n", { set: [] }, "\nx #b\n"],
  ["what a tag cannot hold is dropped", "", { add: ["two words", "a\n#b"] }, "#twowords #ab\n"],
  ["a decomposed tag is the same tag", "#カ\u3099イド #b\n", { remove: ["ガイド"] }, "#b\n"],
  [
    "broken YAML without tags does not matter",
    "---\na: b: c\n---\nx",
    { add: ["t"] },
    "---\na: b: c\n---\n#t\n\nx",
  ],
] as const) {
  test(`tags: ${name}`, () => assert.equal(edit(text, change, style).text, expected));
}

test("tags that remain in the body are reported", () => {
  const { tags, bodyTags } = edit("#a #b\n\nsee #a %% #c %%\n", { remove: ["a"] });
  assert.deepEqual({ tags, bodyTags }, { tags: ["b"], bodyTags: ["a"] });
});

test("the body never becomes the head unnoticed", () => {
  for (const body of ["#b\n", "---\nk: v\n---\n"]) {
    const { text, warning, tags } = edit(`#a\n\n${body}`, { set: [] });
    assert.deepEqual([text, tags], [`\n${body}`, []]);
    assert.match(warning, /blank line/);
  }
  const { warning, tags } = edit("---\nk: v\n---\n#a\n\n#b\n", { set: [] });
  assert.deepEqual(tags, ["b"]);
  assert.match(warning, /now the note's tag line/);
});

test("a number is no tag, and tags in broken YAML are not guessed at", () => {
  assert.throws(() => edit("x", { add: ["2027"] }), { code: "INVALID_ARGUMENT", message: /2027/ });
  assert.throws(() => edit("---\ntags: [a\n---\n", { add: ["b"] }), { code: "INVALID_YAML" });
});

test("tags read back and the body keeps its bytes", () => {
  const random = seeded(3);
  const bodyOf = (text) => text.slice(parseNote(text).bodyStart);
  for (let round = 0; round < 500; round++) {
    const text = randomNote(random);
    const set = ["読書/小説", "a", "tag", "true", "🍣", "1e3"].filter(() => random.chance(0.5));
    const edited = edit(text, { set }, random.pick(["line", "frontmatter"])).text;
    assert.deepEqual(parseNote(edited).tagNames.toSorted(), set.toSorted(), edited);
    assert.equal(bodyOf(edited), bodyOf(text));
    assert.equal(edit(edit(text, { add: ["fresh"] }).text, { remove: ["fresh"] }).text, text);
  }
});
