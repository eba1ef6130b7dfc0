import { CHARACTERS_PER_STEP } from "../../budget.ts";
import type { Context } from "../operators.ts";
import { is, typeOf, type Types, type Value } from "../values.ts";

/** Undefined when the arguments are not of the types that it takes. */
export type Overload = (args: readonly Value[], context: Context) => Value | undefined;

type Named<Name> = Name extends keyof Types ? Types[Name] : Value;
type Arguments<Signature> = Signature extends `${infer First} ${infer Rest}`
  ? [Named<First>, ...Arguments<Rest>]
  : [Named<Signature>];

/** `signature` names a type for each argument, or `any`. The context follows the arguments. */
export function on<Signature extends string>(
  signature: Signature,
  run: (...args: [...Arguments<Signature>, Context]) => Value,
): Overload {
  const types = signature.split(" ");
  const call = run as (...args: unknown[]) => Value;
  return (args, context) => {
    if (args.length !== types.length) return undefined;
    let size = 0;
    for (let index = 0; index < args.length; index++) {
      const arg = args[index]!;
      if (types[index] === "any") continue;
      if (types[index] !== typeOf(arg)) return undefined;
      if (typeof arg === "string") size += arg.length / CHARACTERS_PER_STEP;
      else if (Array.isArray(arg)) size += arg.length;
    }
    context.work.spend(size + 2);
    return call(...args, context);
  };
}

export function either(...overloads: Overload[]): Overload {
  return (args, context) => {
    for (const overload of overloads) {
      const result = overload(args, context);
      if (result !== undefined) return result;
    }
    return undefined;
  };
}

/** Given lists at these positions, the function runs for each of their items, as far as the shortest goes. */
export function each(positions: readonly number[], ...overloads: Overload[]): Overload {
  const single = either(...overloads);
  const run = (args: readonly Value[], context: Context, depth: number): Value | undefined => {
    if (!positions.some((position) => Array.isArray(args[position]))) return single(args, context);
    const lists = args.map((arg, index) => (positions.includes(index) && is(arg, "array") ? arg : undefined));
    const length = Math.min(...lists.map((list) => list?.length ?? Infinity));
    const results: Value[] = [];
    for (let item = 0; item < length; item++) {
      context.work.enter(depth);
      const picked = args.map((arg, index) => (lists[index] ? lists[index][item]! : arg));
      const result = run(picked, context, depth + 1);
      if (result === undefined) return undefined;
      results.push(result);
    }
    return results;
  };
  return (args, context) => run(args, context, 0);
}

export const firstNull: Overload = (args) => (args[0] === null ? null : undefined);
export const anyNull: Overload = (args) => (args.includes(null) ? null : undefined);
export const unchanged: Overload = on("any", (value) => value);
