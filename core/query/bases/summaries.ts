import { type DateValue, difference } from "./dates.ts";
import { unique } from "./functions/list.ts";
import { STATISTICS } from "./functions/statistics.ts";
import { is, isEmpty, type Value } from "./values.ts";

export type Summary = (values: Value[]) => Value;

function datesInOrder(values: Value[]): DateValue[] {
  return values.filter((value) => is(value, "date")).sort((a, b) => a.ms - b.ms);
}

function range(values: Value[]): Value {
  const [max, min] = [STATISTICS.max(values), STATISTICS.min(values)];
  if (max !== null && min !== null) return max - min;
  const dates = datesInOrder(values);
  return dates.length > 0 ? difference(dates.at(-1)!, dates[0]!) : null;
}

function count(test: (value: Value) => boolean): Summary {
  return (values) => values.filter(test).length;
}

/** By name in lower case. */
export const BUILT_IN_SUMMARIES: ReadonlyMap<string, Summary> = new Map<string, Summary>([
  ["average", STATISTICS.mean],
  ["min", STATISTICS.min],
  ["max", STATISTICS.max],
  ["sum", STATISTICS.sum],
  ["range", range],
  ["median", STATISTICS.median],
  ["stddev", STATISTICS.stddev],
  ["earliest", (values) => datesInOrder(values)[0] ?? null],
  ["latest", (values) => datesInOrder(values).at(-1) ?? null],
  ["checked", count((value) => value === true)],
  ["unchecked", count((value) => value === false)],
  ["empty", count(isEmpty)],
  ["filled", count((value) => !isEmpty(value))],
  ["unique", (values) => unique(values.filter((value) => !isEmpty(value))).length],
]);
