import { parseDocument, visit } from "yaml";
import { fencesOf } from "../markdown/block-text.ts";
import { intoSource, type QuotedString } from "../markdown/escapes.ts";
import { wholeWikilink } from "../markdown/link-text.ts";
import { parseNote } from "../markdown/parse.ts";
import { applySplices, shift } from "../markdown/spans.ts";
import type { Span, Splice } from "../markdown/types.ts";
import { findYamlExcess } from "../markdown/yaml-full.ts";

const LITERAL = /"(?:[^"\\]|\\.)*"?|'(?:[^'\\]|\\.)*'?/gs;
const LEAD_LENGTH = 40;

/** A string of a base's expression. */
export interface Literal {
  readonly value: string;
  /** The code just before it, such as `file.hasTag(`. Each further argument adds a comma. */
  readonly lead: string;
}

/** Gives what a literal must hold instead, or undefined to leave it. */
export type LiteralRewriter = (literal: Literal) => string | undefined;

interface YamlString extends QuotedString {
  /** With its quotes, or a block's header. */
  readonly whole: Span;
}

/** The splices that rewrite the literals of a note's `base` blocks. */
export function baseBlockSplices(text: string, rewriter: LiteralRewriter): Splice[] {
  return fencesOf(parseNote(text), "base").flatMap(({ start, aligned }) =>
    baseSplices(aligned, rewriter).map((splice) => ({ ...splice, ...shift(splice, start) })),
  );
}

/** The splices that rewrite the literals of a base's YAML. */
export function baseSplices(yaml: string, rewriter: LiteralRewriter): Splice[] {
  const strings = stringsIn(yaml);
  const changes = strings.flatMap((string, index) => {
    const splices = expressionSplices(string.value, rewriter);
    return splices.length > 0 ? [{ index, string, splices, value: applySplices(string.value, splices) }] : [];
  });
  if (changes.length === 0) return [];
  const inPlace = changes.flatMap(({ string, splices }) => intoSource(yaml, string, splices));
  const reread = stringsIn(applySplices(yaml, inPlace));
  if (changes.every(({ index, value }) => reread[index]?.value === value)) return inPlace;
  // An unquoted expression in a flow list cannot hold a comma, for one.
  return changes.map(({ string, value }) => ({ ...string.whole, text: JSON.stringify(value) }));
}

function stringsIn(yaml: string): YamlString[] {
  const strings: YamlString[] = [];
  if (findYamlExcess(yaml)) return strings;
  visit(parseDocument(yaml, { uniqueKeys: false }), {
    Scalar(key, { value, range, type }) {
      if (key === "key" || typeof value !== "string" || !range) return;
      const raw = yaml.slice(range[0], range[1]).trimEnd();
      const whole = { start: range[0], end: range[0] + raw.length };
      const quote = type === "QUOTE_DOUBLE" ? '"' : type === "QUOTE_SINGLE" ? "'" : "";
      const opening = type?.startsWith("BLOCK") ? raw.indexOf("\n") + 1 : quote.length;
      strings.push({ value, quote, whole, start: whole.start + opening, end: whole.end - quote.length });
    },
  });
  return strings;
}

function expressionSplices(expression: string, rewriter: LiteralRewriter): Splice[] {
  if (wholeWikilink(expression)) {
    const text = rewriter({ value: expression, lead: "" });
    return text === undefined ? [] : [{ start: 0, end: expression.length, text }];
  }
  let lead = "";
  let end = 0;
  return [...expression.matchAll(LITERAL)].flatMap(({ 0: literal, index: start }) => {
    const code = expression.slice(end, start).trim();
    lead = code === "," ? `${lead.replace(/,$/, "")},` : code.slice(-LEAD_LENGTH);
    end = start + literal.length;
    // What is added to a literal makes it only part of a name.
    const isPart = expression
      .slice(end, end + LEAD_LENGTH)
      .trimStart()
      .startsWith("+");
    const value = literal.slice(1, -1).replace(/\\(.)/g, "$1");
    const next = rewriter({ value, lead: isPart ? "" : lead });
    if (next === undefined || next === value) return [];
    const quote = literal[0]!;
    const escaped = next.replaceAll("\\", "\\\\").replaceAll(quote, `\\${quote}`);
    return [{ start, end, text: quote + escaped + quote }];
  });
}
