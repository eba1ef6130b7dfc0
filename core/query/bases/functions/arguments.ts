import { guardRegex } from "../../../base/regex.ts";
import type { VaultFile } from "../../../vault/types.ts";
import { ValueFault } from "../../faults.ts";
import type { Budget } from "../budget.ts";
import { describe } from "../compare.ts";
import { type Files, linkTo } from "../files.ts";
import { plainNumber } from "../operators.ts";
import { is, type LinkValue, stringOf, toText, type Value } from "../values.ts";

/** What stays the same throughout one query. */
export interface QueryContext {
  readonly files: Files;
  readonly budget: Budget;
  readonly nowMs: number;
  readonly thisFile: VaultFile | undefined;
}

export interface CallContext {
  readonly query: QueryContext;
  /** The path that links are resolved from. */
  readonly from: string;
}

/** The fewest and most arguments, and the work. */
export type Global = readonly [min: number, max: number, run: (args: Value[], call: CallContext) => Value];
export type Method<Self> = readonly [
  min: number,
  max: number,
  run: (self: Self, args: Value[], call: CallContext) => Value,
];
export type Methods<Self> = Readonly<Record<string, Method<Self>>>;

export function expected(wanted: string, value: Value | undefined): ValueFault {
  return new ValueFault(`Expected ${wanted}, not ${describe(value ?? null)}`);
}

export function asText(value: Value | undefined = null): string {
  if (value === null || Array.isArray(value) || is(value, "object")) throw expected("text", value);
  return stringOf(value) ?? toText(value);
}

export function asNumber(value: Value | undefined = null): number {
  const number = plainNumber(value);
  if (number === undefined) throw expected("a number", value);
  return number;
}

export function asOptionalNumber(value: Value | undefined = null): number | undefined {
  return value === null ? undefined : asNumber(value);
}

export function asCount(value: Value | undefined, max: number): number {
  const count = Math.trunc(asNumber(value));
  if (!(count >= 0 && count <= max)) throw expected(`a number from 0 to ${max}`, value);
  return count;
}

export function asLink(value: Value | undefined, { query, from }: CallContext): LinkValue {
  if (is(value, "link")) return value;
  return is(value, "file") ? linkTo(value.file.path) : query.files.link(asText(value), from);
}

/** Every use starts afresh, is stopped if it runs away, and is paid for by the time that it took. */
export function withRegex<T>(regex: RegExp, text: string, call: CallContext, job: (regex: RegExp) => T): T {
  const start = performance.now();
  const result = guardRegex(regex, text, () => {
    regex.lastIndex = 0;
    return job(regex);
  });
  call.query.budget.spendMatching(performance.now() - start);
  return result;
}
