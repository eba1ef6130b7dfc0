import assert from "node:assert/strict";
import { test } from "node:test";
import { parseNote } from "../../../core/markdown/parse.ts";
import { seeded } from "../../support/random.ts";

const cut = (text: string, span) => text.slice(span.start, span.end);
const targets = (text: string) => parseNote(text).links.map((link) => link.target + (link.subpath ?? ""));
const headings = (text: string) => parseNote(text).headings.map(({ level, text }) => `${level} ${text}`);
const tagNames = (text: string) => parseNote(text).tagNames;

test("the head is the BOM, the frontmatter, and the tag line with its blank line", () => {
  for (const [head, body] of [
    ["", "text\n"],
    ["\uFEFF", "# Title\n"],
    ["\uFEFF#ideas\r\n\r\n", "body\r\n"],
    ["---\na: 1\n---\n#a #b/c\n\n", "\nbody"],
    ["---\n---\n\n#a\u3000#語\n", "body"],
    ["---\na: 1\n---", ""],
    ["---\na: 1\n---\n", "\nbody"],
    ["", "---\nunclosed: 1\n"],
    ["", "#a and text\n"],
    ["", "#2026\n"],
    ["", "\n#a\n"],
  ]) {
    assert.equal(parseNote(head + body).bodyStart, head.length, JSON.stringify(head + body));
  }
  const note = parseNote("\uFEFF---\r\na: 1\r\n---\r\n#x #y\r\n---\r\n");
  assert.equal(cut(note.text, note.frontmatter.yaml), "a: 1\r\n");
  assert.equal(cut(note.text, note.tagLine), "#x #y");
  assert.equal(note.eol, "\r\n");
  assert.deepEqual(note.headings, []);
});

test("lines count from 1 and leave out the BOM and line endings", () => {
  const note = parseNote("\uFEFFa\r\n\r\nc\n");
  assert.equal(note.lineCount, 3);
  assert.deepEqual(
    [1, 2, 3].map((line) => cut(note.text, note.lineSpan(line))),
    ["a", "", "c"],
  );
  assert.deepEqual(
    [0, 3, 4, 6].map((offset) => note.lineAt(offset)),
    [1, 1, 2, 3],
  );
  assert.equal(parseNote("").lineCount, 1);
});

test("headings have levels, text and sections", () => {
  const text = "# Setup ##\n  ~~~\n# comment\n  ~~~~\n## C# \nx\n\nEnd\n===\ny\n";
  assert.deepEqual(
    parseNote(text).headings.map((h) => [h.level, h.text, h.line, cut(text, h), text.slice(h.sectionEnd)]),
    [
      [1, "Setup", 1, "# Setup ##", "End\n===\ny\n"],
      [2, "C#", 5, "## C# ", "End\n===\ny\n"],
      [1, "End", 8, "End\n===", ""],
    ],
  );
});

test("what only looks like a heading is none", () => {
  for (const text of [
    "> # quoted\n\n- # listed\n  # too",
    "$$\na\n=\nb\n\n# c\n$$",
    "%%\n# hidden\n%%",
    "<!--\n# hidden\n-->",
    "| a |\n|---|\n| b |\n---",
    "---\n# yaml comment\n---",
    "- item\n---",
  ]) {
    assert.deepEqual(headings(text), [], text);
  }
  assert.deepEqual(headings("so $$\nx\n$$\n# A\n$$y$$\n# B\n$$\n# C"), ["1 A", "1 B", "1 C"]);
});

test("wikilinks give their parts and spans", () => {
  const text = "x\n![[ dir/カ\u3099イド #H1#H2 | a|b ]]\n\n| a |\n|---|\n| [[Cat\\|c]] |";
  const [embed, cell] = parseNote(text).links;
  assert.deepEqual(
    [embed.embed, embed.target, embed.subpath, embed.label, embed.line],
    [true, "dir/ガイド", "#H1#H2", "a|b", 2],
  );
  assert.deepEqual(
    [cut(text, embed.targetSpan), cut(text, embed.subpathSpan)],
    ["dir/カ\u3099イド", "#H1#H2"],
  );
  assert.deepEqual([cut(text, cell), cut(text, cell.targetSpan), cell.label], ["[[Cat\\|c]]", "Cat", "c"]);
  assert.deepEqual(
    targets("[[#^id]] [[a [[b]] [[]] [[c\nd]] \\[[e]] [[50%25]] [[f\u00a0g]] [[h]](aside) [[i|`j`]]"),
    ["#^id", "b", "50%25", "f g", "h", "i"],
  );
});

test("Markdown links are decoded, and only those into the vault are listed", () => {
  assert.deepEqual(
    targets(
      "[a](My%20Note.md#My%20Heading) [b](<My Note.md> 'title') [c](#Top) [d](A%26B.md) [e](x\\(1\\).md) " +
        "[f](https://x.y/N.md) [g](./a:b.md) [h](100%.md) ![i](100%.png) [j][ref] [k]() [![l](in.png)](out.md) " +
        "[m](it&#39;s.md)\n\n[ref]: Ref.md",
    ),
    [
      "My Note.md#My Heading",
      "My Note.md",
      "#Top",
      "A%26B.md",
      "x(1).md",
      "./a:b.md",
      "100%.png",
      "out.md",
      "in.png",
      "it's.md",
    ],
  );
  const text = "> ![alt|200](\n> <a b.png#x>)";
  const [link] = parseNote(text).links;
  assert.deepEqual(
    [cut(text, link.targetSpan), cut(text, link.subpathSpan), link.label],
    ["a b.png", "#x", "alt|200"],
  );
});

test("code, math and HTML hide links; comments mark them", () => {
  const hidden =
    "`[[a]]` $[[b]]$ $$\n[[c]]\n$$ <!-- [[d]] --> <i title='[[e]]'>\n\n    [[f]]\n\n<div>\n[[g]]\n\n- ```\n  [[h]]";
  assert.deepEqual(targets(hidden), []);
  assert.deepEqual(
    targets("$5 [[a]] $6\n\n[^1]: [[b]]\n\n| ` | [[c]] |\n|-|-|\n| ` | x |\n\n- x\n<br>\n[[d]]"),
    ["a", "b", "c", "d"],
  );
  const { links } = parseNote("%% [[a]] %% [[b]] `%%` [[c]] %%\n\n%%\n\n[[d]]\n%% [[e]]\n\n%% open\n\n[[f]]");
  assert.deepEqual(
    links.filter((link) => link.commented).map((link) => link.target),
    ["a", "d", "f"],
  );
  assert.equal(links.length, 6);
});

test("regions name code, math, HTML and comments", () => {
  const text = "`a` $b$ <i> %%c%%\n\n```base x\nviews:\n\n```\n\n~~~\nopen";
  const { regions } = parseNote(text);
  assert.deepEqual(
    regions.slice(0, 4).map((r) => `${r.kind} ${cut(text, r)}`),
    ["code `a`", "math $b$", "html <i>", "comment %%c%%"],
  );
  assert.deepEqual(
    regions.slice(4).map(({ fence }) => [fence.info, cut(text, fence.content)]),
    [
      ["base x", "views:\n\n"],
      ["", "open"],
    ],
  );
});

test("tags in any script; numbers, anchors and code are none", () => {
  assert.deepEqual(
    tagNames(
      "text #読書/小説 #résumé #5min #🍣 #2027 [[#anchor]] `#code`\n\n    #indented\n\nx\u3000#wide\n",
    ),
    ["読書/小説", "résumé", "5min", "🍣", "wide"],
  );
  assert.deepEqual(
    tagNames("x #3.14 a#b 本文#タグ ＃タグ \\#no http://x/#y [#l](u) [l](#h) &#39; %% #c %% (#p)"),
    [],
  );
  assert.deepEqual(
    tagNames(
      "x #a.b #A's #2026-01 #会議、明日。\u3000**#bold** _#it_ [[N]]#after\n>#quoted\n\n|#cell|\n|-|\n\n# H #head",
    ),
    ["a", "2026-01", "会議、明日。", "bold", "it", "after", "quoted", "cell", "head"],
  );
});

test("tags know their place and span", () => {
  const text = '---\nTags: ["#a", b]\nother: "#no"\n---\n#c\n\n#d %% #e %%';
  assert.deepEqual(
    parseNote(text).tags.map((tag) => `${cut(text, tag)} ${tag.place} ${tag.commented}`),
    ["a frontmatter false", "b frontmatter false", "c line false", "d body false", "e body true"],
  );
  for (const [yaml, names] of [
    ["a, b", ["a", "b"]],
    ['"#a #b"', ["a", "b"]],
    ["\n- a\n- two words\n- 7\n-\n- [nested]\n- {{date}}", ["a"]],
  ] as const) {
    const note = parseNote(`---\ntags: ${yaml}\n---\n`);
    assert.deepEqual(note.tagNames, names);
    assert.deepEqual(
      note.tags.map((tag) => cut(note.text, tag)),
      names,
    );
  }
});

test("properties are YAML 1.2, and templates stay text", () => {
  const note = parseNote(
    "---\ncreated: {{date}}\nat: {{date:YYYY-MM-DD}} {{time}}\ndue: 2027-02-03\nok: yes\n__proto__: {x: 1}\n" +
      "aliases: [One, 2, One]\ntags:\n  - journal\n---\n",
  );
  assert.deepEqual(Object.entries(note.properties).slice(0, 5), [
    ["created", "{{date}}"],
    ["at", "{{date:YYYY-MM-DD}} {{time}}"],
    ["due", "2027-02-03"],
    ["ok", "yes"],
    ["__proto__", { x: 1 }],
  ]);
  assert.equal(note.properties.x, undefined);
  assert.deepEqual([note.aliases, note.tagNames], [["One", "2"], ["journal"]]);
  assert.deepEqual(parseNote('---\n{"a": {"b": 1}}\n---').properties, { a: { b: 1 } });
  assert.deepEqual(parseNote('---\n"a{{": ["b}}", "{{", "}}"]\n---').properties, {
    "a{{": ["b}}", "{{", "}}"],
  });
  assert.deepEqual(parseNote("---\na: &x [1]\nb: *x\n---").properties, { a: [1], b: [1] });
});

test("invalid YAML gives its line, and the rest still parses", () => {
  for (const [yaml, line] of [
    ["a: 1\ntitle: Plan: phase two", 3],
    ["a: 1\nb: 2\na: 3", 4],
    ["just text", 2],
    ["a: &loop [*loop]", 2],
    ['a: "open', 2],
  ] as const) {
    const note = parseNote(`---\n${yaml}\n---\n# H\n[[L]] #t`);
    assert.equal(note.yamlProblem?.line, line, yaml);
    assert.deepEqual(
      [note.properties, note.headings.length, note.links.length, note.tagNames],
      [{}, 1, 1, ["t"]],
    );
  }
});

test("links in properties have exact spans in any quoting", () => {
  const text = [
    "---",
    'a: "[[Cat#Diet|d]]"',
    "b: ['[[It''s]]', \"[l](My%20N.md)\"]",
    "c:",
    '  deep: "[[\\u732b \\"x\\" \\U0001F600#h]]"',
    "d: >-",
    "  [[Two",
    "  lines]]",
    'e: "see [[Part]]"',
    "f: [[Unquoted]]",
    "---",
  ].join("\n");
  assert.deepEqual(
    parseNote(text).links.map((link) => [link.property, link.line, link.target, cut(text, link.targetSpan)]),
    [
      ["a", 2, "Cat", "Cat"],
      ["b", 3, "It's", "It''s"],
      ["b", 3, "My N.md", "My%20N.md"],
      ["c", 5, '猫 "x" 😀', '\\u732b \\"x\\" \\U0001F600'],
      ["d", 7, "Two lines", "Two\n  lines"],
    ],
  );
});

test("a block id names its paragraph, item, quote, or the block above", () => {
  const text =
    "one\ntwo ^p\n\n- a ^i\n  - child\n- b\n\n^list\n\n> q\n> r ^quote\n\n| a |\n|---|\n\n^Table-1\n\n![[x]]^e\n\nx^no\n\n`y ^no`\n\n```\nz ^no\n```";
  assert.deepEqual(
    parseNote(text).blocks.map((block) => [cut(text, block.idSpan), cut(text, block), block.line]),
    [
      ["^p", "one\ntwo ^p", 1],
      ["^i", "- a ^i", 4],
      ["^list", "- a ^i\n  - child\n- b", 4],
      ["^quote", "> q\n> r ^quote", 10],
      ["^Table-1", "| a |\n|---|", 13],
      ["^e", "![[x]]^e", 18],
    ],
  );
});

test("tasks are list items that begin with one bracketed character", () => {
  const text =
    "- [ ] a\r\n\t1) [x] b \r\n> * [🔥] c\n- [ ]\n- [a](u)\n- [ab] no\n\n[ ] no\n```\n- [ ] no\n```\n%%\n- [ ] no\n%%";
  assert.deepEqual(
    parseNote(text).tasks.map((task) => [task.line, cut(text, task.markSpan), task.text, cut(text, task)]),
    [
      [1, " ", "a", "- [ ] a"],
      [2, "x", "b", "\t1) [x] b "],
      [3, "🔥", "c", "> * [🔥] c"],
      [4, " ", "", "- [ ]"],
    ],
  );
});

test("a BOM and CRLF change no result, and spans always fit the text", () => {
  const pieces = [
    "---\n",
    "tags: a\n",
    'up: "[[U]]"\n',
    "\n",
    "\n\n",
    "# ",
    "- ",
    "[ ] ",
    "> ",
    "```",
    "`",
    "$",
    "$$",
    "%%",
    "[[A#b|c]]",
  ];
  pieces.push(
    "[[",
    "]]",
    "[l](N.md)",
    "#t",
    " ",
    "語",
    " ^id",
    "|",
    "|-|",
    "<b>",
    "<!--",
    "-->",
    "\\",
    "===",
    "\t",
  );
  const summary = (text: string) => {
    const note = parseNote(text);
    for (const tag of note.tags) assert.equal(cut(text, tag), tag.name);
    for (const link of note.links) assert.match(cut(text, link), /^!?\[[^]*[\])]$/);
    for (const item of [...note.headings, ...note.links, ...note.tasks, ...note.blocks]) {
      assert.equal(item.line, note.lineAt(item.start));
    }
    const listed = note.tags.filter((tag) => !tag.commented).map((tag) => tag.name);
    assert.deepEqual(note.tagNames, [...new Set(listed)]);
    const facets = [note.headings, note.links, note.tags, note.tasks, note.blocks, note.regions];
    const texts = facets.map((spans) => spans.map((span) => cut(text, span).replaceAll("\r", "")));
    return [texts, note.properties, note.lineCount, text.slice(note.bodyStart).replaceAll("\r", "")];
  };
  for (let seed = 1; seed <= Number(process.env.FUZZ_RUNS ?? 3000); seed++) {
    const random = seeded(seed);
    const text = random.pick(["", "---\n"]) + random.some(1, 25, () => random.pick(pieces)).join("");
    assert.deepEqual(summary(`\uFEFF${text.replaceAll("\n", "\r\n")}`), summary(text), JSON.stringify(text));
  }
});

test("an id may follow inline markup, but not plain text, and must end its block", () => {
  const ids = (text) => parseNote(text).blocks.map(({ id }) => id);
  for (const text of ["**強調**^a", "`x`^a", "[b](c.md)^a", "<https://example.com>^a", "文\u3000^a"])
    assert.deepEqual(ids(text), ["a"], text);
  for (const text of ["次の通り：^a", "(x+y)^a", "- one ^a\n  two"]) assert.deepEqual(ids(text), [], text);
});
