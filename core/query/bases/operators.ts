import { addDurations, difference, millisecondsOf, parseDate, parseDuration, scale, shift } from "./dates.ts";
import { ValueFault } from "../faults.ts";
import { compare, describe, equals } from "./compare.ts";
import { is, stringOf, toText, type Value } from "./values.ts";

type Arithmetic = "+" | "-" | "*" | "/" | "%";
export type Operator = Arithmetic | "==" | "!=" | "<" | "<=" | ">" | ">=";

export function operate(operator: Operator, left: Value, right: Value): Value {
  switch (operator) {
    case "==":
      return equals(left, right);
    case "!=":
      return !equals(left, right);
    case "<":
      return compare(left, right) < 0;
    case "<=":
      return compare(left, right) <= 0;
    case ">":
      return compare(left, right) > 0;
    case ">=":
      return compare(left, right) >= 0;
    default: {
      const result = calculate(operator, left, right);
      if (result !== undefined) return result;
      throw new ValueFault(`Cannot apply ${operator} to ${describe(left)} and ${describe(right)}`);
    }
  }
}

function calculate(operator: Arithmetic, left: Value, right: Value): Value | undefined {
  if (typeof left === "number" && typeof right === "number") return onNumbers(operator, left, right);
  const time = onTime(operator, left, right);
  if (time !== undefined) return time;
  if (operator === "+") {
    if (Array.isArray(left) && Array.isArray(right)) return [...left, ...right];
    // A missing date plus "1d" is a missing date, not the text "1d".
    if (left === null && typeof right === "string" && parseDuration(right)) return null;
    if (stringOf(left) !== undefined || stringOf(right) !== undefined) return toText(left) + toText(right);
  }
  if (left === null || right === null) return null;
  const [first, second] = [plainNumber(left), plainNumber(right)];
  return first === undefined || second === undefined ? undefined : onNumbers(operator, first, second);
}

/** The difference of two dates is also a number of milliseconds. */
export function plainNumber(value: Value): number | undefined {
  if (is(value, "duration") && value.between) return value.milliseconds;
  return typeof value === "number" ? value : undefined;
}

function onNumbers(operator: Arithmetic, left: number, right: number): number {
  switch (operator) {
    case "+":
      return left + right;
    case "-":
      return left - right;
    case "*":
      return left * right;
    case "/":
      return left / right;
    case "%":
      return left % right;
  }
}

function onTime(operator: Arithmetic, left: Value, right: Value): Value | undefined {
  if (operator === "-" && (is(left, "date") || is(right, "date"))) {
    const [to, from] = [left, right].map((side) => (typeof side === "string" ? parseDate(side) : side));
    if (is(to, "date") && is(from, "date")) return difference(to, from);
  }
  if (!is(left, "date") && !is(left, "duration")) return undefined;
  const other = typeof right === "string" ? parseDuration(right) : right;
  if (is(other, "duration") && (operator === "+" || operator === "-")) {
    const signed = operator === "+" ? other : scale(other, -1);
    if (left.type === "date") return shift(left, signed);
    return left.between && other.between ? undefined : addDurations(left, signed);
  }
  if (left.type === "date") return undefined;
  if (operator === "+" && is(other, "date")) return shift(other, left);
  if (operator === "/" && is(other, "duration")) return millisecondsOf(left) / millisecondsOf(other);
  if (typeof other !== "number" || left.between) return undefined;
  return operator === "*" ? scale(left, other) : operator === "/" ? scale(left, 1 / other) : undefined;
}
