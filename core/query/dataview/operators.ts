import { DateTime, Duration, type DurationUnit } from "luxon";
import { ValueFault } from "../faults.ts";
import {
  carried,
  entriesOf,
  type Fields,
  is,
  isTruthy,
  Link,
  type Site,
  typeOf,
  type Value,
} from "./values.ts";
import { MICROSECONDS, type Work } from "./work.ts";

/** What an expression can reach. */
export interface Context {
  readonly work: Work;
  /** Where the query is written. */
  readonly site: Site;
  /** The fields that every row has: `this`. */
  readonly globals: Fields;
  /** The names that the query has looked up, and whether any row had them. */
  readonly lookedUp: Map<string, boolean>;
  follow(link: Link): Fields | undefined;
}

type Operator = (left: Value, right: Value, work: Work) => Value;

const CALENDAR_UNITS: DurationUnit[] = [
  "years",
  "months",
  "days",
  "hours",
  "minutes",
  "seconds",
  "milliseconds",
];

function add(left: Value, right: Value, work: Work): Value | undefined {
  if (typeof left === "string" || typeof right === "string") {
    return work.join([left, right], "", (part) => work.text(part));
  }
  if (is(left, "array") && is(right, "array")) {
    work.reserve(left.length + right.length);
    return left.concat(right);
  }
  if (is(left, "object") && is(right, "object")) {
    const entries = [...entriesOf(left), ...entriesOf(right)];
    work.spend(entries.length);
    return new Map(entries);
  }
  const isTurned = left instanceof Duration && right instanceof DateTime;
  return isTurned ? shift(right, left, "plus", work) : shift(left, right, "plus", work);
}

function subtract(left: Value, right: Value, work: Work): Value | undefined {
  if (!(left instanceof DateTime && right instanceof DateTime)) return shift(left, right, "minus", work);
  work.spendTime(MICROSECONDS.duration);
  return carried(left.diff(right, CALENDAR_UNITS));
}

function shift(left: Value, right: Value, way: "plus" | "minus", work: Work): Value | undefined {
  if ((left === null && right instanceof DateTime) || (left instanceof DateTime && right === null))
    return null;
  if (!(right instanceof Duration)) return undefined;
  work.spendTime(MICROSECONDS.date);
  if (left instanceof Duration) return carried(left[way](right).mapUnits(inRange));
  if (!(left instanceof DateTime)) return undefined;
  const date = left[way](right);
  if (!date.isValid) throw new ValueFault("The date is out of range");
  return date;
}

function multiply(left: Value, right: Value, work: Work): Value | undefined {
  const [value, factor] = typeof left === "number" ? [right, left] : [left, right];
  if (typeof factor !== "number") return undefined;
  if (typeof value !== "string") return scale(value, (amount) => amount * factor, work);
  const count = value && factor > 0 ? factor : 0;
  work.reserve(value.length * count);
  return value.repeat(count);
}

function scale(value: Value, change: (amount: number) => number, work: Work): Value | undefined {
  if (!(value instanceof Duration)) return undefined;
  work.spendTime(MICROSECONDS.date);
  return carried(value.mapUnits((amount) => inRange(change(amount))));
}

function inRange(amount: number): number {
  if (Math.abs(amount) <= Number.MAX_SAFE_INTEGER) return amount;
  throw new ValueFault("The duration is out of range");
}

function arithmetic(
  sign: string,
  onNumbers: (left: number, right: number) => number,
  onOthers?: (left: Value, right: Value, work: Work) => Value | undefined,
): Operator {
  return (left, right, work) => {
    if (typeof left === "number" && typeof right === "number") return onNumbers(left, right);
    const result = left === null && right === null ? null : onOthers?.(left, right, work);
    if (result === undefined)
      throw new ValueFault(`Cannot work out ${typeOf(left)} ${sign} ${typeOf(right)}`);
    return result;
  };
}

export const OPERATORS: Readonly<Record<string, Operator>> = {
  "&": (left, right) => isTruthy(left) && isTruthy(right),
  "|": (left, right) => isTruthy(left) || isTruthy(right),
  "=": (left, right, work) => work.compare(left, right) === 0,
  "!=": (left, right, work) => work.compare(left, right) !== 0,
  "<": (left, right, work) => work.compare(left, right) < 0,
  "<=": (left, right, work) => work.compare(left, right) <= 0,
  ">": (left, right, work) => work.compare(left, right) > 0,
  ">=": (left, right, work) => work.compare(left, right) >= 0,
  "+": arithmetic("+", (a, b) => a + b, add),
  "-": arithmetic("-", (a, b) => a - b, subtract),
  "*": arithmetic("*", (a, b) => a * b, multiply),
  "/": arithmetic(
    "/",
    (a, b) => a / b,
    (left, right, work) =>
      typeof right === "number" ? scale(left, (amount) => amount / right, work) : undefined,
  ),
  "%": arithmetic("%", (a, b) => a % b),
};

const DATE_PART = /^(?:year|month|weekday|day|hour|minute|second|millisecond)$/;
const DURATION_PART = /^(?:(?:year|month|day|hour|minute|second|millisecond)s?|weeks)$/;

/** `owner.key` and `owner[key]`. */
export function indexInto(owner: Value, key: Value, context: Context): Value {
  if (key === null) return null;
  const isKey = typeof key === "string" || typeof key === "number";
  const value = isKey ? partOf(owner, key, context, 0) : undefined;
  if (value === undefined) throw new ValueFault(`Cannot look up a ${typeOf(key)} in a ${typeOf(owner)}`);
  return value;
}

function partOf(owner: Value, key: string | number, context: Context, depth: number): Value | undefined {
  const type = typeOf(owner);
  if (
    type === "null" ||
    type === "number" ||
    type === "boolean" ||
    type === "function" ||
    type === "widget"
  ) {
    return null;
  }
  if (typeof key === "number") {
    return type === "array" || type === "string" ? ((owner as string | Value[])[key] ?? null) : undefined;
  }
  if (type === "object") return (owner as Fields).get(key) ?? null;
  if (owner instanceof Link) return context.follow(owner)?.get(key) ?? null;
  if (owner instanceof DateTime) {
    if (key === "weekyear") return owner.weekNumber;
    if (key === "week") return Math.floor(owner.day / 7) + 1;
    return DATE_PART.test(key) ? owner.get(key as keyof DateTime) : null;
  }
  if (owner instanceof Duration) {
    context.work.spendTime(MICROSECONDS.date);
    return DURATION_PART.test(key) ? owner.as(key as DurationUnit) : null;
  }
  if (type !== "array") return undefined;
  // A list gives the field of each item that can have one.
  const parts: Value[] = [];
  for (const item of owner as Value[]) {
    context.work.enter(depth);
    const part = partOf(item, key, context, depth + 1);
    if (part !== undefined) parts.push(part);
  }
  return parts;
}
