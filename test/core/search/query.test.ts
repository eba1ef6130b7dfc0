import assert from "node:assert/strict";
import { test } from "node:test";
import { MynoteError } from "../../../core/base/errors.ts";
import { parseQuery, type Query } from "../../../core/search/query/parse.ts";
import { readingsOf } from "../../../core/search/query/readings.ts";
import { seeded } from "../../support/random.ts";

function show(query: Query): string {
  if ("parts" in query) return `${query.type}{${query.parts.map(show).join(" ")}}`;
  if (query.type === "text") return `${query.matchCase ? "=" : ""}'${query.text}'`;
  if (query.type === "regex") return String(query.regex);
  if (query.type === "compare") return query.operator + query.operand;
  if (query.type === "property")
    return `property{${show(query.key)}${query.value ? ` ${show(query.value)}` : ""}}`;
  return `${query.type === "not" ? "not" : query.field}{${show(query.part)}}`;
}

test("negation binds tightest, then AND, then OR", () => {
  for (const [source, expected] of [
    ["a b OR c -d", "or{and{'a' 'b'} and{'c' not{'d'}}}"],
    ["a (b OR c) -(d e)", "and{'a' or{'b' 'c'} not{and{'d' 'e'}}}"],
    ["a AND b OR AND", "or{and{'a' 'b'} 'AND'}"],
    ["tag：仕事", "tag{'仕事'}"],
    ["会議\u3000予算", "and{'会議' '予算'}"],
    ['"say \\"hi\\"" “a b”', `and{'say "hi"' 'a b'}`],
    ["FILE:.jpg -line:(a b)", "and{file{'.jpg'} not{line{and{'a' 'b'}}}}"],
    ["path:/\\d+[/]x/", "path{/\\d+[/]x/imu}"],
    ["match-case:(Ab ignore-case:c /D/)", "and{='Ab' 'c' /D/mu}"],
    ['task-todo:""', "task-todo{''}"],
    ["[due date] [a:b OR c]", "and{property{'due date'} property{'a' or{'b' 'c'}}}"],
    ['[a OR b:"x y"][n:<=5]', "and{property{or{'a' 'b'} 'x y'} property{'n' <=5}}"],
    ["[author:[[Ada]]]", "property{'author' '[[Ada]]'}"],
  ]) {
    assert.equal(show(parseQuery(source)), expected);
  }
});

test("what is not well-formed is text", () => {
  for (const source of [
    "f(x) a[0] b)",
    "(open [half",
    "https://example.com/a?b=c 12:30 note:",
    "[[Some Note]] [!tip] [label](url)",
    "- [ ] --force",
    '5" disk',
    "/usr/local/bin a / b / c /* note */",
    "OR a or b OR",
    "() [] file:",
  ]) {
    const words = source.split(" ").map((word) => `'${word}'`);
    assert.equal(show(parseQuery(source)), `and{${words.join(" ")}}`);
  }
});

test("length and nesting are limited", () => {
  assert.throws(() => readingsOf("a".repeat(2001), "phrase"), /limit is 2000/);
  assert.throws(() => parseQuery("(".repeat(1000)), /nests more than 32/);
  assert.throws(() => parseQuery(`${"line:".repeat(100)}a`), /nests more than 32/);
  assert.equal(show(parseQuery(`${"(".repeat(30)}a${")".repeat(30)}`)), "'a'");
  // Each opener is found to be stray once, and not once for each way of reading the others.
  assert.equal((parseQuery("( ".repeat(30) + "a ".repeat(900)) as any).parts.length, 930);
});

test("any input parses or is refused as a query", () => {
  const random = seeded(2);
  const pieces = [
    ...'()[]"/\\:-<>= \n*?'.split(""),
    "OR",
    " OR ",
    "a",
    "語",
    "\ud83c",
    "line:",
    "tag:",
    "match-case:",
  ];
  for (let round = 0; round < 20_000; round++) {
    const source = random.some(1, 40, () => random.pick(pieces)).join("");
    try {
      assert.ok(readingsOf(source, undefined).length > 0);
    } catch (error) {
      assert.ok(
        error instanceof MynoteError && error.code === "INVALID_QUERY",
        `${source}: ${String(error)}`,
      );
    }
  }
});
