import assert from "node:assert/strict";
import { test } from "node:test";
import { mayHold, mayLinkTo, mayMention } from "../../../core/links/may-link.ts";
import { allLinks } from "../../../core/links/note-links.ts";
import { hasLink, linksIn } from "../../../core/links/references.ts";
import { changedNames, keyOf, stemKey } from "../../../core/links/resolver.ts";
import { Relocation } from "../../../core/links/retarget.ts";
import { rewriteLinks, UnwritableLink } from "../../../core/links/rewrite.ts";
import { WordFilter } from "../../../core/links/word-filter.ts";
import { looseLinks } from "../../../core/markdown/loose-links.ts";
import { parseNote } from "../../../core/markdown/parse.ts";
import { seeded } from "../../support/random.ts";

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

test("when a whole folder moves, only paths to its files and links to namesakes can be affected", () => {
  const moved = ["Topics/Plan.md", "Topics/🌱 & Seeds.md", "Topics/Twin.md"];
  const moves = new Map(moved.map((path) => [path, path.replace("Topics", "Themes")]));
  const named = changedNames(() => [], [], [...moved, "Other/Twin.md"]);
  const relocation = new Relocation(named, moves, { format: "shortest", kept: new Set(["", "Other"]) });
  assert.equal(relocation.mayAffect("[[Plan]] and [[🌱 & Seeds]]"), false);
  for (const text of [
    "[[Twin]]",
    "[[Topics/plan]]",
    "[x](../Topics%2FPlan.md)",
    "[x](Topics/🌱%20&amp;%20Seeds.md)",
    String.raw`"Topics\Plan.md"`,
  ])
    assert.ok(relocation.mayAffect(text), text);
  const partly = new Relocation(named, moves, { format: "relative", kept: new Set(["", "Topics"]) });
  assert.ok(partly.mayAffect("[[Plan]]"));
});

test("no quick test denies a name that a link gives, however it is spelled", () => {
  const random = seeded(28);
  const parts = ["plan", "Road", "2027", " ", "-", ".", "é", "ガ", "会議", "İ", "Σ", "&", "'", "😀", "50%"];
  const encoded = (name) => [...Buffer.from(name)].map((byte) => `%${byte.toString(16)}`).join("");
  const escaped = (name) =>
    name.replace(/[^]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
  const forms: ((name: string) => [kind: "note" | "canvas", text: string])[] = [
    (name) => ["note", `x[[d/${name.normalize("NFD")}|y]]`],
    (name) => ["note", `https://a.org/ [x](${encodeURI(name)}.md)`],
    (name) => ["note", `[x](${encoded(name)}.md)`],
    (name) => ["note", `<a href="${Array.from(name, (each) => `&#${each.codePointAt(0)};`).join("")}">`],
    (name) => ["note", `---\nup: "[[${escaped(name)}]]"\n---\n`],
    (name) => ["canvas", JSON.stringify({ nodes: [{ type: "text", text: `a\n[[${name}]]` }] })],
  ];
  let tried = 0;
  for (let round = 0; round < 2000; round++) {
    const [kind, text] = random.pick(forms)(
      Array.from({ length: random.int(1, 5) }, () => random.pick(parts)).join(""),
    );
    for (const stem of linksIn(kind, text).map(({ target }) => stemKey(target))) {
      assert.ok(new WordFilter(text).hasAll(WordFilter.wordsOf(stem)) && mayMention([stem])(text), text);
      tried++;
    }
  }
  assert.ok(tried > 1500);
  assert.equal(new WordFilter("The map of a road. ".repeat(9)).hasAll(WordFilter.wordsOf("road map")), false);
});

test("a word filter that follows a long text's edits has every name that the text links to", () => {
  const random = seeded(9);
  const spellings = [(n) => `[[road${n} map${n}]]`, (n) => `[x](r%6Fad${n}%20map${n}.md)`];
  for (let round = 0; round < 20; round++) {
    let text = `${"-".repeat(random.int(20, 3000))}\n`.repeat(random.int(5, 200));
    let filter = new WordFilter(text);
    for (let n = 0; n < 20; n++) {
      const link = random.pick(spellings)(n);
      // In two edits, of which the second holds only a part of the name.
      const [at, cut] = [random.pick([0, 2040, text.length, random.int(0, text.length)]), random.int(1, 9)];
      for (const [offset, part] of [
        [at, link.slice(0, cut)],
        [at + cut, link.slice(cut)],
      ]) {
        const after = text.slice(0, offset) + part + text.slice(offset);
        filter = filter.edited(text, after);
        text = after;
      }
      assert.ok(filter.hasAll(WordFilter.wordsOf(`road${n} map${n}`)), link);
    }
  }
});

test("the links that are carried over to a long note's next version are those that parsing finds", () => {
  const random = seeded(5);
  const pieces = "[[a]],[[a b]],![[c|x]],[[a#h]],[t](,),[r]: ,<i x=,>,`,$,%%, ,\n,\n\n,| ,[t](a),# ".split(
    ",",
  );
  const names = ["a", "a b", "ab", "c", "d/e f", "it's", "x`y", "会議"];
  const long = `\n\n${"words ".repeat(4000)}`;
  for (let round = 0; round < 300; round++) {
    let text = Array.from({ length: random.int(2, 12) }, () => random.pick(pieces)).join("") + long;
    for (let move = 0; move < 3; move++) {
      const [from, to] = [random.pick(names.slice(0, 4)), random.pick(names)];
      try {
        text = rewriteLinks("note", text, ({ target }) => (target === from ? { target: to } : undefined));
      } catch (error) {
        assert.ok(error instanceof UnwritableLink);
      }
      const spans = (links) =>
        links.map(({ target, start, end, targetSpan, subpathSpan }) => [
          target,
          start,
          end,
          targetSpan,
          subpathSpan,
        ]);
      assert.deepEqual(
        spans(allLinks(text)),
        spans([...parseNote(text).links, ...looseLinks(text)]),
        text.slice(0, 99),
      );
    }
  }
});
