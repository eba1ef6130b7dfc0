import { invalid, quote, unsupported } from "../faults.ts";
import { MAX_EXPRESSION_DEPTH } from "../budget.ts";
import { FILE_FIELDS } from "./files.ts";
import { GLOBALS } from "./functions/global.ts";
import { METHODS } from "./functions/methods.ts";
import { type Expression, parseExpression, tooDeep } from "./parse.ts";

/** The methods that evaluate their first argument for each item, and how many arguments they take. */
export const LOOPS = new Map([
  ["filter", 1],
  ["map", 1],
  ["reduce", 2],
]);

/** The dotted name that an expression spells, if it is one: `this.file` gives "this.file". */
function dottedName(node: Expression, depth = 0): string | undefined {
  if (node.kind === "name") return node.name;
  const key = node.kind === "member" && depth === 0 ? keyOf(node) : undefined;
  return key === undefined ? undefined : `${dottedName(node.parts[0]!, depth + 1)}.${key}`;
}

function keyOf({ parts: [, key] }: Expression): string | undefined {
  return key?.kind === "literal" && typeof key.value === "string" ? key.value : undefined;
}

/** Whose formulas `owner` stands for in `owner.name`, if anyone's. */
export function formulaOwner(owner: Expression): "row" | "this" | undefined {
  if (owner.kind === "name") return owner.name === "formula" ? "row" : undefined;
  return dottedName(owner) === "this.formula" ? "this" : undefined;
}

/**
 * Finds what is wrong with an expression before any file is read, so that the outcome does not depend on which
 * branches the vault's notes happen to reach. Formulas are read only when something uses them.
 */
export class Checker {
  /** Every formula that a checked expression uses. */
  readonly formulas = new Map<string, Expression>();
  readonly #heights = new Map<string, number>();
  readonly #sources: ReadonlyMap<string, string>;
  readonly #hasThis: boolean;
  readonly #open: string[] = [];

  constructor(formulas: ReadonlyMap<string, string>, hasThis: boolean) {
    this.#sources = formulas;
    this.#hasThis = hasThis;
  }

  check(expression: Expression): Expression {
    // An earlier check may have failed inside a formula.
    this.#open.length = 0;
    this.#height(expression, 0);
    return expression;
  }

  #height(node: Expression, depth: number): number {
    if (depth > MAX_EXPRESSION_DEPTH) throw tooDeep();
    if (node.kind === "member" && formulaOwner(node.parts[0]!)) {
      if (formulaOwner(node.parts[0]!) === "this") this.#needThis();
      return 1 + this.#formulaHeight(keyOf(node), depth + 1);
    }
    this.#checkNames(node);
    return 1 + node.parts.reduce((tallest, part) => Math.max(tallest, this.#height(part, depth + 1)), 0);
  }

  #checkNames(node: Expression): void {
    if (formulaOwner(node)) throw unsupported("`formula` must be followed by a formula's name.");
    if (node.kind === "name" && node.name === "this") this.#needThis();
    if (node.kind === "member" && ["file", "this.file"].includes(dottedName(node.parts[0]!) ?? "")) {
      const field = keyOf(node);
      if (field !== undefined && !FILE_FIELDS.has(field)) {
        throw unsupported(`There is no file.${field}. Files have: ${[...FILE_FIELDS.keys()].join(", ")}.`);
      }
    }
    if (node.kind !== "function" && node.kind !== "method") return;
    const { name, kind, parts } = node;
    const range = kind === "function" ? functionRange(name) : methodRange(name);
    if (!range) {
      const hint = kind === "function" && methodRange(name) ? ` Call it on a value: x.${name}(…).` : "";
      throw unsupported(`The function ${name}() is not supported.${hint}`);
    }
    const [min, max] = range;
    const count = parts.length - (kind === "method" ? 1 : 0);
    if (count < min || count > max) {
      const wanted = min === max ? min : max === Infinity ? `${min} or more` : `${min} to ${max}`;
      throw invalid(`${name}() takes ${wanted} argument${max === 1 ? "" : "s"}, not ${count}.`);
    }
  }

  #needThis(): void {
    if (!this.#hasThis)
      throw invalid("The base uses `this`. Give the argument `this`: the note to run it for.");
  }

  #formulaHeight(name: string | undefined, depth: number): number {
    if (name === undefined) throw unsupported("A formula's name must be written out, not computed.");
    if (this.#open.includes(name)) {
      const cycle = [...this.#open.slice(this.#open.indexOf(name)), name];
      throw invalid(`Formulas refer to each other in a cycle: ${cycle.join(" → ")}.`);
    }
    if (!this.#heights.has(name)) {
      const source = this.#sources.get(name);
      if (source === undefined) {
        const names = [...this.#sources.keys()].join(", ") || "none";
        throw invalid(`There is no formula ${quote(name)}. The base has: ${names}.`);
      }
      // Obsidian saves a formula that has been added but not yet written.
      const expression = parseExpression(source.trim() === "" ? "null" : source);
      this.#open.push(name);
      this.#heights.set(name, this.#height(expression, depth));
      this.#open.pop();
      this.formulas.set(name, expression);
    }
    const height = this.#heights.get(name)!;
    if (depth + height > MAX_EXPRESSION_DEPTH + 1) throw tooDeep();
    return height;
  }
}

function functionRange(name: string): readonly [number, number] | undefined {
  if (name === "if") return [2, 3];
  return Object.hasOwn(GLOBALS, name) ? [GLOBALS[name]![0], GLOBALS[name]![1]] : undefined;
}

function methodRange(name: string): readonly [number, number] | undefined {
  const count = LOOPS.get(name);
  if (count) return [count, count];
  const family = METHODS.get(name);
  return family && [family.min, family.max];
}
