import { distinctBy } from "../../../base/collections.ts";
import { isTagWithin } from "../../../markdown/tag-names.ts";
import { isNumericText, ValueFault } from "../../faults.ts";
import { compareKeys, equals, keyOf, sortKeyOf } from "../compare.ts";
import { plainNumber } from "../operators.ts";
import { is, stringOf, toText, type Value } from "../values.ts";
import { asNumber, asOptionalNumber, asText, type CallContext, type Methods } from "./arguments.ts";
import { joinWithin } from "./string.ts";

/** Skips what is not a number, and gives nothing when no number is left. */
function overNumbers(calculate: (numbers: number[]) => number): (values: Value[]) => number | null {
  return (values) => {
    const numbers = values.map(plainNumber).filter((number) => number !== undefined);
    return numbers.length === 0 ? null : calculate(numbers);
  };
}

function sum(numbers: number[]): number {
  return numbers.reduce((total, number) => total + number, 0);
}

function mean(numbers: number[]): number {
  return sum(numbers) / numbers.length;
}

function median(numbers: number[]): number {
  const sorted = numbers.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1]! + sorted[sorted.length >> 1]!) / 2;
}

function stddev(numbers: number[]): number {
  const centre = mean(numbers);
  return Math.sqrt(mean(numbers.map((number) => (number - centre) ** 2)));
}

export const STATISTICS = {
  max: overNumbers((numbers) => numbers.reduce((a, b) => Math.max(a, b))),
  mean: overNumbers(mean),
  median: overNumbers(median),
  min: overNumbers((numbers) => numbers.reduce((a, b) => Math.min(a, b))),
  stddev: overNumbers(stddev),
  sum: overNumbers(sum),
};

/** A formula has only its cell in which to say that it would pass over a number that is stored as text. */
function statistic(name: keyof typeof STATISTICS): Methods<Value[]>[string] {
  const calculate = (list: Value[]): Value => {
    if (!list.some(isNumericText)) return STATISTICS[name](list);
    throw new ValueFault(`${name}() met a number that is stored as text. Use map(number(value)) first`);
  };
  return [0, 0, calculate];
}

function holds(list: Value[], wanted: Value, { query }: CallContext): boolean {
  query.budget.weigh(list);
  return list.some((item) =>
    is(item, "tag") ? isTagWithin(item.name, stringOf(wanted) ?? toText(wanted)) : equals(item, wanted),
  );
}

export function unique(list: Value[]): Value[] {
  return distinctBy(list, keyOf);
}

function sort(list: Value[], _: Value[], { query }: CallContext): Value[] {
  query.budget.spend(list.length * Math.log2(list.length + 1));
  const keyed = list.map((item) => ({ item, key: sortKeyOf(item) }));
  return keyed.sort((a, b) => compareKeys(a.key, b.key)).map(({ item }) => item);
}

/** `filter`, `map` and `reduce` are not here: they evaluate their argument once for each item. */
export const LIST_METHODS: Methods<Value[]> = {
  contains: [1, 1, (list, [wanted = null], call) => holds(list, wanted, call)],
  containsAll: [1, Infinity, (list, wanted, call) => wanted.flat().every((item) => holds(list, item, call))],
  containsAny: [1, Infinity, (list, wanted, call) => wanted.flat().some((item) => holds(list, item, call))],
  flat: [0, 0, (list) => (list as unknown[]).flat(Infinity) as Value[]],
  join: [1, 1, (list, [separator]) => joinWithin(list.map(toText), asText(separator))],
  max: statistic("max"),
  mean: statistic("mean"),
  median: statistic("median"),
  min: statistic("min"),
  reverse: [0, 0, (list) => list.toReversed()],
  slice: [1, 2, (list, [start, end]) => list.slice(asNumber(start), asOptionalNumber(end))],
  sort: [0, 0, sort],
  stddev: statistic("stddev"),
  sum: statistic("sum"),
  unique: [0, 0, unique],
};
