import { detached } from "../base/text.ts";
import { type Construct, findConstructs, type Micromark } from "./constructs.ts";
import { scanLayout } from "./layout.ts";
import { lineCounter, lineEnd, nextLine } from "./lines.ts";
import { type LinkDraft, readMarkdownLink, readWikilink } from "./link-syntax.ts";
import { holdsProse, type Layout, type Node, type Prose, proseIn } from "./nodes.ts";
import { PLACEHOLDER } from "./placeholder.ts";
import { blank, finder, matchAt, NONE, spanAt } from "./spans.ts";
import { TAG_CHARACTER } from "./tag-names.ts";
import { codeTest } from "./template-code.ts";
import type { Region, Span, Tag } from "./types.ts";

/** What Obsidian indexes in prose. Each list is in order, but for `regions`. */
export interface Inline {
  readonly links: LinkDraft[];
  readonly tags: Tag[];
  readonly regions: Region[];
}

/** The marks that come in pairs: of wikilinks, link destinations, bold, strikethrough, highlights and code. */
export const PAIRED_MARKS = [/\[\[|\]\]/g, /\]\(|\)/g, /\*\*/g, /~~/g, /==/g, /`+/g] as const;

/** Overwrites code, HTML and link destinations, so that nothing is found in them. */
const HIDDEN = "\x01";
const SPECIAL = /[\\$#%[]/g;
const TAG_NAME = new RegExp(`${TAG_CHARACTER}+`, "y");
const MATH_CLOSER = /(?<![\s\\])\$(?!\d)/g;

/** Adds the links, tags and regions of one stretch of prose to `found`. */
export function scanInline(
  { start: base, source, isRow }: Prose,
  micromark: Micromark,
  blockComments: readonly Span[],
  found: Inline,
): void {
  const hidden: Span[] = [];
  const markdownLinks = new Map<number, Construct>();
  for (const construct of findConstructs(source, micromark)) {
    const { kind, start, end, resourceStart } = construct;
    if (resourceStart === undefined) {
      hidden.push(construct);
      if (kind === "code" || kind === "html")
        found.regions.push({ kind, start: base + start, end: base + end });
      continue;
    }
    const bracket = kind === "image" ? start + 1 : start;
    // `[[Note]](aside)` is a wikilink followed by text.
    if (source[bracket + 1] === "[" && source[resourceStart - 2] === "]") continue;
    hidden.push({ start: resourceStart, end });
    markdownLinks.set(bracket, construct);
  }
  let visible = blank(source, hidden, HIDDEN);
  if (visible.includes("[SECRET:")) visible = visible.replace(PLACEHOLDER, (all) => "?".repeat(all.length));

  const nextNewline = finder(visible, "\n");
  const nextOpener = finder(visible, "[[");
  const nextCloser = finder(visible, "]]");
  const nextMathCloser = finder(visible, MATH_CLOSER);
  let commentEnd = 0;
  let labelEnd = 0;
  let escaped = -1;
  /** Where the last wikilink, formula or comment marker ended: a tag may begin there. */
  let runStart = 0;
  const isCommented = (at: number): boolean =>
    at < commentEnd || spanAt(blockComments, base + at) !== undefined;

  for (let at = 0; matchAt(SPECIAL, visible, at);) {
    const start = SPECIAL.lastIndex - 1;
    at = start + 1;
    switch (visible[start]) {
      case "\\":
        escaped = at++;
        break;
      case "[": {
        const construct = markdownLinks.get(start);
        let link: LinkDraft | undefined;
        if (construct) {
          link = readMarkdownLink(source, construct, base);
          labelEnd = Math.max(labelEnd, construct.end);
        } else if (visible[at] === "[" && nextCloser(at) < Math.min(nextOpener(at), nextNewline(at))) {
          const embed = visible[start - 1] === "!" && escaped !== start - 1;
          runStart = at = nextCloser(at) + 2;
          link = readWikilink(source, { start: embed ? start - 1 : start, end: at }, base);
        }
        if (!link) break;
        link.commented = isCommented(start);
        found.links.push(link);
        break;
      }
      case "$": {
        let end = 0;
        if (visible[at] === "$") end = visible.indexOf("$$", ++at) + 2;
        else if (/\S/.test(visible[at] ?? "") && nextMathCloser(at) < nextNewline(at))
          end = nextMathCloser(at) + 1;
        if (end <= at) break;
        found.regions.push({ kind: "math", start: base + start, end: base + end });
        runStart = at = end;
        break;
      }
      case "%": {
        if (visible[at] !== "%") break;
        runStart = ++at;
        if (isCommented(start)) break;
        const closer = visible.indexOf("%%", at);
        if (closer < 0 || closer > nextNewline(at)) break;
        commentEnd = closer + 2;
        found.regions.push({ kind: "comment", start: base + start, end: base + commentEnd });
        break;
      }
      default: {
        if (start < labelEnd) break;
        const before = visible.slice(Math.max(start - 4, 0), start);
        const underscores = /(?:^|\s)(_+)$/.exec(before)?.[1];
        const begins =
          start === runStart || /(?:[\s\x01*]|==|~~)$/.test(before) || (isRow && before.endsWith("|"));
        if (!begins && !underscores) break;
        let name = matchAt(TAG_NAME, visible, at)?.[0] ?? "";
        if (underscores) name = name.endsWith(underscores) ? name.slice(0, -underscores.length) : name;
        if (!/\D/.test(name)) break;
        const end = base + at + name.length;
        found.tags.push({
          start: base + at,
          end,
          name: detached(name),
          place: "body",
          commented: isCommented(start),
        });
        at += name.length;
      }
    }
  }
}

// Only a block that matches the facet's pattern is looked into.
const MAYBE_LINK = /\[\[|\]\((?!https?:)/g;
const MAYBE_TAG = new RegExp(String.raw`#(?<![A-Za-z\d/#]#)${TAG_CHARACTER}`, "g");
const MAYBE_REGION = /[`<$%]/g;

/** `isPartial` says that the text passed micromark's budget, so links in unusual forms may be missing. */
export function bodyLinks(text: string, from: number): { links: readonly LinkDraft[]; isPartial: boolean } {
  if (!matchAt(MAYBE_LINK, text, from)) return { links: NONE, isPartial: false };
  const layout = scanLayout(text, from);
  const { links } = scanProse(text, layout, MAYBE_LINK);
  const isCode = codeTest(text);
  for (const link of links) link.commented ||= isCode(link.targetSpan);
  return { links, isPartial: layout.micromark.hasRefused };
}

export function bodyTags(text: string, from: number): readonly Tag[] {
  if (!matchAt(MAYBE_TAG, text, from)) return NONE;
  const { tags } = scanProse(text, scanLayout(text, from), MAYBE_TAG);
  const isCode = codeTest(text);
  // Code may finish a tag, as in `#week/<% n %>`.
  return tags.map((tag) =>
    isCode({ start: tag.start, end: tag.end + 1 }) ? { ...tag, commented: true } : tag,
  );
}

/**
 * In order of their starts. A comment or a formula may hold other regions. Inline ones are looked for only in
 * the paragraphs that match `candidate`.
 */
export function bodyRegions(text: string, from: number, candidate = MAYBE_REGION): Region[] {
  const layout = scanLayout(text, from);
  const { regions } = scanProse(text, layout, candidate);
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
  const info = detached(text.slice(start + size, lineEnd(text, start)).trim());
  const content = { start: nextLine(text, start), end: contentEnd };
  return { kind: "code", start, end, fence: { info, content } };
}

function scanProse(text: string, { nodes, comments, micromark }: Layout, candidate: RegExp): Inline {
  const found: Inline = { links: [], tags: [], regions: [] };
  const nextCandidate = finder(text, candidate);
  for (const node of nodes) {
    if (!holdsProse(node) || nextCandidate(node.start) >= node.end) continue;
    for (const prose of proseIn(text, node)) {
      const end = prose.start + prose.source.length;
      if (nextCandidate(prose.start) < end) scanInline(prose, micromark, comments, found);
    }
  }
  return found;
}

const ROUGH_HTML = /<[a-z!?][^<]*>/gi;

/**
 * The regions, near enough for a quick test. HTML tags are found by their look alone, even in code,
 * and other inline regions only in paragraphs with a backtick.
 */
export function roughRegions(text: string, from: number): Region[] {
  const tags = [...text.matchAll(ROUGH_HTML)].map(({ 0: tag, index }): Region => ({
    kind: "html",
    start: index,
    end: index + tag.length,
  }));
  return [...bodyRegions(text, from, /`/g), ...tags];
}
