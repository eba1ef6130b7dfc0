import assert from "node:assert/strict";
import { test } from "node:test";
import { parse } from "yaml";
import { setProperties } from "../../../core/edit/properties.ts";
import { editProperty } from "../../../core/edit/property.ts";
import { parseNote } from "../../../core/markdown/parse.ts";
import { type Random, seeded } from "../../support/random.ts";
import { asSaved, isInsertion } from "./_notes.ts";

const note = (yaml) => `---\n${yaml}\n---\nx\n`;
const edit = (text, set, remove?) => setProperties(parseNote(text), set, remove).text;

const CASES = [
  [
    "other properties keep their spelling",
    '# why\nup: "[[Hub]]"  # parent\ndue: 2027-02-03\nzip: 00123\ntmp: 1',
    { done: true },
    ["tmp"],
    '# why\nup: "[[Hub]]"  # parent\ndue: 2027-02-03\nzip: 00123\ndone: true',
  ],
  [
    "a value keeps its quotes, gap and comment",
    "a:   'x'  # note\nb: \"y\"",
    { a: "it's", b: "z" },
    [],
    "a:   'it''s'  # note\nb: \"z\"",
  ],
  ["an equal value is left as written", "zip: 0x10\na: 1", { zip: 16, a: 2 }, [], "zip: 0x10\na: 2"],
  [
    "a list keeps the items that stay",
    "l:\n    - a # first\n    # aside\n    - b\n    - c",
    { l: ["z", "a", "c", "d"] },
    [],
    "l:\n    - z\n    - a # first\n    # aside\n    - c\n    - d",
  ],
  ["a flow list stays one", "l: [ a,b ] # c", { l: ["a", "b", "x, y"] }, [], 'l: [ a,b,"x, y" ] # c'],
  ["a new list is indented like the others", "l:\n- a", { m: ["b"] }, [], "l:\n- a\nm:\n- b"],
  ["a scalar becomes a list", "a: x # c\nb: 1", { a: ["[[L]]"] }, [], 'a: # c\n  - "[[L]]"\nb: 1'],
  ["a list becomes a scalar", "a: # c\n  - x\n# on b\nb: 1", { a: 2 }, [], "a: 2 # c\n# on b\nb: 1"],
  ["an empty value is filled", "a:\nb: # c\nc:  ", { a: 1, b: 2, c: 3 }, [], "a: 1\nb: 2 # c\nc: 3"],
  [
    "a block scalar is replaced whole",
    "a: |\n  one\n\n  two\n\nb: 1",
    { a: "x\n---\ny" },
    [],
    'a: "x\\n---\\ny"\n\nb: 1',
  ],
  [
    "a removed list leaves the comment on the next key",
    "a:\n  - x\n  - \n# on b\nb: 1",
    {},
    ["a"],
    "# on b\nb: 1",
  ],
  ["null is a value", "a: 1", { a: null, b: null }, [], "a: null\nb: null"],
  [
    "text that looks like something else is quoted",
    "k: 1",
    { a: "007", b: "true", c: "#x", d: "a: b", e: "2027-02-03" },
    [],
    'k: 1\na: "007"\nb: "true"\nc: "#x"\nd: "a: b"\ne: 2027-02-03',
  ],
  [
    "templates are left alone",
    "made: {{date}} {{time:HH:mm}}\nby: <% tp.user %>\nat: {{date}}",
    { at: "now", n: 1 },
    [],
    "made: {{date}} {{time:HH:mm}}\nby: <% tp.user %>\nat: now\nn: 1",
  ],
  [
    "JSON stays JSON",
    '{\n  "a": 1,\n  "b": [1, 2],\n  "c": 3\n}',
    { b: ["x"], d: "y" },
    ["c"],
    '{\n  "a": 1,\n  "b": ["x"],\n  "d": "y"\n}',
  ],
  ["an indented mapping stays indented", "  a: 1", { b: { c: 2 } }, [], "  a: 1\n  b:\n    c: 2"],
];
for (const [name, yaml, set, remove, expected] of CASES) {
  test(name, () => {
    assert.equal(edit(note(yaml), set, remove), note(expected));
    const windows = (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`;
    assert.equal(edit(windows(note(yaml)), set, remove), windows(note(expected)));
  });
}

test("frontmatter is created behind a BOM and above a tag line", () => {
  assert.equal(edit("\uFEFF#a\r\n", { n: 1 }), "\uFEFF---\r\nn: 1\r\n---\r\n#a\r\n");
});

test("the empty block stays when the body would become frontmatter", () => {
  assert.equal(edit("---\na: 1\n---\n---\nb: 2\n---\n", {}, ["a"]), "---\n---\n---\nb: 2\n---\n");
});

test("invalid YAML is refused with its line", () => {
  assert.throws(() => edit(note("a: 1\ntitle: Plan: two"), { n: 1 }), {
    code: "INVALID_YAML",
    message: /line 3/,
  });
});

test("an edit that would change another property through an anchor is refused", () => {
  assert.throws(() => edit(note("a: &x [1]\nb: *x"), { a: [1, 2] }), { code: "UNSUPPORTED" });
});

test("a value that nests without end is refused", () => {
  assert.throws(() => edit("", { a: JSON.parse("[".repeat(3000) + "]".repeat(3000)) }), {
    code: "TOO_LARGE",
  });
});

test("a key cannot be both set and removed", () => {
  assert.throws(() => edit("", { a: 1 }, ["a"]), { code: "INVALID_ARGUMENT" });
});

test("one property is added to at either end", () => {
  const parsed = parseNote(note("l: [a]\ns: mid\nn: 1"));
  const after = (key, mode, value) => parseNote(editProperty(parsed, key, mode, value).text).properties[key];
  assert.deepEqual(after("l", "append", "b"), ["a", "b"]);
  assert.deepEqual(after("l", "prepend", ["y", "z"]), ["y", "z", "a"]);
  assert.equal(after("s", "prepend", "pre "), "pre mid");
  assert.equal(after("s", "append", "day"), "mid day");
  assert.equal(after("s", "append", ", late"), "mid, late");
  assert.equal(after("s", "prepend", "予算"), "予算mid");
  assert.deepEqual(after("l", "append", '["b","c"]'), ["a", "b", "c"]);
  assert.deepEqual(after("l", "replace", "[[x]]"), ["[[x]]"]);
  assert.deepEqual(after("l", "append", "[[2027]]"), ["a", "[[2027]]"]);
  assert.deepEqual(
    [after("n", "replace", "5"), after("n", "replace", "true"), after("s", "replace", "5")],
    [5, "true", "5"],
  );
  assert.equal(after("constructor", "append", "new"), "new");
  assert.throws(() => after("n", "append", "x"), { code: "INVALID_ARGUMENT" });
});

const PIECES = [
  "a",
  "予算",
  " ",
  "\n",
  "\r",
  "\t",
  ": ",
  "#",
  " #",
  "-",
  "---",
  "...",
  "[[x]]",
  "{{d}}",
  ",",
  '"',
  "'",
  "\\",
  "null",
  "1",
  "~",
  "|",
  "&",
  "*",
  "!",
  "%",
  "?",
  "🍣",
  "\u3000",
  "\u2028",
  "\u0085",
  "\0",
  "__proto__",
  "<<",
];
const randomText = (random: Random) => random.some(0, 4, () => random.pick(PIECES)).join("");
function randomValue(random: Random, depth = 0) {
  const kind = random.int(0, depth < 2 ? 5 : 3);
  if (kind === 0) return random.pick([null, true, false, 0, -1.5, 1e21, 123456789012]);
  if (kind <= 3) return randomText(random);
  if (kind === 4) return random.some(0, 3, () => randomValue(random, depth + 1));
  return Object.fromEntries(
    random.some(0, 2, () => [`${randomText(random)}k`, randomValue(random, depth + 1)]),
  );
}
const VALUES = [
  " 1",
  "",
  " # c",
  " 'q'  # c",
  ' "d"',
  " [a, 'b']",
  " []",
  " {x: 1}",
  "\n  - a\n  - b # c",
  "\n- a\n-",
  "\n  x: 1\n  y:\n    - z",
  " |+\n  kept\n",
  " >-\n  folded\n  text",
  " two\n  lines",
  "\n  below",
  " [\n  a, # c\n  b\n  ]",
];
const randomEntries = (random: Random) =>
  random.some(
    1,
    4,
    (index) => `k${index}:${random.pick(VALUES)}\n${random.pick(["", "", "# note\n", "\n"])}`,
  );

test("what is set reads back, and the other entries keep their bytes", () => {
  const random = seeded(1);
  for (let round = 0; round < 1500; round++) {
    const entries = randomEntries(random);
    const at = random.int(0, entries.length - 1);
    const value = randomValue(random);
    const edited = edit(`---\n${entries.join("")}---\nx`, { [`k${at}`]: value });
    assert.ok(edited.startsWith(`---\n${entries.slice(0, at).join("")}k${at}:`), edited);
    assert.ok(edited.endsWith(`${entries.slice(at + 1).join("")}---\nx`), edited);
    assert.deepEqual(parse(edited.slice(4, -5))[`k${at}`], value, edited);
  }
});

test("setting a new property and removing it restores the bytes", () => {
  const random = seeded(2);
  for (let round = 0; round < 1500; round++) {
    const yaml = random.chance(0.8)
      ? randomEntries(random).join("")
      : random.pick(["\n", "# c\n", "{}\n", '{"a":1}\n', '{\n  "a": 1\n}\n']);
    const text = asSaved(
      random,
      random.chance(0.1) ? random.pick(["", "x\n", "---\n"]) : `---\n${yaml}---\n${random.pick(["", "x\n"])}`,
    );
    const key = randomText(random).replace(/^a?$/, "new");
    const edited = edit(text, { [key]: randomValue(random) });
    assert.ok(isInsertion(text, edited), JSON.stringify([text, edited]));
    assert.equal(edit(edited, {}, [key]), text);
  }
});
