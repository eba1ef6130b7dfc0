import { type Inline, scanInline } from "./inline.ts";
import type { Layout, Node } from "./layout-types.ts";
import { scanLayout } from "./layout.ts";
import { lineCounter, lineEnd, nextLine } from "./lines.ts";
import type { LinkDraft } from "./link-syntax.ts";
import { holdsProse, proseOf } from "./prose.ts";
import { finder, matchAt, NONE } from "./spans.ts";
import { TAG_CHARACTER } from "./tag-names.ts";
import type { Region, Tag } from "./types.ts";

// Only a block that matches the facet's pattern is looked into.
const MAYBE_LINK = /\[\[|\]\((?!https?:)/g;
const MAYBE_TAG = new RegExp(String.raw`#(?<![A-Za-z\d/#]#)${TAG_CHARACTER}`, "g");
const MAYBE_REGION = /[`<$%]/g;

/** `isPartial` says that the text passed micromark's budget, so links in unusual forms may be missing. */
export function bodyLinks(text: string, from: number): { links: readonly LinkDraft[]; isPartial: boolean } {
  if (!matchAt(MAYBE_LINK, text, from)) return { links: NONE, isPartial: false };
  const layout = scanLayout(text, from);
  return { links: scanProse(text, layout, MAYBE_LINK).links, isPartial: layout.micromark.hasRefused };
}

export function bodyTags(text: string, from: number): readonly Tag[] {
  return matchAt(MAYBE_TAG, text, from) ? scanProse(text, scanLayout(text, from), MAYBE_TAG).tags : NONE;
}

/** In order of their starts. A comment or a formula may hold other regions. */
export function bodyRegions(text: string, from: number): Region[] {
  const layout = scanLayout(text, from);
  const { regions } = scanProse(text, layout, MAYBE_REGION);
  for (const comment of layout.comments) regions.push({ kind: "comment", ...comment });
  for (const node of layout.nodes) {
    const { kind, start, end } = node;
    if (kind === "html" || kind === "math") regions.push({ kind, start, end });
    else if (kind === "indented") regions.push({ kind: "code", start, end });
    else if (kind === "fenced") regions.push(fencedRegion(text, node));
  }
  return regions.sort((a, b) => a.start - b.start);
}

/** Fills in the lines of links that are in order. */
export function numberLines(text: string, links: readonly LinkDraft[]): void {
  const lineAt = lineCounter(text);
  for (const link of links) link.line = lineAt(link.start);
}

function fencedRegion(text: string, { start, end, size, contentEnd }: Node): Region {
  const info = text.slice(start + size, lineEnd(text, start)).trim();
  const content = { start: nextLine(text, start), end: contentEnd };
  return { kind: "code", start, end, fence: { info, content } };
}

function scanProse(text: string, { nodes, comments, micromark }: Layout, candidate: RegExp): Inline {
  const found: Inline = { links: [], tags: [], regions: [] };
  const nextCandidate = finder(text, candidate);
  for (const node of nodes) {
    if (!holdsProse(node) || nextCandidate(node.start) >= node.end) continue;
    for (const prose of proseOf(text, node)) {
      const end = prose.start + prose.source.length;
      if (nextCandidate(prose.start) < end) scanInline(prose, micromark, comments, found);
    }
  }
  return found;
}
