import { FOOTNOTE_MARKER } from "./line-patterns.ts";
import { lineStart, linesOf } from "./lines.ts";
import { matchAt } from "./spans.ts";
import { topNodes } from "./structure.ts";

const LINK_DEFINITION = / {0,3}\[([^[\]\n]{1,999})\]:[ \t]*\S/y;
const REFERENCE = /\[([^[\]\n]{1,999})\]/g;

interface Definition {
  /** `^1` for a footnote. In lower case, as labels are compared. */
  readonly label: string;
  readonly text: string;
}

/**
 * The footnotes and link definitions of `removed` that `rest` still cites and does not define, with those that
 * they cite in turn, in their order. Anything that looks like a citation counts, so none is lost in doubt.
 */
export function stillCited(removed: string, rest: string): Definition[] {
  const candidates = definitionsIn(removed);
  if (candidates.length === 0) return [];
  const byLabel = new Map(candidates.toReversed().map((definition) => [definition.label, definition]));
  for (const { label } of definitionsIn(rest)) byLabel.delete(label);
  const cited = new Set(referencesIn(rest));
  // A set's loop also visits what is added during it.
  for (const label of cited) for (const next of referencesIn(byLabel.get(label)?.text ?? "")) cited.add(next);
  return candidates.filter(({ label }) => cited.has(label) && byLabel.has(label));
}

function referencesIn(text: string): string[] {
  return Array.from(text.matchAll(REFERENCE), ([, label]) => label!.toLowerCase());
}

function definitionsIn(markdown: string): Definition[] {
  const found: Definition[] = [];
  if (!markdown.includes("]:")) return found;
  const add = (label: string, start: number, end: number): number =>
    found.push({ label: label.toLowerCase(), text: markdown.slice(lineStart(markdown, start), end) });
  for (const node of topNodes(markdown)) {
    if (node.kind === "footnote")
      add(`^${matchAt(FOOTNOTE_MARKER, markdown, node.start)![1]}`, node.start, node.end);
    if (node.kind !== "paragraph") continue;
    for (const { start, end } of linesOf(markdown, node)) {
      const label = matchAt(LINK_DEFINITION, markdown, start)?.[1];
      if (!label) break;
      add(label, start, end);
    }
  }
  return found;
}
