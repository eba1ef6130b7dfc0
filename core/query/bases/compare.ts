import { tagKey } from "../../markdown/tag-names.ts";
import { type DateValue, dayOf, millisecondsOf, parseDate, parseDuration } from "./dates.ts";
import { quote, ValueFault } from "../faults.ts";
import { is, isEmpty, stringOf, toText, typeOf, type Value } from "./values.ts";

/** The meaning of `==`. It is loose, because people write one property in several ways. */
export function equals(left: Value, right: Value): boolean {
  if (left === right) return true;
  if (left === null || right === null) return false;
  if (Array.isArray(left)) {
    if (!Array.isArray(right)) return left.length === 1 && equals(left[0]!, right);
    return left.length === right.length && left.every((item, index) => equals(item, right[index]!));
  }
  if (Array.isArray(right)) return equals(right, left);
  if (typeof left !== "object") {
    if (typeof right === "object") return equals(right, left);
    return typeof left !== typeof right && numberIn(left) !== undefined && numberIn(left) === numberIn(right);
  }
  switch (left.type) {
    case "file":
      return (
        left.file.path === (is(right, "file") ? right.file.path : is(right, "link") ? right.path : right)
      );
    case "link":
      if (is(right, "file")) return equals(right, left);
      if (is(right, "link")) return left.path === right.path && (!!left.path || left.target === right.target);
      return right === left.target || right === `[[${left.target}]]` || right === toText(left);
    case "tag":
      return tagKey(left.name) === tagKey(stringOf(right) ?? toText(right));
    case "date": {
      const other = dateIn(right);
      if (!other) return false;
      return left.hasTime && other.hasTime ? left.ms === other.ms : dayOf(left).ms === dayOf(other).ms;
    }
    case "duration":
      return (
        millisecondsOf(left) === numberIn(typeof right === "string" ? (parseDuration(right) ?? null) : right)
      );
    case "object":
      return (
        is(right, "object") &&
        left.entries.size === right.entries.size &&
        [...left.entries].every(
          ([key, item]) => right.entries.has(key) && equals(item, right.entries.get(key)!),
        )
      );
    default:
      return toText(left) === toText(right);
  }
}

/** The same for two values exactly when they count as one in a group or in `unique`. */
export function keyOf(value: Value): string {
  if (Array.isArray(value))
    return `list:${value
      .map(keyOf)
      .map((key) => key.length + key)
      .join()}`;
  if (is(value, "link")) return value.path ? `file:${value.path}` : `link:${value.target}`;
  if (is(value, "tag")) return `tag:${tagKey(value.name)}`;
  if (is(value, "date") || is(value, "duration")) return `${value.type}:${numberIn(value)}`;
  return `${typeOf(value)}:${toText(value)}`;
}

/** The number that a value stands for, as JavaScript would read it. */
export function numberIn(value: Value): number | undefined {
  if (typeof value === "number" || typeof value === "boolean") return Number(value);
  if (is(value, "date")) return value.ms;
  if (is(value, "duration")) return millisecondsOf(value);
  if (typeof value !== "string" || value.trim() === "" || Number.isNaN(Number(value))) return undefined;
  return Number(value);
}

/** A link to a daily note, such as `[[2026-03-09]]`, stands for its date. */
function dateIn(value: Value): DateValue | undefined {
  return is(value, "date") ? value : parseDate(stringOf(value) ?? "");
}

/** For `<` and its kin: negative when `left` is less. NaN, which fails every test, when either is empty. */
export function compare(left: Value, right: Value): number {
  if (isEmpty(left) || isEmpty(right)) return NaN;
  if (Array.isArray(left) && left.length === 1) return compare(left[0]!, right);
  if (Array.isArray(right) && right.length === 1) return compare(left, right[0]!);
  const [first, second] = [stringOf(left), stringOf(right)];
  if (first !== undefined && second !== undefined) return order(first, second);
  const [from, to] = [magnitude(left, right), magnitude(right, left)];
  if (from !== undefined && to !== undefined) return order(from, to);
  throw new ValueFault(`Cannot compare ${describe(left)} with ${describe(right)}`);
}

function magnitude(value: Value, other: Value): number | undefined {
  const text = stringOf(value);
  if (text !== undefined && is(other, "date")) return parseDate(text)?.ms;
  return numberIn(text !== undefined && is(other, "duration") ? (parseDuration(text) ?? text) : value);
}

function order<T extends string | number>(left: T, right: T): number {
  return left < right ? -1 : left > right ? 1 : left === right ? 0 : NaN;
}

export function describe(value: Value): string {
  return value === null ? "an empty value" : `the ${typeOf(value)} ${quote(toText(value))}`;
}

/** Numbers and dates come before text, and text before nothing. */
export type SortKey = number | string | null | SortKey[];

export function sortKeyOf(value: Value): SortKey {
  if (isEmpty(value) || Number.isNaN(value)) return null;
  if (Array.isArray(value)) return value.length === 1 ? sortKeyOf(value[0]!) : value.map(sortKeyOf);
  if (is(value, "link")) return value.label ?? value.target;
  return stringOf(value) ?? numberIn(value) ?? toText(value);
}

/** Ignores case, and reads digits as numbers, so that "Part 2" comes before "part 10". */
const collator = new Intl.Collator("en", { numeric: true, sensitivity: "accent" });

export function compareKeys(left: SortKey, right: SortKey): number {
  if (left === right) return 0;
  if (left === null || right === null) return left === null ? 1 : -1;
  if (Array.isArray(left) || Array.isArray(right)) {
    const first = Array.isArray(left) ? left : [left];
    const second = Array.isArray(right) ? right : [right];
    for (let index = 0; index < first.length && index < second.length; index++) {
      const result = compareKeys(first[index]!, second[index]!);
      if (result !== 0) return result;
    }
    return first.length - second.length;
  }
  if (typeof left === "string") return typeof right === "string" ? collator.compare(left, right) : 1;
  return typeof right === "string" ? -1 : left - right;
}
