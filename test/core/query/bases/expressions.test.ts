import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { openVault } from "../../../support/vault.ts";

process.env.TZ = "America/New_York";

const ROW = `---
price: 12.5
Mixed Case: yes please
状態: 完了
due: 2026-03-07
at: 2026-03-07T09:30
code: 2026-03-07
count: "7"
stamp: 20260307
done: "true"
author: "[[Ann|A.]]"
people: ["[[People/Ann]]", "[[Nobody]]"]
status: [open]
nested: { a: { b: 2 } }
tags: [Work/Client, 本]
blank:
---
See [[Ann#Life]], ![[pic.png]], [[#Top]] and [[Missing]]. #inline
`;

let v;
const closers = [];
before(async () => {
  v = await openVault(
    { after: (close) => closers.push(close) },
    {
      "Notes/Row.md": ROW,
      "People/Ann.md": "---\nborn: 1990\n---\n[[Row]]",
      "Annabel.md": "",
      "pic.png": "x",
      ".obsidian/types.json": '{"types":{"Code":"text","count":"number","stamp":"date","done":"checkbox"}}',
    },
  );
});
after(() => Promise.all(closers.map((close) => close())));

/** An unknown name only empties a column, so an error is sought through a filter. */
function asFilter(expression) {
  return {
    source: JSON.stringify({ filters: "formula.x", formulas: { x: expression }, views: [{}] }),
    this: "Ann",
  };
}

function request(expression) {
  const base = {
    filters: 'file.name == "Row"',
    formulas: { x: expression },
    views: [{ order: ["formula.x"] }],
  };
  return { source: JSON.stringify(base), this: "Ann" };
}
const valueOf = async (expression) =>
  (await v.call("query_base", request(expression))).rows[0]["formula.x"] ?? null;

function cases(name, table) {
  test(name, async () => {
    for (const [expression, expected] of table)
      assert.deepEqual(await valueOf(expression), expected, expression);
  });
}
const truths = (name, expressions) =>
  cases(
    name,
    expressions.map((expression) => [expression, true]),
  );

cases("operators", [
  ["1 + 2 * 3 - 4 % 3", 6],
  ["10 / 5 / 2", 1],
  ["(1 + 2) * -3", -9],
  ["price / 2 / price", 0.5],
  ["1 / 0", "Infinity"],
  ["1 < 2 == true", true],
  ["false || 1 && !0", true],
  ["'a' + 1 + \"\\n\\u3042\"", "a1\nあ"],
  ["[1] + [2]", [1, 2]],
  ["[10, 20][1]", 20],
  ['{"a": 1, b: 2}.b', 2],
  ['"b" > "a"', true],
  ['"10" > 9', true],
  ['0 == ""', false],
]);

cases("a missing property", [
  ["nothing", null],
  ["nothing + 1", null],
  ['nothing + "1d"', null],
  ['"a" + nothing', "a"],
  ["nothing < 1", false],
  ["nothing >= 0", false],
  ["nothing != 1", true],
  ["blank == null", true],
  ["nothing.isEmpty()", true],
  ["nothing.lower().length", null],
  ['!nothing.contains("a")', true],
  ["nothing.map(value)", null],
  ["list(nothing).length", 0],
  ["date(nothing)", null],
  ['"a".contains(nothing)', false],
]);

cases("global functions", [
  ['escapeHTML("<a href=\\"x\\">&")', "&lt;a href=&quot;x&quot;&gt;&amp;"],
  ['date("2025-01-01 12:00:00")', "2025-01-01T12:00:00"],
  ['date("202501021304")', "2025-01-02T13:04:00"],
  ['date("2025-01-01T12:00:00+0900")', "2024-12-31T22:00:00"],
  ['duration("5h") * 2', "10 hours"],
  ['file("Ann").path', "People/Ann.md"],
  ['file(link("[[Ann]]")).properties.born', 1990],
  ['file("Gone")', null],
  ['html("<b>x</b>")', "<b>x</b>"],
  ['icon("plus")', "plus"],
  ['image("pic.png")', "![[pic.png]]"],
  ['if(price, "y", "n")', "y"],
  ["if(0, 1)", null],
  ['if(true, 1, "a" * 2)', 1],
  ['link("Ann", "her")', "[[Ann|her]]"],
  ['link("https://example.com", "x")', "[x](https://example.com)"],
  ['list("a")', ["a"]],
  ["list([1])", [1]],
  ["max(1, 3, 2)", 3],
  ["min(2, 1, 3)", 1],
  ['number("3.4")', 3.4],
  ["number(true)", 1],
  ['number(date("1970-01-01T00:00:01Z"))', 1000],
  ["today() == now().date() && today().hour == 0", true],
  ["random() >= 0 && random() < 1", true],
  ["not(empty(price))", true],
]);

cases("functions of any value, and of numbers", [
  ["1.isTruthy()", true],
  ["[].isTruthy()", false],
  ['"x".isType("string")', true],
  ['due.isType("number")', false],
  ["123.toString()", "123"],
  ["(-5).abs()", 5],
  ["(2.1).ceil()", 3],
  ["(2.9).floor()", 2],
  ["0.isEmpty()", false],
  ["(2.5).round()", 3],
  ["(2.3333).round(2)", 2.33],
  ["(3.14159).toFixed(2)", "3.14"],
]);

cases("string functions", [
  ['"hello".length', 5],
  ['"Hello".contains("hELL")', true],
  ['"hello".containsAll("h", "x")', false],
  ['"hello".containsAny("x", "e")', true],
  ['"hello".endsWith("lo")', true],
  ['"hello".startsWith("e")', false],
  ['"".isEmpty()', true],
  ['"AB".lower()', "ab"],
  ['"a:b:c".replace(":", "$&")', "a$&b$&c"],
  ['"a:b:c".replace(/:/, "-")', "a-b:c"],
  ['"a:b:c".replace(/:/g, "-")', "a-b-c"],
  ['"John Smith".replace(/(\\w+) (\\w+)/, "$2, $1")', "Smith, John"],
  ['"12".repeat(2)', "1212"],
  ['"a😀b".reverse()', "b😀a"],
  ['"hello".slice(1, 4)', "ell"],
  ['"hello".slice(-2)', "lo"],
  ['"a,b,c".split(",", 2)', ["a", "b"]],
  ['"a/b".split(/[/]/)', ["a", "b"]],
  ['"hello world".title()', "Hello World"],
  ['"  hi ".trim()', "hi"],
  ['["a", "a"].map(/a/g.matches(value))', [true, true]],
  ['/^b/.matches("ab")', false],
  ['"か\u3099" == "が"', true],
]);

cases("list and object functions", [
  ["[1,2,3].contains(2)", true],
  ['["ab"].contains("a")', false],
  ["[1,2,3].containsAll(2,4)", false],
  ["[1,2,3].containsAny([3,4])", true],
  ["[1,2,3,4].filter(value > 1 && index < 3)", [2, 3]],
  ["[1,[2,[3]]].flat()", [1, 2, 3]],
  ['[1,2].join("-")', "1-2"],
  ["[[1],[2]].map(value.map(value + 1))", [[2], [3]]],
  ["[1,2,3].reduce(acc + value, 0)", 6],
  ["[1,3,2].reduce(if(acc == null || value > acc, value, acc), null)", 3],
  ["[1,2].reverse()", [2, 1]],
  ["[1,2,3,4].slice(1,3)", [2, 3]],
  ["[10,9,1].sort()", [1, 9, 10]],
  ['["c","A","b"].sort()', ["A", "b", "c"]],
  ["[1,2,2].unique()", [1, 2]],
  ["[1,2,6].mean()", 3],
  ["[1,2,6,9].median()", 4],
  ["[2,4,4,4,5,5,7,9].stddev()", 2],
  ["{}.isEmpty()", true],
  ["nested.keys()", ["a"]],
  ["nested.a.values()", [2]],
  ['nested["a"].b', 2],
]);

cases("dates follow the local calendar", [
  ['date("2024-12-01") + "1M" + "4h" + "3m"', "2025-01-01T04:03:00"],
  ['date("2025-01-31") + "1 month"', "2025-02-28"],
  ['due + "2d"', "2026-03-09"],
  ['due + "48h"', "2026-03-09T01:00:00"],
  ['due - "1w"', "2026-02-28"],
  ['date("2026-01-01") + "1.5d"', "2026-01-02T12:00:00"],
  ['due + duration("1y") * 2', "2028-03-07"],
  ['(date("2026-03-09") - due).days', 2],
  ['(date("2026-03-09") - due).hours', 47],
  ['date("2026-01-02") - date("2026-01-01")', 86_400_000],
  ['((date("2026-01-11") - date("2026-01-01")) / 86400000).round()', 10],
  ['(date("2026-05-01") - date("2000-05-01")).years', 26],
  ['at - due > "9h"', true],
  ["[at.year, at.month, at.day, at.hour, at.minute, at.second, at.millisecond]", [2026, 3, 7, 9, 30, 0, 0]],
  ["at.date()", "2026-03-07"],
  ["at.time()", "09:30:00"],
  ['at.format("YYYY年M月D日 ddd")', "2026年3月7日 Sat"],
  ['(now() - "3d").relative()', "3 days ago"],
  ['due > "2026-03-06"', true],
  ["at == due", true],
  ["due.isEmpty()", false],
]);

truths("properties take the vault's types, and their names ignore case", [
  'code.isType("string")',
  'due.isType("date")',
  "count + 1 == 8",
  "stamp == due",
  'done.isType("boolean")',
  'note["mixed case"] == "yes please"',
  '状態 == "完了"',
  "PRICE == note.price",
  'status == "open"',
]);

truths("links are compared by the file that they lead to", [
  'author == link("People/Ann.md")',
  "author == this",
  "author == this.file",
  "people.contains(this)",
  'people.contains(link("Nobody"))',
  '!people.contains(link("Annabel"))',
  '!link("Annabel").contains(link("Ann"))',
  'author.contains("an")',
  'link("Nobody") != link("Other")',
  "author.linksTo(file)",
  'author.asFile().name == "Ann"',
  "[author, people[0]].unique().length == 1",
  "file.asLink() == file",
  "this.born == 1990",
]);

cases("file fields and functions", [
  [
    "[file.name, file.basename, file.fullname, file.folder, file.ext]",
    ["Row", "Row", "Row.md", "Notes", "md"],
  ],
  ['file("pic.png").name', "pic.png"],
  ["file.size", Buffer.byteLength(ROW)],
  ['file.mtime > now() - "1h"', true],
  ["file.ctime <= now()", true],
  ["file.tags", ["#Work/Client", "#本", "#inline"]],
  ["tags.length", 2],
  ["file.embeds", ["[[pic.png]]"]],
  ["file.backlinks", ["[[People/Ann]]"]],
  ["file.links.contains(this.file)", true],
  ['file.hasTag("x", "#work")', true],
  ['file.hasTag("client")', false],
  ['tags.contains("work")', true],
  ['file.hasLink("Missing") && file.hasLink(this) && this.file.hasLink(file)', true],
  ['file.hasLink("Annabel")', false],
  ['file.hasProperty("blank") && !file.hasProperty("nothing")', true],
  ['file.inFolder("Notes/")', true],
  ['file.inFolder("Note")', false],
  ['file.asLink("x")', "[[Notes/Row|x]]"],
]);

test("a value of the wrong kind spoils only its cell, and is named", async () => {
  for (const [expression, message] of [
    ['"text" * 2', /Cannot apply \* to the string "text"/],
    ['number("x")', /Expected a number/],
    ['date("2026-02-30")', /Expected a date/],
    ['duration("1 fortnight")', /Expected a duration/],
    ["price.lower()", /lower\(\) does not apply to the number/],
    ['due > "soon"', /Cannot compare/],
    ['due + "999999999y"', /out of range/],
    ["price.toFixed(1000)", /from 0 to 100/],
  ])
    assert.match((await valueOf(expression)).error, message);
});

test("JavaScript is out of reach", async () => {
  for (const name of ["constructor", "__proto__", "toString", "valueOf"]) {
    for (const form of [
      name,
      `note.${name}`,
      `nested.${name}`,
      `this.${name}`,
      `file.properties["${name}"]`,
    ]) {
      assert.equal(await valueOf(form), null, form);
    }
    for (const owner of ['"a"', "[1]", "due", "author", "/a/", "(due - due)"]) {
      assert.match((await valueOf(`${owner}["${name}"]`)).error, /no field/);
    }
    assert.equal((await v.fail("query_base", asFilter(`${name}(1)`))).code, "UNSUPPORTED");
    assert.equal(await valueOf(`due.format("${name}").isType("string")`), true);
  }
  assert.equal(await valueOf('{"__proto__": {"a": 1}}.a'), null);
});

test("what is wrong with an expression is named, even in a branch that is never taken", async () => {
  for (const [expression, code, message] of [
    ["if(false, dateAfter(1), 2)", "UNSUPPORTED", /dateAfter\(\)/],
    ["nothing.upper()", "UNSUPPORTED", /upper\(\)/],
    ['contains(tags, "a")', "UNSUPPORTED", /x\.contains/],
    ["file.tasks", "UNSUPPORTED", /file\.tasks/],
    ["formula[price]", "UNSUPPORTED", /written out/],
    ["formula.gone", "INVALID_QUERY", /"gone"/],
    ["1 + formula.x", "INVALID_QUERY", /cycle: x → x/],
    ["this.formula.x", "INVALID_QUERY", /cycle/],
    ["link()", "INVALID_QUERY", /1 to 2 arguments/],
    ["a = 1", "INVALID_QUERY", /==/],
    ["a b", "INVALID_QUERY", /character 3/],
    ['"open', "INVALID_QUERY", /Unclosed/],
    ["a == “b”", "INVALID_QUERY", /Unexpected/],
    ["/(/", "INVALID_QUERY", /regular/],
  ]) {
    const error = await v.fail("query_base", asFilter(expression));
    assert.equal(error.code, code, expression);
    assert.match(error.message, message);
  }
});

test("size, depth and work are limited", async () => {
  const many = '"x".repeat(5000).split("")';
  for (const expression of [
    `${"(".repeat(5000)}1${")".repeat(5000)}`,
    `${"1+".repeat(5000)}1`,
    `${"!".repeat(5000)}a`,
    `"${"x".repeat(30_000)}"`,
    '"x".repeat(1e9)',
    `${many}.reduce(acc + acc, "x")`,
    `${many}.reduce([acc, acc], 1)`,
    `${many}.reduce([acc], 1)`,
    `${many}.join("x".repeat(1e6))`,
    '"x".repeat(1e5).replace(/x/g, "$`")',
    `${many}.map(${many}.map(${many}.length).length)`,
  ])
    assert.equal(
      (await v.fail("query_base", request(expression))).code,
      "TOO_LARGE",
      expression.slice(0, 60),
    );
  const runaway = await v.fail("query_base", request('/^(a+)+$/.matches("a".repeat(50) + "!")'));
  assert.equal(runaway.code, "TIMEOUT");
});
