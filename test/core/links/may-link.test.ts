import assert from "node:assert/strict";
import { test } from "node:test";
import { mayHold, mayLinkTo } from "../../../core/links/may-link.ts";
import { hasLink, linksIn } from "../../../core/links/references.ts";
import { keyOf, stemKey } from "../../../core/links/resolver.ts";
import { Relocation } from "../../../core/links/retarget.ts";

test("every letter that has a lower case is found by it", () => {
  for (let code = 0; code < 0x20000; code++) {
    const letter = String.fromCodePoint(code).normalize("NFC");
    if (keyOf(letter) !== letter) assert.ok(mayHold(keyOf(`a${letter}b`))(`a${letter}b`), letter);
  }
});

test("a link is noticed however it is spelled", () => {
  for (const [name, text] of [
    ["会議 メモ.md", "[x](%E4%BC%9A%E8%AD%B0%20メモ.md)"],
    ["ガイド.md", "[[ガイド]]".normalize("NFD")],
    ["50%decade.md", "[[50%decade]]"],
    ["Road map.md", '---\nup: "[[Road m\\\n  ap]]"\n---\n'],
    ["Café.md", "[x](Caf&eacute;.md)"],
    ["Plan.md", "[x](P%6can.md)"],
    ["+.md", "[[+]]"],
  ]) {
    assert.ok(mayLinkTo(new Set([stemKey(name)]))(text), name);
  }
});

test("a text that lacks one of a name's words is passed over", () => {
  assert.equal(mayLinkTo(new Set(["meeting notes"]))("[[Meeting]] at noon"), false);
});

test("a name in a web address or at the start of a longer one is passed over, and a link beside it is not", () => {
  const mayLink = mayLinkTo(new Set(["plan"]));
  const others = "https://example.com/plan [[plan-b]] [[plans]] plan://open";
  assert.equal(mayLink(others), false);
  for (const link of ["https://example.com/[[Plan]]", "[a](https://example.com)[b](Plan.md)", "[[Plan#b]]"])
    assert.ok(mayLink(`${others} ${link}`), link);
});

test("the quick reading of a note's links misses none that the parser finds", () => {
  for (const text of [
    "![[d/A\u00a0b.md#h|x]]",
    "[[[A b]]] [[x [[A b]]",
    "| [[A b\\|x]] |",
    "---\nup: '[[Ann''s]]'\n---\n",
    '---\nup: "[[A\n  b]]"\n---\n',
    "[x](A%20b.md)",
    "[r]:\n  <A b.md>",
    '<a HREF = "A b">',
    '<img srcset="https://example.com/a.png 1x, b.png 2x">',
    '```base\nfilters: file.hasLink("A b")\n```',
  ]) {
    const links = linksIn("note", text);
    assert.notEqual(links.length, 0, text);
    for (const { target } of links)
      assert.ok(
        hasLink("note", text, (each) => each === target),
        text,
      );
  }
  assert.equal(
    hasLink("note", "[[Other|plan]] plan", (each) => each === "plan"),
    false,
  );
});

test("a name in the midst of a sentence is passed over, unless it has its extension", () => {
  const mayLink = mayLinkTo(new Set(["road map", "plan", "a.png"]));
  assert.equal(mayLink("Our road map is a plan, or a floor-plan."), false);
  for (const text of [
    "see plan.md",
    "see a.png",
    "[[ Road map ]]",
    "- plan",
    "up: plan",
    String.raw`"a\nplan"`,
  ])
    assert.ok(mayLink(text), text);
});

test("when a whole folder moves, only paths to its files and links to namesakes can be affected", async () => {
  const moved = ["Topics/Plan.md", "Topics/🌱 & Seeds.md", "Topics/Twin.md"];
  const moves = new Map(moved.map((path) => [path, path.replace("Topics", "Themes")]));
  const relocation = await Relocation.of([...moved, "Other/Twin.md"], moves, "shortest");
  assert.equal(relocation.mayAffect("[[Plan]] and [[🌱 & Seeds]]"), false);
  for (const text of [
    "[[Twin]]",
    "[[Topics/plan]]",
    "[x](../Topics%2FPlan.md)",
    "[x](Topics/🌱%20&amp;%20Seeds.md)",
    String.raw`"Topics\Plan.md"`,
  ])
    assert.ok(relocation.mayAffect(text), text);
  const partly = await Relocation.of([...moved, "Topics/Stays.md"], moves, "relative");
  assert.ok(partly.mayAffect("[[Plan]]"));
});
