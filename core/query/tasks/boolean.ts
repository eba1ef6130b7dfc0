import { escapeRegExp } from "../../base/text.ts";
import { matchAt } from "../../markdown/spans.ts";
import { MAX_NESTING, tooLarge } from "../budget.ts";
import { invalid, quote } from "../faults.ts";
import type { RangeReader } from "./dates.ts";
import { type Filter, simpleFilter } from "./filters.ts";

const CLOSERS: Readonly<Record<string, string>> = { "(": ")", "[": "]", "{": "}", '"': '"' };

/** From the loosest to the tightest. */
const OPERATORS: readonly [name: string, join: (a: boolean, b: boolean) => boolean][] = [
  ["OR", (a, b) => a || b],
  ["AND", (a, b) => a && b],
  ["XOR", (a, b) => a !== b],
];

/** A line such as `(done) OR NOT (has tags)`. Undefined when it does not start like one. */
export function booleanFilter(line: string, readRange: RangeReader): Filter | undefined {
  const opener = /^(?:NOT\s*)*([([{"])/.exec(line)?.[1];
  if (!opener) return undefined;
  const closer = CLOSERS[opener]!;
  const [open, close] = [opener, closer].map(escapeRegExp);
  // A filter's own text may hold the delimiters, so it ends only where an operator or the line's end follows.
  const filterEnd = new RegExp(
    `(?<![${close}\\s])\\s*${close}[${close}\\s]*(?:$|(?:AND|X?OR)\\s*(?:NOT\\s*)*${open})`,
    "g",
  );
  let at = 0;

  const skip = (): void => void (at += matchAt(/\s*/y, line, at)![0].length);
  const take = (token: string): boolean => {
    skip();
    if (!line.startsWith(token, at)) return false;
    at += token.length;
    return true;
  };
  const expected = (what: string): Error =>
    invalid(
      `Expected ${what} at character ${at + 1}. Put each filter in ${opener}${closer}, and join them with AND, OR, XOR and NOT in capitals.`,
    );

  function combination(level: number, depth: number): Filter {
    const [name, join] = OPERATORS[level] ?? [];
    if (!name || !join) return operand(depth);
    const parts = [combination(level + 1, depth)];
    while (take(name)) parts.push(combination(level + 1, depth));
    if (parts.length === 1) return parts[0]!;
    return {
      explanation: parts.map(({ explanation }) => `(${explanation})`).join(` ${name} `),
      async test(rows, search) {
        let passes = await parts[0]!.test(rows, search);
        for (const part of parts.slice(1)) {
          passes = (await part.test(rows, search)).map((own, index) => join(passes[index]!, own));
        }
        return passes;
      },
    };
  }

  function operand(depth: number): Filter {
    if (depth > MAX_NESTING) throw tooLarge(`Filters may nest ${MAX_NESTING} deep.`);
    if (take("NOT")) {
      const inner = operand(depth + 1);
      return {
        explanation: `NOT (${inner.explanation})`,
        test: async (rows, search) => (await inner.test(rows, search)).map((passes) => !passes),
      };
    }
    if (!take(opener!)) throw expected(opener!);
    skip();
    const isNested = matchAt(new RegExp(`(?:NOT\\s*)*${open}`, "y"), line, at);
    const inner = isNested ? combination(0, depth + 1) : single();
    if (!take(closer)) throw expected(closer);
    return inner;
  }

  function single(): Filter {
    const end = matchAt(filterEnd, line, at)?.index;
    if (end === undefined) throw expected(`a filter that ends with ${closer}`);
    const text = line.slice(at, end);
    // `(path includes a) or (done)` would otherwise look for one odd path, and find nothing.
    if (new RegExp(`${close}\\s*(?:and|x?or)(?: not)?\\s*${open}`).test(text)) throw expected("an operator");
    const filter = simpleFilter(text, readRange);
    if (!filter) throw invalid(`${quote(text)} is no filter.`);
    at = end;
    return filter;
  }

  const filter = combination(0, 0);
  skip();
  if (at < line.length) throw expected("an operator");
  return filter;
}
