import assert from "node:assert/strict";
import { test } from "node:test";
import { describeChange } from "../../../core/edit/edit-note.ts";
import { editDistances } from "../../../core/edit/fuzzy.ts";
import { lineOfText, replaceText } from "../../../core/edit/replace.ts";
import { parseNote } from "../../../core/markdown/parse.ts";
import { seeded } from "../../support/random.ts";

const replace = (text, oldText, newText, options?) => replaceText(parseNote(text), oldText, newText, options);
const fuzzy = (text, oldText, newText = "X") => replace(text, oldText, newText, { fuzzy: true });
function failure(run) {
  try {
    run();
  } catch (error) {
    return { code: error.code, ...error.details };
  }
  return assert.fail("should have failed");
}

test("text is literal on both sides", () => {
  assert.equal(replace("head S.*T tail\n", "S.*T", "$$a^2$$ $& $'").text, "head $$a^2$$ $& $' tail\n");
});

test("line endings and Unicode forms match either way", () => {
  assert.equal(replace("a\r\nb\r\nc\r\n", "\nb\n", "\nx\ny\n").text, "a\r\nx\r\ny\r\nc\r\n");
  assert.equal(replace("a\nb\n", "a\r\nb", "x\r\ny").text, "x\ny\n");
  assert.equal(replace("a\nb\r\nc\n", "a\nb\nc", "a\nb\nx").text, "a\nb\r\nx\n");
  assert.equal(replace("e\u0301 カ\u3099イト\u3099 e\u0301", "ガイド", "x").text, "e\u0301 x e\u0301");
  assert.equal(replace("한 ガ", "한 ガ".normalize("NFD"), "x").text, "x");
});

test("the count is checked", () => {
  assert.deepEqual(
    failure(() => replace("a\nb\na", "a", "x")),
    { code: "AMBIGUOUS", count: 2, lines: [1, 3] },
  );
  assert.equal(failure(() => replace("a", "a", "x", { count: 2 })).code, "TEXT_NOT_FOUND");
  assert.equal(replace("a a", "a", "aa", { count: 2 }).text, "aa aa");
  assert.deepEqual(replace("a a a", "a", "b", { count: "all" }), { text: "b b b", count: 3 });
  assert.equal(failure(() => replace("a", "", "x")).code, "INVALID_ARGUMENT");
  assert.equal(failure(() => replace("🍣", "\ud83c", "x")).code, "INVALID_ARGUMENT");
});

test("a miss shows the nearest text with its line", () => {
  const { code, candidates } = failure(() => replace("one\r\nSee the meeting notes.", "meting notes", "x"));
  assert.equal(code, "TEXT_NOT_FOUND");
  assert.deepEqual(candidates, [{ line: 2, text: "meeting notes", similarity: 0.92 }]);
});

for (const [name, text, oldText, newText, expected] of [
  [
    "a typo",
    "See the meeting notes, costing $$5.\n",
    "meting notes",
    "minutes",
    "See the minutes, costing $$5.\n",
  ],
  ["swapped first letters", "at the weekly meeting now", "hte weekly meeting", "X", "at X now"],
  ["a wrong last letter", "[[weekly notes]] z", "weekly notess", "X", "[[X]] z"],
  ["a full stop that is not there", "the weekly notes\nNext", "weekly notes.", "X", "the X\nNext"],
  ["whitespace across lines", "a one  two\r\n\tthree z", "one two three", "X\nY", "a X\r\nY z"],
  ["case and width", "新しいＡＰＩの話", "apiの話", "X", "新しいX"],
  ["Japanese", "明日の会議の議事録を書く。", "会議の議事禄", "メモ", "明日のメモを書く。"],
  ["a Japanese ending", "そこで来期の予算を決める。次へ", "来期の予算を決めた", "X", "そこでX。次へ"],
  ["an emoji", "we ate some sushi 🍣 today", "ate some sushi 🍱", "X", "we X today"],
  [
    "indentation that both sides share",
    "\t- buy some milk\n",
    "  - buy som milk\n",
    "  - buy tea\n",
    "\t- buy tea\n",
  ],
  ["a line to delete", "a\n  - buy some milk \nz\n", "  - buy som milk\n", "", "a\nz\n"],
  ["an exact match first", "colour color", "color", "X", "colour X"],
  [
    "a clear winner",
    "the quarterly budget review\nthe quarterly gadget preview",
    "the quarterly budget reviw",
    "X",
    "X\nthe quarterly gadget preview",
  ],
]) {
  test(`fuzzy: ${name}`, () => assert.equal(fuzzy(text, oldText, newText).text, expected));
}

test("a fuzzy edit says what it replaced", () => {
  assert.deepEqual(fuzzy("a\nmeeting notes", "meting notes").matched, {
    line: 2,
    text: "meeting notes",
    similarity: 0.92,
  });
});

test("close rivals are listed, and nothing is chosen", () => {
  const { code, candidates } = failure(() =>
    fuzzy("- call Anna at 10\n- call Anne at 10\n", "call Ann at 10"),
  );
  assert.deepEqual([code, candidates.map(({ line }) => line)], ["AMBIGUOUS", [1, 2]]);
  assert.equal(failure(() => fuzzy("- item\n".repeat(4), "- item - item - item")).code, "AMBIGUOUS");
});

test("the threshold and the length limit hold", () => {
  assert.equal(failure(() => fuzzy("meeting notes", "meetup notes")).code, "TEXT_NOT_FOUND");
  assert.equal(replace("meeting notes", "meetup notes", "X", { fuzzyThreshold: 0.7 }).text, "X");
  assert.equal(failure(() => fuzzy("meeting notebooks", "meeting notez")).code, "TEXT_NOT_FOUND");
  assert.equal(failure(() => fuzzy("a", "b".repeat(1001))).code, "TOO_LARGE");
  assert.equal(failure(() => fuzzy("a", " \n")).code, "TEXT_NOT_FOUND");
});

test("bit-parallel distances equal those of the plain table", () => {
  const random = seeded(6);
  for (let round = 0; round < 600; round++) {
    const letter = () => random.int(1, 2 + (round % 8));
    const pattern = random.some(1, 140, letter);
    const copy = () => pattern.flatMap((code) => (random.chance(0.9) ? [code] : random.some(0, 2, letter)));
    const text = [...random.some(0, 60, letter), ...copy(), ...random.some(0, 60, letter), ...copy()];
    const limit = random.int(0, pattern.length);
    const anchored = random.chance(0.3);
    let column = Array.from({ length: pattern.length + 1 }, (_, row) => row);
    const expected = [column.at(-1)];
    for (const code of text) {
      const next = [anchored ? column[0] + 1 : 0];
      pattern.forEach((own, row) =>
        next.push(Math.min(column[row] + Number(own !== code), column[row + 1] + 1, next[row] + 1)),
      );
      column = next;
      expected.push(next.at(-1));
    }
    const actual = editDistances(Uint16Array.from(pattern), Uint16Array.from(text), limit, anchored);
    assert.deepEqual(
      [...actual],
      expected.map((distance) => Math.min(distance, limit + 1)),
    );
  }
});

test("a phrase with a typo anywhere replaces exactly that phrase", () => {
  const random = seeded(7);
  const word = () => random.some(4, 9, () => random.pick("abcdefghijklmnopqrstuvwxy".split(""))).join("");
  const words = (min, max) => random.some(min, max, word).join(random.pick([" ", "\r\n", ", "]));
  for (let round = 0; round < 500; round++) {
    const [before, phrase, after] = [`${words(1, 30)} `, words(3, 12), ` ${words(1, 30)}`];
    const at = random.int(0, phrase.length - 1);
    const typo = phrase.slice(0, at) + random.pick(["z", `z${phrase[at]}`]) + phrase.slice(at + 1);
    assert.equal(fuzzy(before + phrase + after, typo).text, `${before}X${after}`, typo);
  }
});

test("the line of a text is found exactly, else approximately", () => {
  const note = {
    path: "n.md",
    parsed: parseNote("a\r\n\r\nＡＰＩの ｶﾞｲﾄﾞ\r\nmeeting notes\r\nMeting  notes\r\n"),
  };
  assert.deepEqual(
    ["apiの ガイド", "meting notes", "meeting nots"].map((text) => lineOfText(note, text)),
    [3, 5, 4],
  );
  for (const text of ["budget", " "]) {
    assert.deepEqual(
      failure(() => lineOfText(note, text)),
      { code: "TEXT_NOT_FOUND", path: "n.md" },
    );
  }
});

test("a change is shown by its lines, within bounds", () => {
  assert.deepEqual(describeChange("a\r\nb\r\nc", "a\r\nx\r\nc"), { line: 2, removed: "b", added: "x" });
  assert.deepEqual(describeChange("a\n", "a\n\nb\n"), { line: 3, removed: undefined, added: "b" });
  assert.equal(describeChange("a:\nb:\n", "a: 1\nb:\n  - x\n").added, "a: 1\n…\n  - x");
  assert.deepEqual(describeChange("a\nb\nc\n", "a\nc\n"), { line: 2, removed: "b", added: undefined });
  const long = "🍣".repeat(5000);
  const { added } = describeChange(`${long}.old${long}`, `${long}.new${long}`);
  assert.ok(added.includes("new") && added.length < 310 && added.isWellFormed());
});
