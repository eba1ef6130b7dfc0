import assert from "node:assert/strict";
import { test } from "node:test";
import { appendToNote } from "../../../core/edit/append.ts";
import { overwriteNote } from "../../../core/edit/overwrite.ts";
import { editPart } from "../../../core/edit/part.ts";
import { parseNote } from "../../../core/markdown/parse.ts";
import { seeded } from "../../support/random.ts";
import { isInsertion, randomBlock, randomNote } from "./_notes.ts";

const windows = (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`;
const append = (text, content, heading?) => appendToNote(parseNote(text), content, heading);
const edit = (text, target, mode, content) => editPart(parseNote(text), target, mode, content).text;

/** Checks an edit on a clean note, and on the same note with a BOM and CRLF. */
function check(name, text, expected, run) {
  test(name, () => {
    assert.equal(run(text), expected);
    if (text.includes("\n")) assert.equal(run(windows(text)), windows(expected));
  });
}

for (const [name, text, content, heading, expected] of [
  ["a paragraph", "a\n", "b\n", undefined, "a\n\nb\n"],
  ["no final newline", "a", "b", undefined, "a\n\nb"],
  ["a final blank line is used", "a\n\n", "b", undefined, "a\n\nb\n"],
  ["an empty note", "", "b", undefined, "b\n"],
  ["only frontmatter", "---\na: 1\n---", "b", undefined, "---\na: 1\n---\nb"],
  ["only a tag line", "#t\n", "b", undefined, "#t\n\nb\n"],
  [
    "not glued to the next heading",
    "## Mon\nrun\n## Tue\n",
    "swim",
    "Mon",
    "## Mon\nrun\n\nswim\n\n## Tue\n",
  ],
  ["an empty section", "## Log\n\n## Later\n", "- met", "Log", "## Log\n\n- met\n\n## Later\n"],
  ["a rule underlines nothing", "a\n", "---", undefined, "a\n\n---\n"],
  [
    "an item joins the list",
    "# L\n- a\n\n  more\n\n\n# M\n",
    "- [ ] b",
    "L",
    "# L\n- a\n\n  more\n- [ ] b\n\n\n# M\n",
  ],
  ["an item joins a quoted list", "> - a\n", "> - b", undefined, "> - a\n> - b\n"],
  ["an item goes above its list's id", "- a\n\n^l\n", "- b", undefined, "- a\n- b\n\n^l\n"],
  ["a paragraph does not", "- a\n", "b", undefined, "- a\n\nb\n"],
  ["a row joins the table", "|a|\n|-|\n", "|1|", undefined, "|a|\n|-|\n|1|\n"],
  ["a table does not", "|a|\n|-|\n", "|b|\n|-|", undefined, "|a|\n|-|\n\n|b|\n|-|\n"],
  ["a quote swallows nothing", "> q\n", "b", undefined, "> q\n\nb\n"],
  ["an open fence is closed", "~~~~js\n- code\n", "- b", undefined, "~~~~js\n- code\n~~~~\n\n- b\n"],
  ["an open comment is closed", "%%\nhm\n", "b", undefined, "%%\nhm\n%%\n\nb\n"],
  ["an open HTML comment is closed", "<!-- hm\n", "b", undefined, "<!-- hm\n-->\n\nb\n"],
  ["a fence in a list ends with the list", "- ```\n  c\n", "b", undefined, "- ```\n  c\n\nb\n"],
  ["a missing heading", "a\n", "b", "New", "a\n\n## New\n\nb\n"],
  ["a missing heading that the content brings", "a\n", "### New\nb", "### New", "a\n\n### New\n\nb\n"],
  ["a missing child", "## A\nx\n## B\n", "b", "A > C", "## A\nx\n\n### C\n\nb\n\n## B\n"],
  ["a missing parent", "x\n", "b", "A > C", "x\n\n## A\n\n### C\n\nb\n"],
  ["an arrow is no path", "x\n", "b", "a -> b", "x\n\n## a -> b\n\nb\n"],
] as const) {
  check(`append: ${name}`, text, expected, (text) => append(text, content, heading).text);
}

test("append says what it did beyond appending", () => {
  assert.equal(append("a", "b", "New").createdHeading, true);
  assert.equal(append("# New", "b", "new").createdHeading, undefined);
  assert.match(append("```\n", "b").warning, /closing ```/);
});

test("append refuses what it cannot place", () => {
  assert.throws(() => append("# A\n# A\n", "b", "A"), { code: "AMBIGUOUS" });
  assert.throws(() => append("---\n\nintro\n", "---"), { message: /into frontmatter/ });
  assert.throws(() => edit("x\n\n---\n", {}, "prepend", "---\nnew"), { message: /into frontmatter/ });
  assert.throws(() => append("a", " \n"), { code: "INVALID_ARGUMENT" });
  assert.throws(() => append("a", "b", "two\nlines"), { code: "INVALID_ARGUMENT" });
  assert.throws(() => append("# A\n# B\n", "```\nopen", "A"), { message: /never closes/ });
});

for (const [name, text, target, mode, content, expected] of [
  [
    "a section with its heading",
    "# Trip\n## Bags\nold\n## Food\n",
    { heading: "## Bags" },
    "replace",
    "## Bags\nnew",
    "# Trip\n## Bags\nnew\n## Food\n",
  ],
  [
    "a section with a fence",
    "# Setup\n  ~~~\n# c\n  ~~~~\n\nEnd\n===\ny\n",
    { heading: "Setup" },
    "replace",
    "gone",
    "# Setup\ngone\n\nEnd\n===\ny\n",
  ],
  [
    "a section above an underlined heading",
    "# A\n```\n```\nB\n=\n",
    { heading: "A" },
    "replace",
    "x",
    "# A\nx\n\nB\n=\n",
  ],
  ["a section with HTML", "# A\nx\n# B\n", { heading: "A" }, "replace", "<div>", "# A\n<div>\n\n# B\n"],
  ["a section with nothing", "# A\n\nx\n\n# B\n", { heading: "A" }, "replace", "", "# A\n\n# B\n"],
  ["to a section's list", "# A\n\n- b\n", { heading: "A" }, "prepend", "- a", "# A\n\n- a\n- b\n"],
  ["above a rule", "# A\n---\n", { heading: "A" }, "prepend", "a", "# A\na\n\n---\n"],
  [
    "to the body",
    "---\nid: 7\n---\n#t\n\nold\n",
    {},
    "prepend",
    "new",
    "---\nid: 7\n---\n#t\n\nnew\n\nold\n",
  ],
  ["the body", "---\nid: 7\n---\n#t\n\nold\n", {}, "replace", "new", "---\nid: 7\n---\n#t\n\nnew\n"],
  [
    "a paragraph block",
    "a\n\nold ^p\n\nz\n",
    { block: "^p" },
    "replace",
    "new\nlines\n",
    "a\n\nnew\nlines ^p\n\nz\n",
  ],
  ["a block given with its id", "old ^p\n", { block: "p" }, "replace", "new ^p", "new ^p\n"],
  ["a block with a fence", "old ^p\n", { block: "p" }, "replace", "```\nc\n```", "```\nc\n```\n\n^p\n"],
  ["a block with a list", "old ^p\n", { block: "p" }, "replace", "- a\n- b", "- a\n- b\n\n^p\n"],
  ["a table block", "|a|\n|-|\n\n^t\n", { block: "t" }, "replace", "|b|\n|-|", "|b|\n|-|\n\n^t\n"],
  [
    "an item with bare text",
    "- a\n  - old ^i\n    - child\n",
    { block: "i" },
    "replace",
    "new",
    "- a\n  - new ^i\n    - child\n",
  ],
  [
    "an item with an item",
    "- a\n\t- old ^i\n- z\n",
    { block: "i" },
    "replace",
    "- [ ] new",
    "- a\n\t- [ ] new ^i\n- z\n",
  ],
  [
    "a paragraph in a quote",
    "> old ^q\n>\n> z\n",
    { block: "q" },
    "replace",
    "a\nb",
    "> a\n> b ^q\n>\n> z\n",
  ],
  [
    "to an item, below its children",
    "- a ^i\n  - c\n- z\n",
    { block: "i" },
    "append",
    "- b",
    "- a ^i\n  - c\n- b\n- z\n",
  ],
  ["to an item", "- a\n  - c ^i\n", { block: "i" }, "prepend", "- b", "- a\n  - b\n  - c ^i\n"],
  ["to a list, below its id", "- a\n\n^l\n", { block: "l" }, "append", "b", "- a\n\n^l\n\nb\n"],
  ["to a block below a paragraph", "a\n> q ^q\n", { block: "q" }, "prepend", "---", "a\n\n---\n\n> q ^q\n"],
  ["to a line", "a\nb\n", { line: 1 }, "prepend", "x\n", "x\na\nb\n"],
  ["to a last line", "a\nb", { line: 2 }, "append", "x", "a\nb\nx"],
  ["a line", "a\nb\n", { line: 1 }, "replace", "x\ny", "x\ny\nb\n"],
  ["a line with nothing", "a\nb\nc", { line: 2 }, "replace", "", "a\nc"],
  ["a last line with nothing", "a\nb", { line: 2 }, "replace", "", "a"],
] as const) {
  check(`${mode} ${name}`, text, expected, (text) => edit(text, target, mode, content));
}

test("a target that is unclear or missing is refused", () => {
  assert.throws(() => edit("a\n", { line: 2 }, "replace", "x"), { message: /lines 1 to 1/ });
  assert.throws(() => edit("# a\n", { line: 1, heading: "a" }, "replace", "x"), { message: /only one/ });
  assert.throws(() => edit("---\n---\n", { line: 1 }, "prepend", "x"), { message: /frontmatter/ });
  assert.throws(() => edit("a ^p\n", { block: "p" }, "replace", ""), { message: /\^p/ });
  assert.throws(() => edit("a ^p\n\nb ^p\n", { block: "p" }, "append", "x"), { code: "AMBIGUOUS" });
});

for (const [name, text, content, expected] of [
  ["keeps the head", "---\nid: 7\n---\n#t\n\nx\n", "y\n", "---\nid: 7\n---\n#t\n\ny\n"],
  ["takes new frontmatter", "---\nid: 7\n---\n#t\n\nx\n", "---\nid: 8\n---\ny", "---\nid: 8\n---\n#t\n\ny"],
  ["takes a new tag line", "---\nid: 7\n---\n#t\n\nx\n", "#u\ny", "---\nid: 7\n---\n#u\ny"],
  ["ends an unended head", "---\nid: 7\n---", "y", "---\nid: 7\n---\ny"],
  ["knows a body that looks like a head", "#t\n\n#u\nx\n", "#u\ny\n", "#t\n\n#u\ny\n"],
] as const) {
  check(`overwriting ${name}`, text, expected, (text) => overwriteNote(parseNote(text), content).text);
}

test("text between two rules does not replace the properties", () => {
  const parsed = parseNote("---\nid: 7\n---\nx\n");
  assert.throws(() => overwriteNote(parsed, "---\njust words\n---\n"), { code: "INVALID_YAML" });
  assert.equal(overwriteNote(parsed, "y", { raw: true }).text, "y");
});

test("no replacement drops long text unless it was shown", () => {
  const long = "word ".repeat(5000);
  for (const target of [{}, { heading: "A" }, { block: "p" }, { line: 2 }]) {
    assert.throws(() => edit(`# A\n${long}^p\n`, target, "replace", "short"), { code: "WOULD_TRUNCATE" });
    const parsed = parseNote(`# A\n${long}^p\n`);
    const shown = { spans: [{ start: 0, end: parsed.text.length }] };
    assert.match(editPart(parsed, target, "replace", "short", { shown }).text, /short/);
  }
  assert.throws(() => overwriteNote(parseNote(long), "short", { raw: true }), { code: "WOULD_TRUNCATE" });
  assert.match(overwriteNote(parseNote(`---\nk: ${long}\n---\nold`), "short").text, /word \n---\nshort$/);
  assert.equal(overwriteNote(parseNote(long), "short", { force: true }).text, "short");
});

test("a section or body rewritten with its own text keeps its bytes", () => {
  const random = seeded(4);
  for (let round = 0; round < 400; round++) {
    const text = randomNote(random);
    const { headings, bodyStart } = parseNote(text);
    for (const { start, end, sectionEnd, text: heading } of headings) {
      for (const own of [text.slice(start, sectionEnd), text.slice(end, sectionEnd).replaceAll("\r", "")]) {
        assert.equal(edit(text, { heading }, "replace", own), text);
      }
    }
    assert.equal(edit(text, {}, "replace", text.slice(bodyStart)), text);
    assert.equal(edit(text, {}, "replace", text), text);
  }
});

test("an edit lands in its section and leaves the outline and the other bytes alone", () => {
  const random = seeded(5);
  const outline = (parsed) => parsed.headings.map(({ level, text }) => [level, text]);
  for (let round = 0; round < 1500; round++) {
    const before = parseNote(randomNote(random));
    const at = random.int(0, before.headings.length - 1);
    const { text: heading, end, sectionEnd } = before.headings[at];
    const mode = random.pick(["append", "prepend", "replace"]);
    const content = random.pick([randomBlock(random), "---", "===", "-"]);
    const after = parseNote(edit(before.text, { heading }, mode, content));
    const message = JSON.stringify({ before: before.text, after: after.text, mode, heading });
    const kept = before.headings.filter(
      ({ start }) => mode !== "replace" || start < end || start >= sectionEnd,
    );
    assert.deepEqual(outline(after), outline({ headings: kept }), message);
    assert.ok(after.text.startsWith(before.text.slice(0, end)), message);
    assert.ok(after.text.endsWith(before.text.slice(sectionEnd)), message);
    assert.ok(mode === "replace" || isInsertion(before.text, after.text), message);
    assert.ok(
      after.text.slice(end, after.headings[at].sectionEnd).replaceAll("\r", "").includes(`\n${content}`),
      message,
    );
  }
});
