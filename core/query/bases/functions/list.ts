import { isTagWithin } from "../../../markdown/tag-names.ts";
import { compareKeys, equals, keyOf, sortKeyOf } from "../compare.ts";
import { is, stringOf, toText, type Value } from "../values.ts";
import { asNumber, asOptionalNumber, asText } from "./arguments.ts";
import { STATISTICS } from "./statistics.ts";
import { joinWithin } from "./string.ts";
import type { Call, Methods } from "./types.ts";

function holds(list: Value[], wanted: Value, { query }: Call): boolean {
  query.budget.weigh(list);
  return list.some((item) =>
    is(item, "tag") ? isTagWithin(item.name, stringOf(wanted) ?? toText(wanted)) : equals(item, wanted),
  );
}

export function unique(list: Value[]): Value[] {
  const firsts = new Map<string, Value>();
  for (const item of list) {
    const key = keyOf(item);
    if (!firsts.has(key)) firsts.set(key, item);
  }
  return [...firsts.values()];
}

function sort(list: Value[], _: Value[], { query }: Call): Value[] {
  query.budget.spend(list.length * Math.log2(list.length + 1));
  const keyed = list.map((item) => ({ item, key: sortKeyOf(item) }));
  return keyed.sort((a, b) => compareKeys(a.key, b.key, query.collate)).map(({ item }) => item);
}

/** `filter`, `map` and `reduce` are not here: they evaluate their argument once for each item. */
export const LIST_METHODS: Methods<Value[]> = {
  contains: [1, 1, (list, [wanted = null], call) => holds(list, wanted, call)],
  containsAll: [1, Infinity, (list, wanted, call) => wanted.flat().every((item) => holds(list, item, call))],
  containsAny: [1, Infinity, (list, wanted, call) => wanted.flat().some((item) => holds(list, item, call))],
  flat: [0, 0, (list) => (list as unknown[]).flat(Infinity) as Value[]],
  join: [1, 1, (list, [separator]) => joinWithin(list.map(toText), asText(separator))],
  max: [0, 0, STATISTICS.max],
  mean: [0, 0, STATISTICS.mean],
  median: [0, 0, STATISTICS.median],
  min: [0, 0, STATISTICS.min],
  reverse: [0, 0, (list) => list.toReversed()],
  slice: [1, 2, (list, [start, end]) => list.slice(asNumber(start), asOptionalNumber(end))],
  sort: [0, 0, sort],
  stddev: [0, 0, STATISTICS.stddev],
  sum: [0, 0, STATISTICS.sum],
  unique: [0, 0, unique],
};
