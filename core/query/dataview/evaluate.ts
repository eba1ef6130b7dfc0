import { MAX_EXPRESSION_DEPTH, tooLarge } from "../budget.ts";
import { ValueFault } from "../faults.ts";
import { FUNCTIONS } from "./functions/all.ts";
import { type Context, indexInto, OPERATORS } from "./operators.ts";
import type { Expression } from "./parse.ts";
import { type Fields, isTruthy, Layered, OneField, typeOf, type Value } from "./values.ts";

export type Evaluate = (row: Fields) => Value;

/** Turns an expression into nested closures, which work it out for a row. No text is ever run as code. */
export function compile(root: Expression, context: Context): Evaluate {
  const { work, globals, lookedUp } = context;
  /** A lambda can be handed to itself, so calls have no depth of their own. */
  let depth = 0;
  let size = 0;
  let variables = 0;

  function lambda(names: readonly string[], expression: Expression): Evaluate {
    const before = size;
    const body = build(expression);
    const steps = size - before + names.length;
    return (row) =>
      (...args) => {
        const own =
          names.length === 1
            ? new OneField(names[0]!, args[0] ?? null)
            : new Map(args.slice(0, names.length).map((arg, index) => [names[index]!, arg]));
        work.spend(steps);
        try {
          depth += expression.height;
          if (depth > 2 * MAX_EXPRESSION_DEPTH) throw tooLarge("Lambdas call each other too deeply.");
          return body(new Layered(own, row));
        } finally {
          depth -= expression.height;
        }
      };
  }

  /** What names no field, such as `date("2026-01-31")`, is worked out once for all rows. */
  function build(node: Expression): Evaluate {
    const before = variables;
    const evaluate = closureOf(node);
    if (variables > before || node.kind === "literal") return evaluate;
    let value: Value | undefined;
    return (row) => (value ??= evaluate(row));
  }

  function closureOf(node: Expression): Evaluate {
    size++;
    if (node.kind === "name" || node.kind === "lambda") variables++;
    if (node.kind === "lambda") return lambda(node.names, node.parts[0]!);
    const parts = node.parts.map(build);
    const [first, second] = parts as [Evaluate, Evaluate];
    const all = (row: Fields): Value[] => parts.map((part) => part(row));
    switch (node.kind) {
      case "literal":
        return () => node.value;
      case "name": {
        const { name } = node;
        const global = globals.get(name);
        if (global !== undefined) return () => global;
        let isFound = false;
        return (row) => {
          const value = row.get(name);
          if (!isFound) lookedUp.set(name, (isFound = value !== undefined || lookedUp.get(name) === true));
          return value ?? null;
        };
      }
      case "list":
        return all;
      case "object":
        return (row) => new Map(node.names.map((name, index) => [name, parts[index]!(row)]));
      case "not":
        return (row) => !isTruthy(first(row));
      case "operator": {
        const operator = OPERATORS[node.name]!;
        return (row) => operator(first(row), second(row), work);
      }
      case "index": {
        const [owner] = node.parts;
        const isRow = owner!.kind === "name" && owner!.name === "row";
        return (row) => indexInto(isRow ? new Layered(row, globals) : first(row), second(row), context);
      }
      case "function": {
        const call = FUNCTIONS.get(node.name)!;
        return (row) => call(all(row), context);
      }
      default:
        return (row) => {
          const [callee = null, ...args] = all(row);
          if (typeof callee === "function") return callee(...args);
          throw new ValueFault(`Cannot call a ${typeOf(callee)}`);
        };
    }
  }

  const evaluate = build(root);
  return (row) => {
    work.spend(size);
    return evaluate(row);
  };
}
