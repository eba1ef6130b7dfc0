import assert from "node:assert/strict";
import { test } from "node:test";
import { parse } from "yaml";
import { readFullYaml } from "../../../core/markdown/yaml-full.ts";
import { readPlainYaml } from "../../../core/markdown/yaml-plain.ts";
import { seeded } from "../../support/random.ts";
import { micromarkDeparts, obsidianDeparts, scannedStructure, wholeTextStructure } from "./_oracle.ts";

const RUNS = Number(process.env.FUZZ_RUNS ?? 2500);

const PREFIXES = ["> ", ">", "- ", "* ", "1. ", "2) ", "-   ", "-\t", " ", "  ", "   ", "    ", "\t"];
const LINES = [
  ...[
    "",
    "",
    "",
    "text",
    "text",
    "語 `a",
    "b` [x](y)",
    "# H",
    "## H ##",
    "#",
    "#tag",
    "####### no",
    "-",
    "1.",
  ],
  ...["```", "```js", "````", "~~~", "``` `", "---", "===", "* * *", "___", "--", "[a]: b"],
  ...[
    "<div>",
    "</div> x",
    "<!-- a",
    "b -->",
    "<!-- c -->",
    "<pre>",
    "</pre>",
    "<?x",
    "?>",
    "<!X",
    "<![CDATA[",
    "]]>",
  ],
  ...["<span>", '<a b="c">', "<a b = c >", "<i>x</i>", "<a b=>", "<hr/>"],
];
const INLINE = [
  ...[
    "a",
    "語",
    " ",
    " ",
    "\nx",
    "`",
    "``",
    "\\",
    "!",
    "[",
    "[",
    "]",
    "](",
    "](",
    "(",
    ")",
    ")",
    "<",
    ">",
    '"',
    "'",
    "*",
    "&amp;",
  ],
  ...[
    "[l](N.md)",
    "![i](<a b.png>)",
    '](u "t")',
    "](a(b)c)",
    "]()",
    "](<>)",
    "[[W]]",
    "\\![e](N.md)",
    "<b>",
    "</b>",
    '<a href="x">',
    "<!--",
    "-->",
  ],
  ...["<https://x.y/`>", "<a@b.c>", "<?", "?>", "<a ", "=", "/"],
];

test("blocks are those that micromark finds in the whole text", () => {
  let compared = 0;
  for (let seed = 1; seed <= RUNS; seed++) {
    const random = seeded(seed);
    const line = () =>
      random.some(0, random.pick([0, 1, 1, 3]), () => random.pick(PREFIXES)).join("") + random.pick(LINES);
    const text = random.some(1, 8, line).join(random.pick(["\n", "\n", "\r\n"])) + random.pick(["", "\n"]);
    if (micromarkDeparts(text) || obsidianDeparts(text)) continue;
    compared++;
    assert.deepEqual(scannedStructure(text), wholeTextStructure(text), JSON.stringify(text));
  }
  assert.ok(compared > RUNS * 0.8, `only ${compared} were compared`);
});

test("code, HTML and links are those that micromark finds in the whole text", () => {
  for (let seed = 1; seed <= RUNS; seed++) {
    const random = seeded(seed);
    const text = `${random.pick(["x", "# ", "> x", "- x"])}${random.some(1, 14, () => random.pick(INLINE)).join("")}`;
    assert.deepEqual(scannedStructure(text), wholeTextStructure(text), JSON.stringify(text));
  }
});

const KEYS = [
  "a",
  "b",
  "tags",
  "Two words",
  "題",
  "x.y",
  "a-b",
  "true",
  "1",
  "__proto__",
  "constructor",
  "k ",
  "q'",
  "a[0]",
  "\u3000k",
];
const SCALARS = [
  ...[
    "a",
    "b c",
    "語",
    "1",
    "-2.5",
    "007",
    "1e3",
    "0x1F",
    "0o7",
    ".inf",
    "+1",
    "1.",
    ".5",
    "1_0",
    "2027-01-02",
    "12:30",
    "yes",
  ],
  ...[
    "true",
    "False",
    "null",
    "~",
    '""',
    '"q"',
    "'s'",
    "'it''s'",
    '"\\n"',
    '"[[L]]"',
    "http://x/#y",
    "\u3000",
    "\u00a0",
    "😀",
  ],
  ...[
    "",
    " ",
    ":",
    ": ",
    "#",
    " #",
    "-",
    "- ",
    "?",
    ",",
    ", ",
    "[",
    "]",
    "{",
    "}",
    "&",
    "*",
    "!",
    "|",
    ">",
    "%",
    "@",
    "`",
    '"',
    "'",
    "\t",
  ],
];

test("the quick reading of frontmatter is that of the yaml package", () => {
  let quick = 0;
  for (let seed = 1; seed <= RUNS * 8; seed++) {
    const random = seeded(seed);
    const scalar = () => random.some(1, random.pick([1, 1, 1, 3]), () => random.pick(SCALARS)).join("");
    const entry = () =>
      random.pick([
        () => [`${random.pick(KEYS)}: ${scalar()}`],
        () => [`${random.pick(KEYS)}: [${random.some(0, 3, scalar).join(random.pick([",", ", "]))}]`],
        () => [
          `${random.pick(KEYS)}:`,
          ...random.some(0, 2, () => `${random.pick(["  ", "  ", "  ", ""])}- ${scalar()}`),
        ],
        () => [random.pick(["", "# c", "  # c", "  more", "  - x", "-", "  b: 1", "..."])],
      ])();
    const eol = random.pick(["\n", "\r\n"]);
    const source = random.some(1, 3, entry).flat().join(eol) + eol;
    const plain = readPlainYaml(source);
    if (!plain) continue;
    quick++;
    assert.deepEqual(plain, readFullYaml(source), JSON.stringify(source));
    if (!source.includes("{{"))
      assert.deepEqual(plain.properties, parse(source) ?? {}, JSON.stringify(source));
  }
  assert.ok(quick > RUNS, `only ${quick} took the quick path`);
});
