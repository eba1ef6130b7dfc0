import assert from "node:assert/strict";
import { test } from "node:test";
import { parseNote } from "../../../core/markdown/parse.ts";
import { cleanTag, distinctTags, isTagName, isTagWithin } from "../../../core/markdown/tag-names.ts";
import { seeded } from "../../support/random.ts";

test("cleaning drops what a tag cannot hold", () => {
  assert.deepEqual(["#a b\nc", "読書/小説", "v1.2", "##", "#2026"].map(cleanTag), [
    "abc",
    "読書/小説",
    "v12",
    undefined,
    undefined,
  ]);
  assert.deepEqual(["a-b_c/d", "📚", "#a", "a.b", "12", ""].map(isTagName), [
    true,
    true,
    false,
    false,
    false,
    false,
  ]);
});

test("a cleaned tag always reads back from a tag line", () => {
  for (let seed = 1; seed <= 3000; seed++) {
    const random = seeded(seed);
    const character = () => String.fromCodePoint(random.int(0, random.pick([0x7f, 0x7f, 0x3100, 0x1ffff])));
    const name = cleanTag(random.some(1, 5, character).join(""));
    if (name === undefined) continue;
    const note = parseNote(`#${name} #end\n\nbody`);
    assert.deepEqual([note.tagNames, note.text.slice(note.bodyStart)], [[name, "end"], "body"]);
  }
});

test("tags compare without case, and nest", () => {
  assert.deepEqual(distinctTags(["Work", "work", "ガ", "カ\u3099"]), ["Work", "ガ"]);
  assert.deepEqual(
    ["#A", "a/b", "b", "a/b/c", ""].map((parent) => isTagWithin("a/B", parent)),
    [true, true, false, false, false],
  );
  assert.equal(isTagWithin("ab", "a"), false);
});
