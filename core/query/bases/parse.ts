import { messageOf } from "../../base/errors.ts";
import { invalid, quote } from "../faults.ts";
import { MAX_EXPRESSION_DEPTH, MAX_EXPRESSION_LENGTH, tooLarge } from "../budget.ts";
import type { Operator } from "./operators.ts";
import type { Value } from "./values.ts";

export type Token = { readonly text: string; readonly start: number } & (
  | { readonly kind: "name" | "symbol" | "end" }
  | { readonly kind: "literal"; readonly value: Value }
);

const SPACE = /\s*/y;
const NUMBER = /(?:\d+(?:\.\d+)?|\.\d+)(?:e[+-]?\d+)?/iy;
// Any character beyond ASCII may be part of a name, so that properties in every script need no quotes.
const NAME = /(?:[\w$]|[^\0-\x7f\s“”‘’])+/y;
const SYMBOL = /[=!<>]=|&&|\|\||[-+*/%<>!.,:()[\]{}]/y;
const STRING = /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'/sy;
const REGEX = /\/((?:[^\\/[\n]|\\.|\[(?:[^\\\]\n]|\\.)*\])+)\/([a-z]*)/y;
const ESCAPES: Readonly<Record<string, string>> = { n: "\n", r: "\r", t: "\t" };

function syntaxError(problem: string, source: string, position: number): Error {
  return invalid(`${problem} at character ${position + 1} of ${quote(source)}.`);
}

function tokenize(source: string): Token[] {
  const tokens: Token[] = [];
  let start = 0;
  const match = (pattern: RegExp): RegExpExecArray | null => {
    pattern.lastIndex = start;
    return pattern.exec(source);
  };
  const literal = (text: string, value: Value): Token => ({ kind: "literal", text, start, value });

  const next = (previous: Token | undefined): Token => {
    const expectsValue = !previous || (previous.kind === "symbol" && !")]}".includes(previous.text));
    const number = expectsValue && match(NUMBER)?.[0];
    const name = match(NAME)?.[0];
    if (number && number.length >= (name?.length ?? 0)) return literal(number, Number(number));
    if (name) return { kind: "name", text: name, start };
    const string = match(STRING)?.[0];
    if (string) return literal(string, unescape(string.slice(1, -1)));
    const regex = expectsValue && match(REGEX);
    if (regex) {
      try {
        return literal(regex[0], { type: "regexp", regex: new RegExp(regex[1]!, regex[2]) });
      } catch (error) {
        throw syntaxError(messageOf(error), source, start);
      }
    }
    const symbol = match(SYMBOL)?.[0];
    if (symbol) return { kind: "symbol", text: symbol, start };
    const character = source[start]!;
    const problem = `"'`.includes(character) ? "Unclosed quote" : `Unexpected ${quote(character)}`;
    throw syntaxError(character === "=" ? `${problem} (equality is ==)` : problem, source, start);
  };

  while ((start += match(SPACE)![0].length) < source.length) {
    const token = next(tokens.at(-1));
    tokens.push(token);
    start += token.text.length;
  }
  return [...tokens, { kind: "end", text: "", start }];
}

function unescape(text: string): string {
  return text.replace(/\\(u[\da-fA-F]{4}|.)/gs, (_, code: string) =>
    code.length > 1 ? String.fromCharCode(Number.parseInt(code.slice(1), 16)) : (ESCAPES[code] ?? code),
  );
}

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
