import { countWhile } from "../base/collections.ts";
import { finder, NONE } from "./spans.ts";
import type { Span } from "./types.ts";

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
