import assert from "node:assert/strict";
import { test } from "node:test";
import { fold, foldWithOffsets, plainlyHolds } from "../../../core/search/fold.ts";
import { seeded } from "../../support/random.ts";

test("spellings that a reader takes for the same fold alike", () => {
  for (const [a, b] of [
    ["ＡＰＩのｶﾞｲﾄﾞ", "apiのガイド"],
    ["Résumé", "resume"],
    ["Tiếng Việt đẹp", "tieng viet dep"],
    ["STRAẞE", "strasse"],
    ["İstanbul", "istanbul"],
    ["ΟΔΌΣ", "οδος"],
    ["Ёлка", "елка"],
    ["㈱①ﬁ𝐀", "(株)1fia"],
    ["don’t", "don't"],
    ["كَتَبَ", "كتب"],
    ["葛\u{e0100}飾 ❤️", "葛飾 ❤"],
    ["\ufeffa\r\nb", "a\nb"],
  ]) {
    assert.equal(fold(a), fold(b));
  }
});

test("marks that make another letter are kept", () => {
  for (const [a, b] of ["がか", "パバ", "あア", "йи", "각가", ["कु", "क"], ["ไม้", "ไม"]]) {
    assert.notEqual(fold(a), fold(b));
  }
});

test("a character folds as its decomposed form does, and folding twice changes nothing", () => {
  for (let point = 0; point < 0x20000; point++) {
    const character = String.fromCodePoint(point);
    const folded = fold(character);
    if (point <= 0xffff)
      assert.equal(fold(character.normalize("NFD")), folded, `U+${point.toString(16)} decomposed`);
    assert.equal(fold(folded), folded, `U+${point.toString(16)} twice`);
  }
});

test("offsets lead back to the original text", () => {
  const random = seeded(1);
  const pieces = ["a", "É", "e\u0301", "ｶﾞ", "㍿", "\r\n", "𠮷", "𝐀", "한".normalize("NFD"), "ß", " "];
  for (let round = 0; round < 300; round++) {
    const [before, after] = [0, 1].map(() => random.some(0, 12, () => random.pick(pieces)).join(""));
    const folded = foldWithOffsets(`${before}Ｋey${after}`);
    assert.equal(folded.sourceOffset(folded.text.indexOf("key")), before.length);
  }
});

test("long text, and text that grows, fold whole", () => {
  assert.equal(fold("É".repeat(600_000)), "e".repeat(600_000));
  assert.equal(fold("㍿".repeat(200_000)), "株式会社".repeat(200_000));
});

test("the shortcut does not take half of a decomposed letter for a match", () => {
  assert.equal(plainlyHolds("かき", "か"), true);
  assert.equal(plainlyHolds("が".normalize("NFD"), "か"), false);
  assert.equal(plainlyHolds("カﾞ", "カ"), false);
});
