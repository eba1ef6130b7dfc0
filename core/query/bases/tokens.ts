import { messageOf } from "../../base/errors.ts";
import { invalid, quote } from "./faults.ts";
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

export function syntaxError(problem: string, source: string, position: number): Error {
  return invalid(`${problem} at character ${position + 1} of ${quote(source)}.`);
}

export function tokenize(source: string): Token[] {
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
