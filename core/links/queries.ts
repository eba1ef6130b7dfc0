import { parseCanvas } from "../markdown/canvas.ts";
import { parseNote } from "../markdown/parse.ts";
import { applySplices } from "../markdown/splice.ts";
import { TAG_CHARACTER } from "../markdown/tag-names.ts";
import type { Span } from "../markdown/types.ts";
import { isWithin, nameKey, rebased, titleOf } from "../paths.ts";
import { escapeRegExp } from "../text.ts";
import { fileSplices, type TextKind } from "./file-splices.ts";
import type { Literal } from "./rewrite-base.ts";

const TAKES_A_FULL_PATH = /\binFolder\($|\bfile\.(?:folder|path) *[!=]=$/;
const QUERY_LANGUAGE = /^(?:base|dataview|dataviewjs|tasks|query|ad-.*)$/;
/** A fence of those kinds, HTML, or a link definition. */
const MAY_HOLD_UNPARSED_NAME = /[`~][ \t]*(?:base|dataview|tasks|query|ad-)|<[a-z]+ |\]: /i;
const DEFINITION = /^ {0,3}\[[^^\]\n][^\]\n]*\]:.*/gm;

/** A quick test that spares searching most notes: only a fenced block of theirs can be a query. */
export function mayHoldQuery(kind: TextKind, text: string): boolean {
  return kind !== "note" || text.includes("```") || text.includes("~~~");
}

/** Makes the `inFolder("…")`, `file.folder == "…"` and `file.path == "…"` of a file's bases follow a move. */
export function movePathsInBases(
  kind: TextKind,
  text: string,
  from: string,
  to: string,
): { text: string; count: number } {
  let count = 0;
  const splices = fileSplices(kind, text, ({ value, lead }: Literal) => {
    const root = value.startsWith("/") ? "/" : "";
    const path = value.slice(root.length);
    if (!TAKES_A_FULL_PATH.test(lead) || !isWithin(nameKey(path), nameKey(from))) return undefined;
    count++;
    return root + rebased(path, from, to);
  });
  return { text: applySplices(text, splices), count };
}

/** Finds the ways in which a query would name a file or folder, and that a move makes wrong. */
export function oldPathPattern(from: string, to: string): RegExp {
  const spelled = (name: string): string => escapeRegExp(name.normalize("NFC"));
  const path = String.raw`(?<=["'\s:[]\/?)${spelled(from.replace(/\.md$/i, ""))}(?=["'/\]|#]|\.md|$)`;
  const title = String.raw`|\[\[${spelled(titleOf(from))}[\]|#]`;
  return new RegExp(nameKey(titleOf(from)) === nameKey(titleOf(to)) ? path : path + title, "gim");
}

export function oldTagPattern(tag: string): RegExp {
  return new RegExp(`(?:#|tag:)${escapeRegExp(tag.normalize("NFC"))}(?:/|(?!${TAG_CHARACTER}))`, "gi");
}

/**
 * How often a pattern occurs where names are not rewritten: in a base, or in a note's or a canvas's query
 * blocks, admonition fences, HTML, link definitions and invalid frontmatter.
 */
export function countInQueries(kind: TextKind, text: string, pattern: RegExp): number {
  const countIn = (query: string): number => query.normalize("NFC").match(pattern)?.length ?? 0;
  const countAt = ({ start, end }: Span): number => countIn(text.slice(start, end));
  const sum = (counts: number[]): number => counts.reduce((total, count) => total + count, 0);
  if (kind === "base") return countIn(text);
  if (kind === "canvas")
    return sum(
      parseCanvas(text).nodes.map((node) => countInQueries("note", node.text?.value ?? "", pattern)),
    );
  const parsed = parseNote(text);
  const inHead = parsed.frontmatter ? countAt(parsed.frontmatter) : 0;
  const inBrokenHead = inHead > 0 && parsed.yamlProblem ? inHead : 0;
  if (!MAY_HOLD_UNPARSED_NAME.test(text) || countIn(text) === 0) return inBrokenHead;
  const inRegions = parsed.regions.map((region) => {
    if (region.kind === "html") return countAt(region);
    return region.fence && QUERY_LANGUAGE.test(region.fence.info) ? countAt(region.fence.content) : 0;
  });
  return inBrokenHead + sum(inRegions) + sum((text.match(DEFINITION) ?? []).map(countIn));
}
