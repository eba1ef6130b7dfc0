import { MAX_EXPRESSION_DEPTH, MAX_EXPRESSION_LENGTH, tooLarge } from "./budget.ts";
import { quote } from "./faults.ts";
import type { Operator } from "./operators.ts";
import { syntaxError, type Token, tokenize } from "./tokens.ts";
import type { Value } from "./values.ts";

/** Every node keeps its operands in `parts`. */
export type Expression = { readonly parts: readonly Expression[] } & (
  | { readonly kind: "literal"; readonly value: Value }
  | { readonly kind: "name"; readonly name: string }
  | { readonly kind: "list" | "not" | "negate" | "and" | "or" }
  | { readonly kind: "object"; readonly keys: readonly string[] }
  | { readonly kind: "operator"; readonly operator: Operator }
  /** `a.b` and `a[b]`: the parts are the owner and the key. */
  | { readonly kind: "member" }
  /** A method's first part is the value that it is called on. */
  | { readonly kind: "function" | "method"; readonly name: string }
);

/** Loosest first. */
const PRECEDENCE = [["||"], ["&&"], ["==", "!="], ["<", "<=", ">", ">="], ["+", "-"], ["*", "/", "%"]];
const KEYWORDS = new Map([
  ["true", true],
  ["false", false],
  ["null", null],
]);

function literal(value: Value): Expression {
  return { kind: "literal", value, parts: [] };
}

export function member(owner: string, key: string): Expression {
  return { kind: "member", parts: [{ kind: "name", name: owner, parts: [] }, literal(key)] };
}

export function tooDeep(): Error {
  return tooLarge(
    `An expression, with the formulas that it uses, is over ${MAX_EXPRESSION_DEPTH} levels deep.`,
  );
}

export function parseExpression(source: string): Expression {
  if (source.length > MAX_EXPRESSION_LENGTH) {
    throw tooLarge(`An expression is longer than ${MAX_EXPRESSION_LENGTH} characters.`);
  }
  return new Parser(source.normalize("NFC")).parse();
}

class Parser {
  readonly #source: string;
  readonly #tokens: Token[];
  #position = 0;
  #depth = 0;

  constructor(source: string) {
    this.#source = source;
    this.#tokens = tokenize(source);
  }

  parse(): Expression {
    const expression = this.#binary(0);
    if (this.#next.kind !== "end") throw this.#unexpected("an operator");
    return expression;
  }

  get #next(): Token {
    return this.#tokens[this.#position]!;
  }

  #take(symbol: string): boolean {
    if (this.#next.kind !== "symbol" || this.#next.text !== symbol) return false;
    this.#position++;
    return true;
  }

  #expect(symbol: string): void {
    if (!this.#take(symbol)) throw this.#unexpected(quote(symbol));
  }

  #unexpected(wanted: string): Error {
    const { kind, text, start } = this.#next;
    return syntaxError(
      `Expected ${wanted}, not ${kind === "end" ? "the end" : quote(text)},`,
      this.#source,
      start,
    );
  }

  #binary(loosest: number): Expression {
    let left = this.#unary();
    for (;;) {
      const { text } = this.#next;
      const level = PRECEDENCE.findIndex((operators) => operators.includes(text));
      if (level < loosest) return left;
      this.#position++;
      const parts = [left, this.#binary(level + 1)];
      if (text === "&&" || text === "||") left = { kind: text === "&&" ? "and" : "or", parts };
      else left = { kind: "operator", operator: text as Operator, parts };
    }
  }

  #unary(): Expression {
    if (++this.#depth > MAX_EXPRESSION_DEPTH) throw tooDeep();
    const kind = this.#take("!") ? "not" : this.#take("-") ? "negate" : undefined;
    const expression: Expression = kind ? { kind, parts: [this.#unary()] } : this.#postfix();
    this.#depth--;
    return expression;
  }

  #postfix(): Expression {
    let owner = this.#primary();
    for (;;) {
      if (this.#take("[")) {
        owner = { kind: "member", parts: [owner, this.#binary(0)] };
        this.#expect("]");
      } else if (this.#take(".")) {
        const name = this.#name("a name");
        owner = this.#take("(")
          ? { kind: "method", name, parts: [owner, ...this.#items(")")] }
          : { kind: "member", parts: [owner, literal(name)] };
      } else {
        return owner;
      }
    }
  }

  #primary(): Expression {
    const token = this.#next;
    if (token.kind === "literal") {
      this.#position++;
      return literal(token.value);
    }
    if (this.#take("[")) return { kind: "list", parts: this.#items("]") };
    if (this.#take("{")) {
      const keys: string[] = [];
      return { kind: "object", keys, parts: this.#items("}", () => keys.push(this.#key())) };
    }
    if (this.#take("(")) {
      const inner = this.#binary(0);
      this.#expect(")");
      return inner;
    }
    const name = this.#name("a value");
    if (this.#take("(")) return { kind: "function", name, parts: this.#items(")") };
    const keyword = KEYWORDS.get(name);
    return keyword === undefined ? { kind: "name", name, parts: [] } : literal(keyword);
  }

  #name(wanted: string): string {
    if (this.#next.kind !== "name") throw this.#unexpected(wanted);
    return this.#tokens[this.#position++]!.text;
  }

  #key(): string {
    const token = this.#next;
    const quoted = token.kind === "literal" && typeof token.value === "string" ? token.value : undefined;
    if (quoted !== undefined) this.#position++;
    const key = quoted ?? this.#name("a key");
    this.#expect(":");
    return key;
  }

  #items(closer: string, beforeEach?: () => void): Expression[] {
    const items: Expression[] = [];
    if (this.#take(closer)) return items;
    do {
      beforeEach?.();
      items.push(this.#binary(0));
    } while (this.#take(","));
    this.#expect(closer);
    return items;
  }
}
