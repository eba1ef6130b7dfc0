import { isNumericText, ValueFault } from "../../faults.ts";
import { type Context, indexInto, OPERATORS } from "../operators.ts";
import { is, isTruthy, type Lambda, type Value } from "../values.ts";
import type { Work } from "../work.ts";
import { anyNull, each, either, firstNull, on, type Overload, unchanged } from "./overloads.ts";

type List = readonly Value[];

function fold(list: List, sign: string, { work }: Context): Value {
  if (list.length === 0) return null;
  if (!/^[-+*/&|]$/.test(sign)) throw new ValueFault("reduce() takes a lambda, or one of + - * / & |");
  if (sign === "+" && list.some(isNumericText)) {
    work.notices.add(
      "A sum met numbers that are stored as text, and joined them as Dataview does. Use number() to add them.",
    );
  }
  return list.reduce((result, item) => OPERATORS[sign]!(result, item, work));
}

/** The item with the least or the greatest key. Null keys count only when there is no other. */
function extreme(list: List, keyOf: Lambda, isLeast: boolean, work: Work): Value {
  let [best, bestKey]: [Value, Value] = [list[0] ?? null, null];
  for (const item of list) {
    const key = keyOf(item);
    if (key === null) continue;
    if (bestKey === null || work.compare(bestKey, key) > 0 === isLeast) [best, bestKey] = [item, key];
  }
  return best;
}

const itself: Lambda = (value) => value;

/** Takes one list, or its items as arguments. */
function ofItems(run: (list: List, context: Context) => Value): Overload {
  return either(on("array", run), run);
}

function extremeBy(isLeast: boolean): Overload {
  return either(
    on("array function", (list, keyOf, { work }) => extreme(list, keyOf, isLeast, work)),
    on("null function", () => null),
  );
}

function quantifier(holds: (list: List, test: (item: Value) => boolean) => boolean): Overload {
  return either(
    on("array function", (list, test) => holds(list, (item) => isTruthy(test(item)))),
    ofItems((list) => holds(list, isTruthy)),
  );
}

function sorted(list: List, keyOf: Lambda, work: Work): Value[] {
  const keyed = list.map((item) => ({ item, key: keyOf(item) }));
  return keyed.sort((a, b) => work.compare(a.key, b.key)).map(({ item }) => item);
}

function flat(list: List, levels: number, work: Work, into: Value[] = [], depth = 0): Value[] {
  for (const item of list) {
    work.enter(depth);
    if (depth + 1 <= levels && is(item, "array")) flat(item, levels, work, into, depth + 1);
    else into.push(item);
  }
  return into;
}

/** Unless it `isExact`, a list contains whatever one of its items does. */
function containing(inText: (text: string, part: string) => boolean, isExact = false): Overload {
  const has = (whole: Value, part: Value, work: Work, depth: number): boolean => {
    work.enter(depth);
    if (is(whole, "array")) {
      return whole.some((item) =>
        isExact ? work.compare(part, item) === 0 : has(item, part, work, depth + 1),
      );
    }
    if (typeof part === "string" && typeof whole === "string") {
      work.spend(whole.length >> 4);
      return inText(whole, part);
    }
    if (typeof part === "string" && is(whole, "object")) return whole.get(part) !== undefined;
    return work.compare(whole, part) === 0;
  };
  return each(
    [1],
    on("any any", (whole, part, { work }) => has(whole, part, work, 0)),
  );
}

export const LIST_FUNCTIONS: Record<string, Overload> = {
  list: (args) => args,
  array: (args) => args,
  object: (args) => {
    const keys = args.filter((_, index) => index % 2 === 0);
    if (args.length % 2 !== 0 || !keys.every((key) => typeof key === "string")) return undefined;
    return new Map(keys.map((key, index) => [key, args[2 * index + 1]!]));
  },
  extract: each([0], ([owner, ...keys], context) => {
    if (owner === undefined || !keys.every((key) => typeof key === "string")) return undefined;
    context.work.spend(keys.length);
    return new Map(keys.map((key) => [key, indexInto(owner, key, context)]));
  }),
  length: either(
    on("object", (fields) => [...fields.keys()].length),
    ([value, ...rest]) =>
      rest.length === 0 && (value === null || typeof value === "string" || Array.isArray(value))
        ? (value?.length ?? 0)
        : undefined,
  ),
  contains: containing((text, part) => text.includes(part)),
  icontains: containing((text, part) => text.toLowerCase().includes(part.toLowerCase())),
  econtains: containing((text, part) => text.includes(part), true),
  min: ofItems((list, { work }) => extreme(list, itself, true, work)),
  max: ofItems((list, { work }) => extreme(list, itself, false, work)),
  minby: extremeBy(true),
  maxby: extremeBy(false),
  sum: either(
    on("array", (list, context) => fold(list, "+", context)),
    unchanged,
  ),
  product: either(
    on("array", (list, context) => fold(list, "*", context)),
    unchanged,
  ),
  average: either(
    on("array", (list, context) => {
      const sum = fold(list, "+", context);
      return sum === null ? null : OPERATORS["/"]!(sum, list.length, context.work);
    }),
    unchanged,
  ),
  reduce: each(
    [1],
    on("array string", fold),
    on("array function", (list, step) =>
      list.length === 0 ? null : list.reduce((result, item) => (item === null ? result : step(result, item))),
    ),
    anyNull,
  ),
  any: quantifier((list, test) => list.some(test)),
  all: quantifier((list, test) => list.every(test)),
  none: quantifier((list, test) => !list.some(test)),
  filter: either(
    on("array function", (list, test) => list.filter((item) => isTruthy(test(item)))),
    firstNull,
  ),
  map: either(
    on("array function", (list, change) => list.map((item) => change(item))),
    firstNull,
  ),
  nonnull: ofItems((list) => list.filter((item) => item !== null)),
  firstvalue: either(
    on("array", (list) => list.find((item) => item !== null) ?? null),
    firstNull,
  ),
  sort: either(
    on("array", (list, { work }) => sorted(list, itself, work)),
    on("array function", (list, keyOf, { work }) => sorted(list, keyOf, work)),
    unchanged,
  ),
  unique: either(
    on("array", (list, { work }) =>
      sorted(list, itself, work).filter(
        (item, at, all) => at === 0 || work.compare(all[at - 1]!, item) !== 0,
      ),
    ),
    firstNull,
  ),
  reverse: either(
    on("array", (list) => list.toReversed()),
    on("string", (text) => Array.from(text).reverse().join("")),
    unchanged,
  ),
  flat: either(
    on("array", (list, { work }) => flat(list, 1, work)),
    on("array number", (list, levels, { work }) => flat(list, levels, work)),
    on("null", () => null),
  ),
  slice: either(
    on("array", (list) => list),
    on("array number", (list, start) => list.slice(start)),
    on("array number number", (list, start, end) => list.slice(start, end)),
    on("null", () => null),
  ),
  join: each([1], ([value, separator = null, ...rest], { work }) => {
    if (value === undefined || rest.length > 0 || (separator !== null && typeof separator !== "string")) {
      return undefined;
    }
    return work.join(is(value, "array") ? value : [value], separator ?? ", ", (item) => work.text(item));
  }),
};
