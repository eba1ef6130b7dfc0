import { DateTime } from "luxon";
import { withFallback } from "../../../../obsidian/sandbox/guest/host.ts";
import { compare, isEqual, Link, textOf } from "./values.ts";

declare const sortTexts: (texts: string) => string;

type Visit<Result = unknown> = (item: unknown, index: number, all: unknown[]) => Result;
type Order = (left: unknown, right: unknown) => number;

export interface Group {
  readonly key: unknown;
  readonly rows: Iterable<unknown>;
}

export function isGroup(item: unknown): item is Group {
  return typeof item === "object" && item !== null && "key" in item && "rows" in item;
}

/** Numbers in the order of the keys, if these are of one simple type. Comparing keys in pairs is slow in here. */
function ranksOf(keys: readonly unknown[]): number[] | undefined {
  const given = keys.filter((key) => key !== null && key !== undefined);
  if (given.every((key) => typeof key === "number") || given.every((key) => key instanceof DateTime))
    return keys.map((key) => Number(key ?? -Infinity));
  const isText = given.every((key) => typeof key === "string");
  if (!isText && !given.every((key) => key instanceof Link && key.type === "file")) return undefined;
  const texts = isText ? keys : keys.map((key) => (key as Link | undefined)?.path);
  const sorted = JSON.parse(
    sortTexts(JSON.stringify([...new Set(texts)].filter((text) => typeof text === "string"))),
  ) as unknown[];
  const ranks = new Map(sorted.map((text, index) => [text, index]));
  return texts.map((text) => ranks.get(text) ?? -1);
}

function itemOrField(array: unknown, key: string): unknown {
  return /^-?\d/.test(key) ? (array as DataArray).values[Number(key)] : (array as DataArray).to(key);
}

/** Dataview's list. A number gives an item, and any other name gives that field of every item. */
export class DataArray extends withFallback(itemOrField) {
  values: unknown[];
  readonly length: number;

  constructor(values: unknown[]) {
    super();
    this.values = values;
    this.length = values.length;
  }

  [Symbol.iterator](): Iterator<unknown> {
    return this.values[Symbol.iterator]();
  }

  flatMap(visit: Visit<Iterable<unknown> | undefined>): DataArray {
    return new DataArray(this.values.flatMap((item, index, all) => [...(visit(item, index, all) || [])]));
  }

  mutate(visit: Visit): this {
    this.values.forEach(visit);
    return this;
  }

  limit(count: number): DataArray {
    return new DataArray(this.values.slice(0, count));
  }

  concat(other: Iterable<unknown>): DataArray {
    return new DataArray([...this.values, ...other]);
  }

  findIndex(test: Visit, from = 0): number {
    return this.values.findIndex((item, index, all) => index >= from && test(item, index, all));
  }

  indexOf(wanted: unknown, from?: number): number {
    return this.findIndex((item) => isEqual(item, wanted), from);
  }

  includes(wanted: unknown): boolean {
    return this.indexOf(wanted) >= 0;
  }

  join(separator = ", "): string {
    return this.values.map((item) => textOf(item)).join(separator);
  }

  sort(keyOf?: Visit, direction?: string, order?: Order): DataArray {
    return new DataArray(this.#sorted(keyOf, direction, order).indexes.map((index) => this.values[index]));
  }

  sortInPlace(keyOf?: Visit, direction?: string, order?: Order): this {
    this.values = this.sort(keyOf, direction, order).values;
    return this;
  }

  groupBy(keyOf?: Visit, order?: Order): DataArray {
    const { keys, indexes } = this.#sorted(keyOf, "asc", order);
    const groups: { key: unknown; rows: unknown[] }[] = [];
    for (const index of indexes) {
      const last = groups.at(-1);
      const key = keys[index];
      if (last && (order ? order(last.key, key) === 0 : isEqual(last.key, key)))
        last.rows.push(this.values[index]);
      else groups.push({ key, rows: [this.values[index]] });
    }
    return new DataArray(groups.map(({ key, rows }) => ({ key, rows: new DataArray(rows) })));
  }

  groupIn(keyOf: Visit, order?: Order): DataArray {
    if (!this.values.every(isGroup)) return this.groupBy(keyOf, order);
    return new DataArray(
      this.values.map(({ key, rows }) => ({ key, rows: new DataArray([...rows]).groupIn(keyOf, order) })),
    );
  }

  distinct(keyOf?: Visit, order?: Order): DataArray {
    return new DataArray(
      this.groupBy(keyOf, order).values.map((group) => (group as { rows: DataArray }).rows.first()),
    );
  }

  none(test: Visit): boolean {
    return !this.values.some(test);
  }

  first(): unknown {
    return this.values[0];
  }

  last(): unknown {
    return this.values.at(-1);
  }

  to(key: string): DataArray {
    const found: unknown[] = [];
    for (const item of this.values) {
      const value = (item as Record<string, unknown>)[key];
      if (typeof value === "object" && Array.isArray(value)) for (const part of value) found.push(part);
      else if (value !== undefined && value !== null) found.push(value);
    }
    return new DataArray(found);
  }

  /** As in Dataview: the last item comes first, and an item without the field is left out. */
  expand(key: string): DataArray {
    const found: unknown[] = [];
    for (const waiting = this.array(); waiting.length > 0;) {
      const item = waiting.pop() as Record<string, unknown>;
      if (item[key] === undefined || item[key] === null) continue;
      found.push(item);
      waiting.push(...new DataArray([item]).to(key));
    }
    return new DataArray(found);
  }

  sum(): number {
    return (this.values as number[]).reduce((total, item) => total + item, 0);
  }

  avg(): number {
    return this.sum() / this.length;
  }

  min(): number {
    return (this.values as number[]).reduce((least, item) => Math.min(least, item), Infinity);
  }

  max(): number {
    return (this.values as number[]).reduce((most, item) => Math.max(most, item), -Infinity);
  }

  array(): unknown[] {
    return this.values.slice();
  }

  override toString(): string {
    return `[${this.values.join(", ")}]`;
  }

  #sorted(keyOf?: Visit | null, direction?: string, order?: Order): { keys: unknown[]; indexes: number[] } {
    const keys = keyOf ? this.values.map(keyOf) : this.values;
    const sign = direction === "desc" ? -1 : 1;
    const ranks = order ? undefined : ranksOf(keys);
    const indexes = [...keys.keys()].sort(
      ranks
        ? (a, b) => sign * (ranks[a]! - ranks[b]!)
        : (a, b) => sign * (order ?? compare)(keys[a], keys[b]),
    );
    return { keys, indexes };
  }
}

// The rest are as for a plain array.
for (const name of ["where", "filter", "map", "slice", "find", "every", "some", "forEach"]) {
  const givesList = /^(?:where|filter|map|slice)$/.test(name);
  function value(this: DataArray, ...args: unknown[]): unknown {
    const result = Reflect.apply(
      Reflect.get(this.values, name === "where" ? "filter" : name),
      this.values,
      args,
    );
    return givesList ? new DataArray(result as unknown[]) : result;
  }
  Object.defineProperty(DataArray.prototype, name, { value, writable: true });
}

// Dataview does the same to Obsidian's window, and scripts rely on it.
const { isArray } = Array;
Array.isArray = (value): value is unknown[] => isArray(value) || value instanceof DataArray;
