import { lineEnd, lineStart } from "./lines.ts";
import type { Node } from "./nodes.ts";
import { isHeading, nodesOf } from "./structure.ts";
import type { ParsedNote } from "./types.ts";

/** The languages of fences in whose place a plugin shows something. */
const SHOWN_FENCE = /^[`~]+[ \t]*(?:dataview|tasks|base|query|button|meta-bind|tracker|todoist|tabs)/;
const SHOWN_INLINE = /^!\[\[[^\]]*\.base\b|`\$?=[^=>]/;
const LINK_OR_TAG = /\[\[[^[\]\n]*\]\]|\[[^[\]\n]*\]\([^()\n]*\)|#[^\s#]+|`[^`\n]*`/g;
const LABEL = /^[^:：\n]{1,24}[:：]+/gm;
const ARROW = /<<|>>|[←→«»◀▶⬅➡⏪⏩]/u;
/** A longer paragraph is not taken for a line of links. */
const MAX_LINE_LENGTH = 1000;

/** `links` is part of a footer only below one of the others. */
type Role = "query" | "rule" | "navigation" | "links" | "heading";

/**
 * Where the end of a note begins that a template put below the owner's own text: queries with their headings,
 * rules, and lines of links. The text's length when there is none.
 */
export function footerStart({ text, bodyStart, headings }: ParsedNote): number {
  const run: { start: number; role: Role }[] = [];
  const nodes = nodesOf(text);
  let nearestQuery = Infinity;
  let inner: Node | undefined;
  let isTop = true;
  for (let index = nodes.length - 1, above = headings.length; index >= 0; index--) {
    const node = nodes[index]!;
    // A callout counts as the block that it ends with.
    inner ??= node;
    if (node.parent) continue;
    if (node.start < bodyStart) break;
    let role = roleOf(text, node, inner);
    inner = undefined;
    if (isHeading(node)) {
      while (above > 0 && headings[above - 1]!.start > node.start) above--;
      const isTitle = above === 1 && node.size === 1;
      if (isTitle) break;
      role = nearestQuery < (headings[above - 1]?.sectionEnd ?? 0) ? "heading" : undefined;
    }
    if (!role) {
      isTop = false;
      break;
    }
    if (role === "query") nearestQuery = node.start;
    run.push({ start: node.start, role });
  }
  // Right below the title, links and rules are a header.
  const opens = ({ role }: { role: Role }): boolean =>
    isTop ? role === "query" || role === "heading" : role !== "links";
  const first = run.findLast(opens);
  return first ? lineStart(text, first.start) : text.length;
}

function roleOf(text: string, node: Node, inner: Node): Role | undefined {
  if (node.kind === "rule") return "rule";
  if (node.kind === "footnote") return "links";
  const last = node.kind === "quote" ? inner : node;
  if (last.kind === "fenced")
    return SHOWN_FENCE.test(text.slice(last.start, lineEnd(text, last.start))) ? "query" : undefined;
  if (node.kind !== "paragraph" || node.end - node.start > MAX_LINE_LENGTH) return undefined;
  const source = text.slice(node.start, node.end);
  const rest = source.replace(LINK_OR_TAG, "");
  if (rest === source || /[\p{L}\p{N}]/u.test(rest.replace(LABEL, ""))) return undefined;
  return SHOWN_INLINE.test(source) ? "query" : ARROW.test(source) ? "navigation" : "links";
}
