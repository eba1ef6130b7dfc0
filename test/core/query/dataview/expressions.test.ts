import assert from "node:assert/strict";
import { test } from "node:test";
import { FUNCTIONS } from "../../../../core/query/dataview/functions/all.ts";
import { seeded } from "../../../support/random.ts";
import { openVault } from "../../../support/vault.ts";

const FILES = {
  "Here.md": "---\nsleep: { hours: 7 }\n---\nfriend:: [[Mika]]\n**Pages Read**:: 12\n",
  "People/Mika.md": "age:: 31\ndate:: 2026-05-04\n",
};
const ask = (expression) => ({ query: `LIST WITHOUT ID ${expression} FROM "Here"`, this: "Here" });

const VALUES: [string, unknown][] = [
  ["1 + 2 * 3 - 8 / 4 % 3", 5],
  ["true OR true AND false", false],
  ['[null < -5, 1 < "0", "a" < "B", "10" < "9", [1] < [1, 0]]', [true, true, true, true, true]],
  ['[2026-01-01, !0, !"x", null + null, 1 / 0]', [2024, true, false, null, "Infinity"]],
  [
    '["ab" * 2, "n" + 1, "x" + null, [1] + [2], {a: 1} + {b: 2}]',
    ["abab", "n1", "x\\-", [1, 2], { a: 1, b: 2 }],
  ],
  [
    '[sleep.hours, row["Pages Read"], pages-read, friend.age, [[Mika]].file.folder]',
    [7, 12, 12, 31, "People"],
  ],
  ['[this.file.name, "abc"[1], [{a: 1}, "s", {a: 2}].a, ((x, y) => x - y)(5, 3)]', ["Here", "b", [1, 2], 2]],
  [
    "[date(2026-01-31) + dur(1 month), date(2026-03-01T08:30) - dur(9h)]",
    ["2026-02-28", "2026-02-28T23:30:00"],
  ],
  [
    "[date(2026-03-02) - date(2026-01-01), (date(2026-03-02) - date(2026-01-01)).days]",
    ["2 months, 1 day", 61],
  ],
  ['[dur(1 day) = dur(24 hours), dur(90 min) * 2, dur("1h, 30m").hours]', [false, "3 hours", 1.5]],
  ["[date(2026-01-14).weekyear, date(2026-01-14).week, date(2026-01-14).weekday]", [3, 3, 3]],
  ["[date(tomorrow) = date(today) + dur(1 d), date(sow).weekday, date(end-of-year).month]", [true, 1, 12]],
  ['[date("31.01.26", "dd.MM.yy"), date("soon"), date(friend)]', ["2026-01-31", null, "2026-05-04"]],
  [
    "[date(2026-01-01T09:00:00+09:00), striptime(date(2026-01-01T09:00))]",
    ["2026-01-01T09:00:00+09:00", "2026-01-01"],
  ],
  ['dateformat(localtime(date(2026-01-01T00:00:00Z)), "X")', "1767225600"],
  ['[dateformat(date(2026-07-04), "yyyy/MM"), durationformat(dur(90 m), "h:mm")]', ["2026/07", "1:30"]],
  [
    '[number("about 4.5 km"), string([1, [2]]), typeof(friend), currencyformat(3)]',
    [4.5, "1, [2]", "link", "$3.00"],
  ],
  ["[round(2.345, 1), round([1.5, null]), trunc(-1.7), floor(-1.2), ceil(1.2)]", [2.3, [2, null], -1, -2, 2]],
  ["[min(3, null, 2), max([1, 9]), sum([]), product([2, 3]), average([1, 2])]", [2, 9, null, 6, 1.5]],
  ['[minby(["aa", "b"], (s) => length(s)), maxby([1, 2], (n) => 0 - n), length(null)]', ["b", 1, 0]],
  ['[contains(["abc"], "b"), econtains(["abc"], "b"), icontains("ABC", "b")]', [true, false, true]],
  [
    '[contains(sleep, "hours"), containsword("a cat", "CAT"), containsword("cats", "cat")]',
    [true, true, false],
  ],
  [
    "[sort([2, 1]), reverse(array(1, 2)), unique([2, 1, 2]), nonnull(list(null, 1))]",
    [[1, 2], [2, 1], [1, 2], [1]],
  ],
  ["[flat([1, [2, [3]]]), slice([1, 2, 3], -2), firstvalue([null, 4])]", [[1, 2, [3]], [2, 3], 4]],
  ['[any(0, 1), all([1, 0]), none([1], (n) => n > 1), reduce([8, 2], "/")]', [true, false, true, 4]],
  ['join(map(filter([1, 2, 3], (n) => n > 1), (n) => n * 2), "-")', "4-6"],
  ['[extract(sleep, "hours"), object("k", 1)]', [{ hours: 7 }, { k: 1 }]],
  [
    '[regextest("\\d", "a1"), regexmatch("\\d", "a1"), regexreplace("a1", "(\\d)", "<$1>")]',
    [true, false, "a<1>"],
  ],
  [
    '[replace("a.a", ".", "-"), lower(["A"]), upper("a"), split("a, b", ",\\s")]',
    ["a-a", ["a"], "A", ["a", "b"]],
  ],
  [
    '[startswith("ab", "a"), endswith("ab", "a"), padleft("7", 3, "0"), padright("7", 2)]',
    [true, false, "007", "7 "],
  ],
  [
    '[substring("hello", 1, 3), truncate("hello there", 8), display("**a** [[b|c]]")]',
    ["el", "hello...", "a c"],
  ],
  ['[default([null, 1], 0), ldefault([null], 0), choice(0, "y", "n")]', [[0, 1], [null], "n"]],
  ['[link("Mika", "her"), embed(friend)]', ["[[People/Mika.md|her]]", "![[People/Mika.md]]"]],
  [
    '[elink("https://example.org", "x"), meta([[Mika#Work: now]]).subpath]',
    ["[x](https://example.org)", "Work now"],
  ],
  ['[hash("a", 0), hash("a", "b") = hash("ab", 0), friend = [[mika|other]]]', [7929297801672961, true, true]],
  ['[constructor, file.constructor, sleep.toString, {a: 1}["__proto__"]]', [null, null, null, null]],
];

test("each operator and function gives Dataview's value", async (t) => {
  const { call } = await openVault(t, FILES);
  for (const [expression, value] of VALUES) {
    assert.deepEqual((await call("query_dataview", ask(expression))).rows, [[value]], expression);
  }
  const untried = [...FUNCTIONS.keys()].filter((name) => !VALUES.some(([text]) => text.includes(`${name}(`)));
  assert.deepEqual(untried, []);
});

test("what cannot be worked out is an error that names the cause", async (t) => {
  const { fail } = await openVault(t, FILES);
  const faults: [string, string, RegExp][] = [
    ["1 + missing", "INVALID_QUERY", /number \+ null.*default\(\)/],
    ["false AND 1 + null", "INVALID_QUERY", /number \+ null/],
    ["lower(1)", "INVALID_QUERY", /lower\(\) cannot take \(number\)/],
    ['regextest("(", "a")', "INVALID_QUERY", /regular expression/],
    ["dur(1 day) / 0", "INVALID_QUERY", /out of range/],
    ["1 +\n  median(1)", "UNSUPPORTED", /median\(\), at line 2, column 3/],
    ["(1 + 2", "INVALID_QUERY", /Expected "\)" at line 1/],
    ['"x" * 2000000', "TOO_LARGE", /1000000/],
    ['padleft("", 99999999999)', "TOO_LARGE", /1000000/],
    ['regexreplace("x" * 9000, "", "$`")', "TOO_LARGE", /1000000/],
    ['reduce(split("x" * 40, ""), (a, b) => list(a, a) + [])', "TOO_LARGE", /work/],
    ["((f) => (f)(f))((f) => map([1], (x) => (f)(f)))", "TOO_LARGE", /Lambdas/],
    [`${"(".repeat(100)}1${")".repeat(100)}`, "TOO_LARGE", /nested/],
    [`1${" + 1".repeat(300)}`, "TOO_LARGE", /deep/],
    ["a".repeat(20_001), "TOO_LARGE", /20000 characters/],
  ];
  for (const [expression, code, message] of faults) {
    const error = await fail("query_dataview", ask(expression));
    assert.equal(error.code, code, `${expression}: ${error.message}`);
    assert.match(error.message, message);
  }
});

test("any query, on any note, gives rows or a coded error", async (t) => {
  const random = seeded(7);
  const scraps = [
    "- ",
    "- [x] ",
    "  ",
    "> ",
    "\n",
    "\r\n",
    "a",
    "::",
    ":: ",
    "[",
    "]",
    "(",
    ")",
    "\\",
    "[[n0]]",
    "#t/u",
  ];
  const values = ["1", "2026-02-30", "3 h", '"', ", ", "📅 2026-01-01", "```\n", "%%", " ^id"];
  const note = () => random.some(0, 60, () => random.pick([...scraps, ...values])).join("");
  const { reply } = await openVault(t, Object.fromEntries(random.some(30, 30, (n) => [`n${n}.md`, note()])));
  const atoms = [
    "a",
    "file",
    "file.lists",
    "null",
    "-1",
    "0.5",
    "9".repeat(400),
    '""',
    '"x"',
    "[[n1]]",
    "date(now)",
    "dur(2 d)",
    "(x) => x",
  ];
  const expression = (depth) => {
    if (depth === 0) return random.pick(atoms);
    const parts = random.some(1, 3, () => expression(random.int(0, depth - 1)));
    const calls = `${random.pick([...FUNCTIONS.keys()])}(${parts.join(", ")})`;
    return random.pick([
      calls,
      calls,
      parts.join(` ${random.pick("+ - * / % < = &".split(" "))} `),
      `(${parts[0]})[${parts.at(-1)}]`,
    ]);
  };
  let answered = 0;
  for (let round = 0; round < 600; round++) {
    const command = random.pick(["WHERE", "SORT", "GROUP BY", "FLATTEN"]);
    const whole = `${random.pick(["TASK", `TABLE ${expression(2)}`])} ${command} ${expression(1)} LIMIT 3`;
    const query = random.chance(0.2) ? whole.slice(0, random.int(0, whole.length)) : whole;
    const { isError, text } = await reply("query_dataview", { query });
    if (isError)
      assert.match(JSON.parse(text).error.code, /^(?:INVALID_QUERY|UNSUPPORTED|TOO_LARGE)$/, query + text);
    else answered++;
  }
  assert.ok(answered > 60, `${answered} answered`);
});
