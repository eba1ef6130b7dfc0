import { countWhile } from "../base/collections.ts";
import { proseIn } from "./nodes.ts";
import { isBoard } from "./plugin-notes.ts";
import { mergeSpans, shift } from "./spans.ts";
import { definitionsIn, nodesOf, notPlainText } from "./structure.ts";
import { templateCode } from "./template-code.ts";
import type { ParsedNote, Span } from "./types.ts";

/** What the app or a plugin may read as syntax. */
const MARKED = new RegExp(
  [
    // A callout's type, a footnote's mark, a field, a secret or the words of a link, perhaps around a picture.
    String.raw`\[(?:[^[\]]|\[[^[\]]{0,300}\]){0,300}\]`,
    // Dataview's other fields, whose value would become another type.
    String.raw`\([^()\n:]{0,100}::[^()\n]*\)?|^[^[(\n:]*::.*`,
    // A template's variable, or a date on a Kanban card.
    String.raw`\{[^{}\n]*\}`,
    // The text of an HTML element.
    String.raw`<\w[^<>]*>[^<]*<\/`,
  ].join("|"),
  "gm",
);

/** The stretches of paragraphs and tables in which a link would change nothing else, apart from `others`. */
export function linkableProse(parsed: ParsedNote, others: readonly Span[]): (Span & { isRow: boolean })[] {
  const { text } = parsed;
  // Outside its cards, the text of a Kanban board is settings, such as a lane's `**Complete**`.
  const prose = nodesOf(text).flatMap((node) =>
    node.kind === "paragraph" && (node.parent || !isBoard(parsed)) ? proseIn(text, node) : [],
  );
  const marked = prose.flatMap(({ start, source }) =>
    Array.from(source.matchAll(MARKED), ({ 0: found, index }) =>
      shift({ start: index, end: index + found.length }, start),
    ),
  );
  const taken = mergeSpans<Span>([
    ...notPlainText(parsed),
    ...templateCode(text),
    ...parsed.blocks.map(({ idSpan }) => idSpan),
    ...definitionsIn(text).filter(({ label }) => !label.startsWith("^")),
    ...marked,
    ...others,
  ]);
  return prose.flatMap(({ start, source, isRow }) => {
    const end = start + source.length;
    const free: (Span & { isRow: boolean })[] = [];
    for (let next = countWhile(taken, (span) => span.end <= start); start < end; next++) {
      const { start: stop = end, end: resume = end } = taken[next] ?? {};
      if (stop > start) free.push({ start, end: Math.min(stop, end), isRow });
      start = resume;
    }
    return free;
  });
}

/** Whether a wikilink between these two texts would stay one. After `!`, for one, it would be an embed. */
export function mayLinkBetween(before: string, after: string): boolean {
  return !/[!\\^#[]$/.test(before) && !/^[(\]]/.test(after);
}
