import assert from "node:assert/strict";
import { test } from "node:test";
import { parseCanvas } from "../../../core/markdown/canvas.ts";
import { parseNote } from "../../../core/markdown/parse.ts";
import { findSecrets, maskSecrets } from "../../../core/markdown/secrets.ts";
import { type Random, seeded } from "../../support/random.ts";

const RUNS = Number(process.env.FUZZ_RUNS ?? 1500);
const mask = (text: string) => maskSecrets(text, "note");

const HIDDEN: [name: string, text: string, masked: string][] = [
  [
    "a highlight and a callout",
    "open ==Aurora== text\n\n> [!SECRET]\n> fee 5000yen\n",
    "open [SECRET:1] text\n\n[SECRET:2]\n",
  ],
  ["a callout's title, fold and metadata", "> [!secret|red]- Title\n> x\n\nz", "[SECRET:1]\n\nz"],
  ["a callout without a space", ">[!secret]\n>x\n", "[SECRET:1]\n"],
  [
    "a nested callout",
    "> [!note]\n> a\n> > [!secret]\n> > x\n>\n> b\n",
    "> [!note]\n> a\n> [SECRET:1]\n>\n> b\n",
  ],
  ["a callout in a list", "- a\n  > [!secret]\n  > x\n- b\n", "- a\n  [SECRET:1]\n- b\n"],
  ["a callout on an item's line", "1. > [!secret]\n   > x\n2. b\n", "1. [SECRET:1]\n2. b\n"],
  ["a callout indented by a tab", "- a\n\t> [!secret]\n\t> x\n", "- a\n\t[SECRET:1]\n"],
  [
    "an over-indented callout",
    "- a\n\n        > [!secret]\n        > x\n\nb",
    "- a\n\n        [SECRET:1]\n\nb",
  ],
  ["lazy continuation lines", "> [!secret]\n> x\nlazy\n> y\n\nshown", "[SECRET:1]\n\nshown"],
  ["a callout with a fence and a gap", "> [!secret]\n> ```\n> x\n>\n> y\n> ```\n# H", "[SECRET:1]\n# H"],
  ["a callout in HTML", "<div>\n> [!secret]\n> x\n\n</div>", "<div>\n[SECRET:1]\n\n</div>"],
  [
    "a callout in a property",
    "---\na: |\n  > [!secret]\n  > x\nb: 1\n---\n",
    "---\na: |\n  [SECRET:1]\nb: 1\n---\n",
  ],
  ["a callout behind a BOM, with CRLF", "\uFEFF> [!secret]\r\n> x\r\n\r\nz", "\uFEFF[SECRET:1]\r\n\r\nz"],
  ["a callout after lone carriage returns", "a\r> [!secret]\r> x\r\rz", "a\r[SECRET:1]\r\rz"],
  [
    "a callout after a lone carriage return among other endings",
    "a\r\nb\r> [!secret]\n> x\r> y\n\nz",
    "a\r\nb\r[SECRET:1]\n\nz",
  ],
  ["after a comparison", "if a == b then ==x== and c == d", "if a == b then [SECRET:1] and c == d"],
  ["after a comparison with wide spaces", "a　==　bなら==x==です", "a　==　bなら[SECRET:1]です"],
  ["after a tight comparison", "a==b and ==x== z", "a[SECRET:1] z"],
  ["after a tight comparison in Japanese", "a==bなら==甲==と==乙==です", "a[SECRET:1]です"],
  ["between comparisons in other items", "- x==1\n- 秘==abc==\n- y==2", "- x==1\n- 秘[SECRET:1]\n- y==2"],
  [
    "between comparisons in other cells",
    "|a|b|c|\n|-|-|-|\n|x==1|秘==abc==|y==2|",
    "|a|b|c|\n|-|-|-|\n|x[SECRET:1]2|",
  ],
  ["between formulas", "$a==b$なら==abc==で$c==d$", "$a[SECRET:1]d$"],
  ["beside Japanese punctuation", "名は==「暁」==、額は==（五千）==。", "名は[SECRET:1]、額は[SECRET:2]。"],
  ["over several lines", "> a ==x\n> y== b\nc", "> a [SECRET:1] b\nc"],
  ["with padding of its own", "key ==dG9rZW4==== end", "key [SECRET:1] end"],
  ["with a backtick", "==pa`ss== and `code`", "[SECRET:1] and `code`"],
  ["with code that holds a marker", "==a `x==y` b== z", "[SECRET:1] z"],
  ["that a stray backtick turns into code", "it`s ==pa`ss== z", "it`s [SECRET:1] z"],
  ["in a property", '---\na: "`==x==`"\nb: c==d\n---\n', '---\na: "`[SECRET:1]`"\nb: c==d\n---\n'],
  [
    "in a heading and link labels",
    "# ==a==\n[[N|==b==]] [==c==](N.md)",
    "# [SECRET:1]\n[[N|[SECRET:2]]] [[SECRET:3]](N.md)",
  ],
  [
    "in comments and HTML",
    "%% ==a== %%\n\n<!-- ==b== -->\n\n<p>==c==</p>",
    "%% [SECRET:1] %%\n\n<!-- [SECRET:2] -->\n\n<p>[SECRET:3]</p>",
  ],
  ["after a stray marker, in mixed spacing", "a==bは==甲==と ==乙==です", "a[SECRET:1]です"],
  ["with a marker and a space inside", "==key YQ== more== z", "[SECRET:1] z"],
  ["between stray backticks", "it`s ==a== and `b`", "it`s [SECRET:1] and `b`"],
  ["in an indented outline", "## H\n\t- ==x==\n", "## H\n\t- [SECRET:1]\n"],
  ["in an admonition", "```ad-note\n==x==\n```\n", "```ad-note\n[SECRET:1]\n```\n"],
  [
    "below a fence that slipped out of its list",
    "1. a\n   ```\nb\n   ```\n\n==x==\n> [!secret]\n> y\n\n```js\nc\n```\n\n```js\n==code==\n```\n",
    "1. a\n   ```\nb\n   ```\n\n[SECRET:1]\n[SECRET:2]\n\n```js\nc\n```\n\n```js\n==code==\n```\n",
  ],
  ["with a space before its closing marker", "pin ==4711 == here", "pin [SECRET:1] here"],
  ["with a space after its opening marker", "pin == 4711== here", "pin [SECRET:1] here"],
  ["with both spaces, at a line's end", "pin: == 4711 ==\r\nz", "pin: [SECRET:1]\r\nz"],
  ["with stray spaces, in Japanese", "名は==甲 ==と==乙 == です", "名は[SECRET:1] です"],
  ["with a stray space before each closing marker", "==a == は==b == です", "[SECRET:1] です"],
  ["between two tight comparisons", "a==bは==text==でc==d", "a[SECRET:1]d"],
  ["between two spaced comparisons", "a == b and ==x== or c == d", "a == b and [SECRET:1] or c == d"],
  ["with a stray space, after a sound one", "==a== and ==b == z", "[SECRET:1] z"],
  ["with a stray space, in a property", "---\na: ==x ==\n---\n", "---\na: [SECRET:1]\n---\n"],
  ["a secret admonition", "a\n\n```ad-secret\ntitle: T\n\nx\n```\nz", "a\n\n[SECRET:1]\nz"],
  ["a secret admonition in a quote", "> ~~~AD-Secret\r\n> x\r\n> ~~~\r\n", "> [SECRET:1]\r\n"],
  [
    "a secret admonition in another",
    "````ad-note\na\n```ad-secret\nx\n```\n````",
    "````ad-note\na\n[SECRET:1]\n````",
  ],
  ["a secret admonition around code", "````ad-secret\n```\nx\n```\ny\n````\n", "[SECRET:1]\n"],
  ["an over-indented secret admonition", "# H\n\t```ad-secret\n\tx\n\t```\n", "# H\n\t[SECRET:1]\n"],
  ["in a footnote's later paragraph", "[^1]: a\n\n    ==x==\n", "[^1]: a\n\n    [SECRET:1]\n"],
  ["past the nesting limit", `${">".repeat(200)} [!secret]\n> x\n\nz`, `${">".repeat(199)}[SECRET:1]\n\nz`],
];

for (const [name, text, expected] of HIDDEN) {
  test(`hides a secret: ${name}`, () => {
    const masked = mask(text);
    assert.equal(masked.text, expected);
    assert.equal(masked.restore(masked.text), text);
    assert.equal(masked.restore(`${masked.text}\n\nmore`), `${text}\n\nmore`);
  });
}

test("no run of highlights shows its text, whichever of them have a stray space", () => {
  const forms = ["==hush==", "==hush ==", "== hush=="];
  const runs = (gap) => forms.flatMap((a) => forms.flatMap((b) => forms.map((c) => [a, b, c].join(gap))));
  for (const before of ["", "名は", "x "])
    for (const after of ["", "です", " y"])
      for (const gap of ["は", " は", "は ", " and "])
        for (const run of runs(gap)) assert.doesNotMatch(mask(before + run + after).text, /hush/, run);
});

test("comparisons, code and underlines are not secrets", () => {
  for (const text of [
    "a == b and c == d, e === f",
    "`==x==` and `a==b` or `c==d`",
    "```\n==x==\n> [!secret]\n> y\n```",
    "Title\n=====\n\nOther\n==",
    "==a\n\nb==",
    "````md\n```ad-secret\nx\n```\n````\n\n```ad-secretary\ny\n```",
    "Write `> [!secret]` or [!secret].\n\n> [!secretary]\n> x",
    "[a](https://example.com/?k=YQ==) and [b](https://example.com/?k=Yg==)",
    '<img src="data:image/png;base64,YQ=="> <img src="data:image/png;base64,Yg==">',
  ]) {
    assert.equal(mask(text).text, text);
  }
});

test("a masked note keeps its other properties and links, and shows none from a secret", () => {
  const note = parseNote(
    mask("---\ntitle: ==a== b\ntags: [==c==, d]\n---\n[[N|==e==]] ==[[F]] #g== [==h==]").text,
  );
  assert.deepEqual(note.properties, { title: "[SECRET:1] b", tags: ["[SECRET:2]", "d"] });
  assert.deepEqual(note.tagNames, ["d"]);
  assert.deepEqual(
    note.links.map(({ target, label }) => [target, label]),
    [["N", "[SECRET:3]"]],
  );
});

test("a canvas stays valid JSON, with every string masked", () => {
  const nodes = [
    { id: "1", type: "text", text: 'a ==say "x"==\n\n> [!secret]\n> y\n\nz' },
    { id: "2", type: "group", label: "==g==" },
  ];
  const text = JSON.stringify({ nodes, edges: [{ id: "3", label: "==e==" }] }).replace("==g", "\\u003d=g");
  const masked = maskSecrets(text, "canvas");
  const canvas = parseCanvas(masked.text);
  assert.equal(canvas.nodes[0].text.value, "a [SECRET:1]\n\n[SECRET:2]\n\nz");
  assert.equal(canvas.nodes[1].label.value, "[SECRET:3]");
  assert.equal(canvas.edges[0].label.value, "[SECRET:4]");
  assert.equal(masked.restore(masked.text.replace("group", "other")), text.replace("group", "other"));
  assert.doesNotMatch(maskSecrets('{"text": "a\\q\\n> [!secret]\\n> hush\n ==hush==', "canvas").text, /hush/);
});

test("a base keeps its comparisons", () => {
  const filters = 'filters:\n  and:\n    - 状態=="済" && kind=="a"\n    - a==1 || b==2\n    - c == d\n';
  const text = `${filters}    - name == "==x=="\n    - name=="==y=="\nviews:\n  - name: 番号==090==\n`;
  assert.equal(
    maskSecrets(text, "base").text,
    `${filters}    - name == "[SECRET:1]"\n    - name=="[SECRET:2]"\nviews:\n  - name: 番号[SECRET:3]\n`,
  );
});

test("findSecrets gives spans of the real text", () => {
  const text = "[[A]] ==[[B]]==\n\n> [!secret]\n> [[C]]\n";
  const found = findSecrets(text, "note").map(({ start, end }) => text.slice(start, end));
  assert.deepEqual(found, ["==[[B]]==", "> [!secret]\n> [[C]]"]);
  assert.deepEqual(mask(text).secrets, found);
});

test("placeholders may be moved and reordered", () => {
  assert.equal(mask("name ==Aurora== end\n").restore("[SECRET:1] is it end\n"), "==Aurora== is it end\n");
  assert.equal(
    mask("==$&== ==b==\n\n> [!secret]\n> c\n").restore("[SECRET:3]\n\n# [SECRET:2]\n- [SECRET:1]\n"),
    "> [!secret]\n> c\n\n# ==b==\n- ==$&==\n",
  );
});

test("a highlight's lines are joined only where they could not stay", () => {
  const masked = mask("> ==a\n> b==\n\n==c\nd==\n");
  assert.equal(masked.restore("# [SECRET:1]\n\n- [SECRET:2]\n"), "# ==a b==\n\n- ==c\nd==\n");
});

test("an edit that would lose, copy, expose or add a secret is refused without quoting it", () => {
  const masked = mask("a ==hush== b\n\n> [!secret]\n> hush\n");
  for (const [edited, reason] of [
    ["a b\n\n[SECRET:2]\n", /missing: \[SECRET:1\]/],
    ["[SECRET:1] [SECRET:1]\n\n[SECRET:2]\n", /repeated: \[SECRET:1\]/],
    ["[SECRET:1] [SECRET:3]\n\n[SECRET:2]\n", /unknown: \[SECRET:3\]/],
    ["==a [SECRET:1]\n\n[SECRET:2]\n", /no longer be hidden/],
    ["a==[SECRET:1]\n\n[SECRET:2]\n", /no longer be hidden/],
    ["[SECRET:1] ==b\n\n[SECRET:2]\n", /unpaired/],
    ["` [SECRET:1]\n\n[SECRET:2]\n", /unpaired/],
    ["`[SECRET:1]`\n\n[SECRET:2]\n", /out of code/],
    ["    [SECRET:1]\n\n[SECRET:2]\n", /out of code/],
    ["[SECRET:1]\n\n```\n[SECRET:2]\n", /callout/],
    ["[SECRET:1]\n\nsee [SECRET:2]\n", /callout/],
    ["[SECRET:1]\n\n- [SECRET:2]\n", /callout/],
    ["[SECRET:1]\n\n[SECRET:2] tail\n", /callout/],
    ["[SECRET:1]\n\n[SECRET:2]\nswallowed\n", /blank line/],
    ["[SECRET:1] ==new==\n\n[SECRET:2]\n", /add a secret/],
  ] as const) {
    assert.throws(
      () => masked.restore(edited),
      (error: any) => {
        assert.equal(error.code, "SECRET_CHANGED");
        assert.match(error.message, reason, edited);
        return !JSON.stringify([error.message, error.details]).includes("hush");
      },
      edited,
    );
  }
  assert.throws(() => mask("plain").restore("> [!secret]\n> x"), { code: "SECRET_CHANGED" });
});

test("a paragraph that already has a stray mark can still be edited", () => {
  assert.equal(mask("it`s ==a== here").restore("so it`s [SECRET:1] there"), "so it`s ==a== there");
});

test("a secret in a property keeps its quoting, whatever it holds", () => {
  const masked = mask('---\na: ==x"y==\nb: "==x: y=="\n---\n==z==\n');
  assert.equal(
    masked.restore('---\nc: [SECRET:1] old\nb: "was [SECRET:2]"\n---\n[SECRET:3]\n'),
    '---\nc: ==x"y== old\nb: "was ==x: y=="\n---\n==z==\n',
  );
  for (const edited of [
    '---\na: "[SECRET:1]"\nb: "[SECRET:2]"\n---\n[SECRET:3]\n',
    "---\na: [SECRET:1]\nb: [SECRET:2]\n---\n[SECRET:3]\n",
    '---\na: [SECRET:1]\nb: "[SECRET:2]"\nc: [SECRET:3]\n---\n',
  ]) {
    assert.throws(() => masked.restore(edited), { code: "SECRET_CHANGED" }, edited);
  }
});

test("a placeholder that is plain text stays plain text", () => {
  const masked = mask("[SECRET:1] stands for ==a [SECRET:2]==");
  assert.equal(masked.text, "[SECRET:1] stands for [SECRET:2]");
  assert.equal(masked.restore("[SECRET:2] [SECRET:1] [SECRET:1]"), "==a [SECRET:2]== [SECRET:1] [SECRET:1]");
  assert.equal(masked.restore("[SECRET:2]"), "==a [SECRET:2]==");
  assert.equal(mask("[SECRET:1]").restore("[SECRET:1]!"), "[SECRET:1]!");
});

const WORDS = [
  "a",
  "語",
  "。",
  "`",
  "``",
  "$",
  "$$",
  "%%",
  "[[L]]",
  "](",
  ")",
  "#t",
  "|",
  "<b>",
  "<!--",
  "-->",
  '"',
  "\\",
  "*",
  " ",
  " == ",
  "[SECRET:1]",
];
const words = (random: Random) => random.some(0, 4, () => random.pick(WORDS)).join("");

/** A note whose visible text comes from one generator, and its secrets from another. */
function noteWithSecrets(visible: Random, secret: Random): string {
  const highlight = (prefix?: string) => {
    const more = prefix !== undefined && secret.chance(0.3) ? `\n${prefix}hush` : "";
    // A marker inside could pair with a comparison outside, and then both are hidden.
    return `==hush${words(secret).replaceAll("==", "=")}hush${more}${secret.pick(["", "`", "」", "\\"])}==`;
  };
  const callout = (prefix: string) =>
    [
      `> [!${secret.pick(["secret", "SECRET"])}] hush`,
      ...secret.some(
        0,
        3,
        () =>
          `${prefix}>${secret.pick(["", ` ~~~\n${prefix}> ~~~`, " - hush", " ==hush", ` hush${words(secret)}`])}`,
      ),
    ].join("\n");
  const text = () =>
    visible.pick(["text ", "は", "、", "a == b ", "`c==d` ", "[[N]] ", "$5 ", "<i>x</i>", "[l](N.md)"]);
  const blocks = visible.some(1, 5, () =>
    visible.pick([
      () => `${text()}${highlight("")}${text()}${highlight("")}${text()}`,
      () => `> ${text()}${highlight("> ")}${text()}`,
      () => `- x==1\n- ${text()}${highlight("  ")}\n- y==2`,
      () => `## ${text()}${highlight()}`,
      () => `| a | b |\n|---|---|\n| ${highlight()} | ${text()} |`,
      () => callout(""),
      () => `- item\n  ${callout("  ")}\n- next`,
      () => `> [!note]\n> ${callout("> ")}`,
      () => "```\n==code==\n```",
    ])(),
  );
  return `${visible.chance(0.3) ? `---\nkey: ${highlight()}\n---\n` : ""}${blocks.join("\n\n")}\n`;
}

function randomEdit(random: Random, text: string): string {
  const pieces = text.split(/(\[SECRET:\d+\]|\n)/);
  const anywhere = () => random.int(0, pieces.length - 1);
  for (let step = random.int(1, 3); step > 0; step--) {
    const added = random.chance(0.5)
      ? pieces.splice(anywhere(), 1)
      : [random.pick([...WORDS, "==", "\n", "\n\n", "\n> ", "\n- ", "\n# ", "\n```\n", "    ", "\n---\n"])];
    pieces.splice(anywhere(), 0, ...added);
  }
  return pieces.join("");
}

test("notes that differ only in their secrets look and behave the same", () => {
  let accepted = 0;
  for (let seed = 1; seed <= RUNS; seed++) {
    const texts = [1, 2].map((side) => noteWithSecrets(seeded(seed), seeded(seed * 7919 + side)));
    const masks = texts.map(mask);
    const context = JSON.stringify(texts);
    assert.equal(masks[0].text, masks[1].text, context);
    assert.doesNotMatch(masks[0].text, /hush/, context);
    assert.equal(masks[0].restore(masks[0].text), texts[0]);

    const edited = randomEdit(seeded(-seed), masks[0].text);
    const [first, second] = masks.map((masked) => {
      try {
        const again = mask(masked.restore(edited));
        const squeezed = (secrets) => secrets.map((secret) => secret.replace(/\n[ >]*/g, " ")).sort();
        return {
          shown: again.text,
          kept: squeezed(again.secrets).join() === squeezed(masked.secrets).join(),
        };
      } catch (error) {
        return { refused: error.message };
      }
    });
    assert.deepEqual(first, second, `${context} ${JSON.stringify(edited)}`);
    if (first.refused) continue;
    accepted++;
    assert.ok(first.kept, context);
    assert.equal(first.shown.replace(/:\d+\]/g, ""), edited.replace(/:\d+\]/g, ""), context);
  }
  assert.ok(accepted > RUNS / 4 && accepted < RUNS, `${accepted} edits were accepted`);
});

test("one stray mark in a paragraph shows no secret, whatever marks the secrets hold", () => {
  const strays = ["it`s", "``", "$5", "$$", "a==b", "あ==い", "== ", "==x", "x==", "<", "a]("];
  for (let seed = 1; seed <= RUNS * 4; seed++) {
    const random = seeded(seed);
    const gap = () => random.pick([" ", "は", "、", " x ", "`c` ", "$x$ "]);
    const parts = random.some(1, 3, () => `==hush${words(random)}hush==`);
    parts.splice(random.int(0, parts.length), 0, random.pick(strays));
    const text = `p${parts.map((part) => gap() + part).join("")}${gap()}`;
    assert.doesNotMatch(mask(text).text, /hush/, text);
  }
});

test("any text masks, restores, and takes an edit away from its secrets", () => {
  const pieces = [
    ...WORDS,
    "==",
    "==",
    "==",
    "=",
    "\n",
    "\n\n",
    "> ",
    "- ",
    "[!secret]",
    "> [!secret]",
    "```",
    "    ",
    "\r\n",
  ];
  for (let seed = 1; seed <= RUNS * 2; seed++) {
    const random = seeded(seed);
    const text = random.some(1, 25, () => random.pick(pieces)).join("");
    const masked = mask(text);
    assert.equal(masked.restore(masked.text), text);
    assert.doesNotThrow(
      () => assert.equal(masked.restore(`# New\n${masked.text}`), `# New\n${text}`),
      JSON.stringify(text),
    );
  }
});
