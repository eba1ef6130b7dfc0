import assert from "node:assert/strict";
import { test } from "node:test";
import { MynoteError } from "../../../../core/base/errors.ts";
import { LinkGraph } from "../../../../core/links/graph.ts";
import { Budget } from "../../../../core/query/bases/budget.ts";
import { Checker } from "../../../../core/query/bases/check.ts";
import { equals, keyOf, sortKeyOf } from "../../../../core/query/bases/compare.ts";
import { Evaluator } from "../../../../core/query/bases/evaluate.ts";
import { Files } from "../../../../core/query/bases/files.ts";
import { GLOBALS } from "../../../../core/query/bases/functions/global.ts";
import { METHODS } from "../../../../core/query/bases/functions/methods.ts";
import { parseExpression } from "../../../../core/query/bases/parse.ts";
import { toJson } from "../../../../core/query/bases/values.ts";
import { attempt, ValueFault } from "../../../../core/query/faults.ts";
import { seeded } from "../../../support/random.ts";
import { openVault } from "../../../support/vault.ts";

async function evaluator(t) {
  const { vault } = await openVault(t, {
    "a.md": '---\nd: 2026-01-02\nl: ["[[a]]", 1]\ntags: [t]\n---\n[[b]]',
  });
  const [file] = await vault.list();
  const files = new Files([file], await vault.index(LinkGraph), {});
  return (source) => {
    const expression = new Checker(new Map(), true).check(parseExpression(source));
    const query = { files, budget: new Budget(1), nowMs: 0, thisFile: file };
    return attempt(() => new Evaluator(query, new Map(), file).evaluate(expression));
  };
}

const ATOMS = [
  ...[
    "0",
    "-1",
    "2.5",
    "1e308",
    "(0/0)",
    "null",
    "true",
    '""',
    '"a"',
    '"1d"',
    '"2026-01-01"',
    "/a*/g",
    "/(b)?/",
  ],
  ...[
    "d",
    "l",
    "tags",
    "file",
    "this",
    "note",
    "value",
    "[]",
    "{a: 1}",
    "(d - now())",
    'duration("1M")',
    'link("b")',
  ],
];
const OPERATORS = ["+", "-", "*", "/", "%", "<", "<=", ">", ">=", "==", "!=", "&&", "||"];

function outcome(evaluate, source) {
  try {
    const value = evaluate(source);
    if (value instanceof ValueFault) return "fault";
    assert.notEqual(
      JSON.stringify([toJson(value), keyOf(value), sortKeyOf(value), equals(value, value)]),
      undefined,
    );
    return "value";
  } catch (error) {
    assert.ok(error instanceof MynoteError, `${source} threw ${String(error)}`);
    return "refused";
  }
}

test("any run of tokens gives a value or a clear error", async (t) => {
  const evaluate = await evaluator(t);
  const random = seeded(1);
  const pieces = [
    ...ATOMS,
    ...OPERATORS,
    ..."()[]{}.,:!\\\"' \n=".split(""),
    "\ud800",
    "formula",
    "if",
    "map",
  ];
  const seen = new Set(
    random.some(8000, 8000, () => outcome(evaluate, random.some(0, 7, () => random.pick(pieces)).join(""))),
  );
  assert.equal(seen.size, 3);
});

test("every function and operator takes every kind of value", async (t) => {
  const evaluate = await evaluator(t);
  const random = seeded(2);
  const make = (depth) => {
    if (depth === 0 || random.chance(0.2)) return random.pick(ATOMS);
    const part = () => make(depth - 1);
    const args = (min, max) => random.some(min, Math.min(max, 3), part).join();
    const [method, family] = random.pick([...METHODS]);
    const [global, [min, max]] = random.pick(Object.entries(GLOBALS));
    return random.pick([
      () => `(${part()} ${random.pick(OPERATORS)} ${part()})`,
      () => `(${part()}).${method}(${args(family.min, family.max)})`,
      () => `${global}(${args(min, max)})`,
      () => `[${args(0, 3)}].${random.pick(["map", "filter"])}(${part()})`,
      () => `(${part()})[${random.pick([part(), '"length"', '"days"', '"year"'])}]`,
    ])();
  };
  const outcomes = random.some(15_000, 15_000, () => outcome(evaluate, make(random.int(1, 3))));
  assert.ok(outcomes.filter((it) => it === "value").length > 5000);
});

test("precedence and grouping match the tree that was written out", async (t) => {
  const evaluate = await evaluator(t);
  const random = seeded(3);
  const table = [
    ["+", 1, (a, b) => a + b],
    ["-", 1, (a, b) => a - b],
    ["*", 2, (a, b) => a * b],
    ["/", 2, (a, b) => a / b],
    ["%", 2, (a, b) => a % b],
  ];
  const make = (depth) => {
    const number = random.int(-9, 9);
    if (depth === 0) return { text: String(number), value: number, level: 3 };
    const [sign, level, apply] = random.pick(table);
    const [left, right] = [make(random.int(0, depth - 1)), make(random.int(0, depth - 1))];
    const wrap = ({ text }, needed) => (needed ? `(${text})` : text);
    const text = wrap(left, left.level < level) + sign + wrap(right, right.level <= level);
    return { text, value: apply(left.value, right.value), level };
  };
  for (const { text, value } of random.some(2000, 2000, () => make(5)))
    assert.equal(evaluate(text), value, text);
});
