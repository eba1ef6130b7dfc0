import { countWhile } from "../base/collections.ts";
import { findFrontmatter } from "./head.ts";
import { finder, NONE, spanAt } from "./spans.ts";
import type { ParsedNote, Span } from "./types.ts";

/** Templater's commands, each from its `<%` to the first `%>`. */
export function templateCode(text: string): readonly Span[] {
  let start = text.indexOf("<%");
  if (start < 0) return NONE;
  const nextCloser = finder(text, "%>");
  const spans: Span[] = [];
  while (start >= 0 && nextCloser(start + 2) < Infinity) {
    // Prose about the syntax shows an opener alone, as code.
    const end = text.startsWith("`<%`", start - 1) ? undefined : nextCloser(start + 2) + 2;
    if (end) spans.push({ start, end });
    start = text.indexOf("<%", end ?? start + 2);
  }
  return spans;
}

/** Commands that were not run would keep the frontmatter below them from being read, so they change places. */
export function codeBelowProperties(text: string): string {
  const rest = afterLeadingCode(text);
  const frontmatter = rest !== text && findFrontmatter(rest);
  if (!frontmatter) return text;
  const head = rest.slice(0, frontmatter.end).replace(/(?<!\n)$/, "\n");
  return head + text.slice(0, text.length - rest.length).trimStart() + rest.slice(frontmatter.end);
}

/** Each `{{…}}` and `{% … %}`, as QuickAdd, Nunjucks and Handlebars write them. Code and maths have their own. */
export function foreignSyntax({ text, regions }: ParsedNote): string[] {
  const own = regions.filter(({ kind }) => kind === "code" || kind === "math");
  const found = [...text.matchAll(/\{\{[^{}\n]{1,200}\}\}|\{%[^%\n]{1,200}%\}/g)];
  return [...new Set(found.flatMap(({ 0: written, index }) => (spanAt(own, index) ? [] : written)))];
}

/** What follows the commands with which a template opens, and so starts the note that it makes. */
export function afterLeadingCode(text: string): string {
  let at = 0;
  for (const { start, end } of templateCode(text)) {
    if (text.slice(at, start).trim() !== "") break;
    at = end;
  }
  return at > 0 ? text.slice(at).trimStart() : text;
}

/**
 * Gives a test for "a command touches this span". A link or tag there counts as commented out: it is not in the
 * graph, yet a rename still reaches the one in `tp.file.include("[[Header]]")`.
 */
export function codeTest(text: string): (span: Span) => boolean {
  const commands = templateCode(text);
  if (commands.length === 0) return () => false;
  return ({ start, end }) =>
    (commands[countWhile(commands, (code) => code.end <= start)]?.start ?? end) < end;
}
