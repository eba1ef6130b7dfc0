import assert from "node:assert/strict";
import { test } from "node:test";
import { appendToNote } from "../../../core/edit/append.ts";
import { editPart } from "../../../core/edit/part.ts";
import { parseNote } from "../../../core/markdown/parse.ts";
import { boardOf, drawingOf } from "../../../core/markdown/plugin-notes.ts";
import { blocksOf } from "../../../core/markdown/structure.ts";
import { outlineEntry } from "../../../core/read/note.ts";
import { seeded } from "../../support/random.ts";
import { asSaved, randomBlock } from "./_notes.ts";

const windows = (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`;
const edit = (text, heading, mode, content) => editPart(parseNote(text), { heading }, mode, content);
const append = (text, content, heading?) => appendToNote(parseNote(text), content, heading);

const SETTINGS = '\n\n%% kanban:settings\n```\n{"kanban-plugin":"board"}\n```\n%%';
const ARCHIVE = "\n\n\n***\n\n## Archive\n\n- [x] old";
const JAPANESE_ARCHIVE = ARCHIVE.replace("Archive", "アーカイブ");
const board = (lanes, archive = ARCHIVE) => `---\nkanban-plugin: board\n---\n\n${lanes}${archive}${SETTINGS}`;
const SCENE = "%%\n## Drawing\n```compressed-json\nN4Ig\n```\n%%";
const FILES = "## Embedded Files\nf1: [[a.png]]\n\n";
const drawing = (own, labels = "Gate ^a", opener = "") =>
  `---\nexcalidraw-plugin: parsed\n---\n${own}\n\n${opener}# Excalidraw Data\n\n## Text Elements\n${labels}\n\n${FILES}${opener ? SCENE.slice(3) : SCENE}`;
const hidden = (own) => drawing(own, "Gate ^a", "%%\n");

for (const [name, before, heading, mode, content, after] of [
  [
    "a card stays out of the archive",
    board("## A\n\n- [ ] a"),
    undefined,
    "append",
    "- [ ] b",
    board("## A\n\n- [ ] a\n- [ ] b"),
  ],
  [
    "a card joins the first lane",
    board("## A\n\n- [ ] a\n\n## B"),
    undefined,
    "prepend",
    "- [ ] b",
    board("## A\n\n- [ ] b\n- [ ] a\n\n## B"),
  ],
  ["a lane goes above the archive", board("## A"), undefined, "append", "## B", board("## A\n\n## B")],
  [
    "the archive takes a card when it is named",
    board("## A"),
    "Archive",
    "append",
    "- [x] b",
    board("## A", `${ARCHIVE}\n- [x] b`),
  ],
  [
    "the archive keeps its rule",
    board("## A\n\n- [ ] a"),
    "A",
    "replace",
    "- [ ] b",
    board("## A\n\n- [ ] b"),
  ],
  [
    "a rule that is written back is not doubled",
    board("## A\n\n- [ ] a"),
    "A",
    "replace",
    "- [ ] b\n\n\n***",
    board("## A\n\n- [ ] b"),
  ],
  [
    "a lane is emptied",
    board("## A\n\n**Complete**\n- [x] a"),
    "A",
    "replace",
    "",
    board("## A\n\n**Complete**"),
  ],
  [
    "a Japanese board keeps its marks",
    board("## 済\n\n**完了**\n- [x] a", JAPANESE_ARCHIVE),
    "済",
    "replace",
    "- [x] b",
    board("## 済\n\n**完了**\n- [x] b", JAPANESE_ARCHIVE),
  ],
  [
    "a marker that is written back is not doubled",
    board("## A\n\n**Complete**\n- [x] a"),
    "A",
    "replace",
    "**Complete**\n- [x] b",
    board("## A\n\n**Complete**\n- [x] b"),
  ],
  [
    "a first card goes below the marker",
    board("## A\n\n**Complete**\n- [x] a"),
    "A",
    "prepend",
    "- [x] b",
    board("## A\n\n**Complete**\n- [x] b\n- [x] a"),
  ],
  [
    "a numbered card starts no second list",
    board("## A\n\n- [ ] a"),
    "A",
    "prepend",
    "1. [ ] b",
    board("## A\n\n- [ ] b\n- [ ] a"),
  ],
  [
    "a card goes above a lane's other text",
    board("## A\n\n- [ ] a\n\nnote"),
    "A",
    "append",
    "* [ ] b",
    board("## A\n\n- [ ] a\n- [ ] b\n\nnote"),
  ],
  [
    "plain text becomes a card",
    board("## A\n\n- [ ] a"),
    "A",
    "append",
    "b\nc",
    board("## A\n\n- [ ] a\n- [ ] b\n  c"),
  ],
  [
    "labels are replaced without the scene",
    drawing("x"),
    "Text Elements",
    "replace",
    "Door ^a",
    drawing("x", "Door ^a"),
  ],
  [
    "the data's parts stay unless they are brought",
    drawing("x"),
    "Excalidraw Data",
    "replace",
    "## Text Elements\nDoor ^a",
    drawing("x", "Door ^a"),
  ],
  ["hidden data stays", hidden("# Notes\nx"), "Notes", "replace", "%%\ny\n%%", hidden("# Notes\n%%\ny\n%%")],
  [
    "the person's own Drawing heading is text",
    hidden("# Drawing\nx"),
    "Drawing",
    "replace",
    "y",
    hidden("# Drawing\ny"),
  ],
  [
    "a cited footnote stays whole",
    "a[^N]\n# B\nb[^2]\n\n[^n]: one\n\n    two[^3]\n[^2]: gone\n[^3]: three\n",
    "B",
    "replace",
    "c",
    "a[^N]\n# B\nc\n\n[^n]: one\n\n    two[^3]\n\n[^3]: three\n",
  ],
  [
    "the new text's own footnote stays",
    "# B\nb[^1]\n\n[^1]: s\n",
    "B",
    "replace",
    "c[^1]",
    "# B\nc[^1]\n\n[^1]: s\n",
  ],
  [
    "a footnote can be rewritten",
    "a[^1]\n# B\n[^1]: s\n",
    "B",
    "replace",
    "[^1]: t",
    "a[^1]\n# B\n[^1]: t\n",
  ],
  [
    "a cited link definition stays",
    "[a][r]\n# B\nb\n\n[q]: x\n[r]: y\n",
    "B",
    "replace",
    "",
    "[a][r]\n# B\n[r]: y\n",
  ],
  [
    "an underline is no divider",
    "# A\n\nNotes\n---\n# B\n",
    "A",
    "append",
    "new",
    "# A\n\nNotes\n---\n\nnew\n\n# B\n",
  ],
  ["a dash in code is no list", "# A\n\n    - x\n", "A", "append", "- y", "# A\n\n    - x\n\n- y\n"],
  [
    "a heading is found within HTML",
    '# <b class="x">📅 Log</b>\na\n',
    "Log",
    "append",
    "b",
    '# <b class="x">📅 Log</b>\na\n\nb\n',
  ],
  [
    "a heading is found by a link's label",
    "# [[P|Log]]\n## [Day](u)\n",
    "Log > Day",
    "append",
    "b",
    "# [[P|Log]]\n## [Day](u)\n\nb\n",
  ],
  [
    "a heading's visible text is not doubled",
    "# <u>Log</u>\na\n",
    "Log",
    "replace",
    "# Log\nb",
    "# <u>Log</u>\nb\n",
  ],
] as const) {
  test(name, () => {
    assert.equal(edit(before, heading, mode, content).text, after);
    assert.equal(edit(windows(before), heading, mode, content).text, windows(after));
  });
}

test("an edit that would hide cards or overwrite a scene is refused", () => {
  const text = board("## A\n\n- [ ] a ^a\n- [ ] b");
  const hides = { message: /hide cards/ };
  assert.throws(() => edit(text, "A", "prepend", "- [ ] c\n\nwords"), hides);
  assert.throws(() => editPart(parseNote(text), { block: "a" }, "append", "words"), hides);
  const old = "---\nexcalidraw-plugin: raw\n---\n# Text Elements\n# Drawing\n```json\n{}\n```\n";
  assert.throws(() => edit(old, "Drawing", "replace", "x"), { message: /drawing itself/ });
});

test("no edit of a lane loses another card, a marker, the archive or the settings", () => {
  const random = seeded(11);
  const shape = (text) => {
    const { lanes, archive, settings, strays } = boardOf(parseNote(text));
    return {
      lanes: lanes.map((lane) => [lane.heading.text, !!lane.complete]),
      archived: archive?.cards.length,
      settings: !!settings,
      strays,
    };
  };
  let accepted = 0;
  for (let round = 0; round < 400; round++) {
    const lanes = random.some(1, 3, (index) =>
      [
        `## L${index}\n`,
        ...random.some(0, 1, () => "**Complete**"),
        ...random.some(0, 3, () => "- [ ] card"),
      ].join("\n"),
    );
    const before = asSaved(random, board(lanes.join("\n\n"), random.pick(["", ARCHIVE])));
    const mode = random.pick(["append", "prepend", "replace"]);
    let after;
    try {
      after = edit(before, `L${random.int(0, lanes.length - 1)}`, mode, randomBlock(random)).text;
    } catch (error) {
      assert.match(error.message, /hide cards/);
      continue;
    }
    accepted++;
    assert.deepEqual(shape(after), shape(before), JSON.stringify(after));
    if (mode !== "replace") assert.equal(after.split("] card").length, before.split("] card").length);
  }
  assert.ok(accepted > 300);
});

test("a board's cards and a drawing's scene are found", () => {
  const text = board("## A\n\n- a\n\t- child\n- b\n* stray");
  const { lanes, strays } = boardOf(parseNote(text));
  const texts = (spans) => spans.map(({ start, end }) => text.slice(start, end));
  assert.deepEqual([texts(lanes[0].cards), texts(strays)], [["- a\n\t- child", "- b"], ["* stray"]]);
  const note = hidden("x");
  const { data, scene } = drawingOf(parseNote(note));
  assert.deepEqual(
    [data.start, note.slice(scene.start, scene.end), scene.compressed],
    [note.indexOf("%%"), "N4Ig", true],
  );
});

test("a footnote's later paragraphs are text, and its code is code", () => {
  const note = parseNote("a[^1]\n[^1]: [[A]]\n\n\t[[B]] #t\n\n        [[Code]]\n\nb\n\n    [[Code]]\n");
  assert.deepEqual([note.links.map(({ target }) => target), note.tagNames], [["A", "B"], ["t"]]);
});

test("a heading that the outline cut short is not made again", () => {
  const text = `## ${"長い見出し".repeat(50)}\na\n`;
  const name = outlineEntry(parseNote(text).headings[0]).text;
  assert.equal(append(text, `## ${name}\nb`, name).text, `${text}\nb\n`);
});

test("a new heading names those that nearly fit", () => {
  const text = "## Events of the day\n## Meeting notes\n## 今日の予定\n";
  assert.match(append(text, "x", "Events").warning, /has "Events of the day"\./);
  assert.match(append(text, "x", "Meetnig notes").warning, /has "Meeting notes"\./);
  assert.match(append(text, "x", "予定").warning, /has "今日の予定"\./);
  assert.equal(append(text, "x", "Budget").warning, undefined);
});

test("search's blocks are the parser's", () => {
  const text = "#t\n\np\n2. not an item\n- a\n  more\n  - b\n\n> q\n>\n> r\n\n```\n- c\n\n```\n[^1]: f\n";
  assert.deepEqual(
    blocksOf(parseNote(text)).map(({ start, end }) => text.slice(start, end)),
    ["p\n2. not an item", "- a\n  more", "  - b", "> q\n>\n> r", "```\n- c\n\n```", "[^1]: f"],
  );
});
