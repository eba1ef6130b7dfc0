import { lineEnd, nextLine, textStart } from "./lines.ts";
import { matchAt } from "./spans.ts";
import { isTagName } from "./tag-names.ts";
import type { Frontmatter, ParsedNote, Span } from "./types.ts";

const OPENING_FENCE = /---[ \t]*\r?\n/y;
const CLOSING_FENCE = /\n---[ \t]*(?:\r?\n|$)/g;
const BLANK_LINE = /[ \t]*\r?\n/y;
const BLANK_LINES = /[ \t\r\n]*\n/y;
const FIRST_TAG = / {0,3}#[^\s#]/y;

export function findFrontmatter(text: string): Frontmatter | undefined {
  const start = textStart(text);
  if (!matchAt(OPENING_FENCE, text, start)) return undefined;
  const yamlStart = OPENING_FENCE.lastIndex;
  const closing = matchAt(CLOSING_FENCE, text, yamlStart - 1);
  if (!closing) return undefined;
  return { start, end: CLOSING_FENCE.lastIndex, yaml: { start: yamlStart, end: closing.index + 1 } };
}

/** Whether a text starts as frontmatter does, with a fence and a key, closed or not. */
export function opensFrontmatter(text: string): boolean {
  return /^\uFEFF?---[ \t]*\r?\n[^\s:]+:/.test(text);
}

/** Tells without parsing the YAML, which may be invalid. */
export function hasTagsKey({ text, frontmatter }: Pick<ParsedNote, "text" | "frontmatter">): boolean {
  return !!frontmatter && /^[ \t"'{]*tags[ "']*:/im.test(text.slice(frontmatter.start, frontmatter.end));
}

/** Where Markdown starts: after the BOM and the frontmatter. */
export function markdownStart(text: string, frontmatter: Frontmatter | undefined): number {
  return frontmatter?.end ?? textStart(text);
}

export function findTagLine(text: string, frontmatter: Frontmatter | undefined): Span | undefined {
  let start = markdownStart(text, frontmatter);
  if (frontmatter && matchAt(BLANK_LINES, text, start)) start = BLANK_LINES.lastIndex;
  if (!matchAt(FIRST_TAG, text, start)) return undefined;
  const end = lineEnd(text, start);
  for (const [word] of text.slice(start, end).matchAll(/\S+/g)) {
    if (!word.startsWith("#") || !isTagName(word.slice(1))) return undefined;
  }
  return { start, end };
}

/** The offset after a tag line and the blank line below it. */
export function afterTagLine(text: string, tagLine: Span): number {
  const next = nextLine(text, tagLine.end);
  return matchAt(BLANK_LINE, text, next) ? BLANK_LINE.lastIndex : next;
}
