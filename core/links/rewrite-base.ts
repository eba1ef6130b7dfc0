import { parseDocument, visit } from "yaml";
import type { QuotedString } from "../markdown/quoted.ts";
import { applySplices } from "../markdown/splice.ts";
import type { Span, Splice } from "../markdown/types.ts";
import { findYamlExcess } from "../markdown/yaml-full.ts";
import { intoSource } from "./quoting.ts";
import type { Rewriter } from "./rewrite-types.ts";
import { splitLink } from "./split-link.ts";

/** A string literal of an expression, after any call that takes it as a path, and before any end of argument. */
const LITERAL =
  /(\b(?:link|file|hasLink|image)\(\s*)?("(?:[^"\\]|\\.)*"?|'(?:[^'\\]|\\.)*'?)(?=(\s*[,)])?)/gs;
const WIKILINK = /^(!?\[\[)([^\n|]*)((?:\|[^\n]*)?\]\])$/;

interface YamlString extends QuotedString {
  /** With its quotes, or a block's header. */
  readonly whole: Span;
}

/** The splices that rewrite `link("Note")`, `file("Note")`, `"[[Note]]"` and the like in a base's YAML. */
export function baseSplices(yaml: string, rewriter: Rewriter): Splice[] {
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

function expressionSplices(expression: string, rewriter: Rewriter): Splice[] {
  if (WIKILINK.test(expression)) {
    const text = rewriteLiteral(expression, false, rewriter);
    return text === undefined ? [] : [{ start: 0, end: expression.length, text }];
  }
  return [...expression.matchAll(LITERAL)].flatMap(({ 1: call = "", 2: literal = "", 3: closer, index }) => {
    const quote = literal[0]!;
    const value = literal.slice(1, -1).replace(/\\(.)/g, "$1");
    const next = rewriteLiteral(value, call !== "" && closer !== undefined, rewriter);
    if (next === undefined) return [];
    const start = index + call.length;
    const escaped = next.replaceAll("\\", "\\\\").replaceAll(quote, `\\${quote}`);
    return [{ start, end: start + literal.length, text: quote + escaped + quote }];
  });
}

function rewriteLiteral(value: string, isPath: boolean, rewriter: Rewriter): string | undefined {
  const [, open = "", inner = isPath ? value : undefined, close = ""] = WIKILINK.exec(value) ?? [];
  const link = inner === undefined ? undefined : splitLink(inner);
  const next = link && rewriter(link);
  return next && open + (next.target ?? link.target) + (next.subpath ?? link.subpath ?? "") + close;
}
