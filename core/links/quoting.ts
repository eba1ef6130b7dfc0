import { type QuotedString, sourceMapper } from "../markdown/quoted.ts";
import type { Splice } from "../markdown/types.ts";

/** How text is written inside a YAML or JSON string that opens with `quote`. */
export function escapeFor(quote: string | undefined, text: string): string {
  if (quote === "'") return text.replaceAll("'", "''");
  return quote === '"' ? JSON.stringify(text).slice(1, -1) : text;
}

/** Carries splices of a string's value over to the text in which it is written. */
export function intoSource(source: string, string: QuotedString, splices: readonly Splice[]): Splice[] {
  if (splices.length === 0) return [];
  const toSource = sourceMapper(source, string);
  return splices.map((splice) => ({ ...toSource(splice), text: escapeFor(string.quote, splice.text) }));
}
