import { parseCanvas } from "../markdown/canvas.ts";
import { parseNote } from "../markdown/parse.ts";
import { applySplices } from "../markdown/splice.ts";
import { TAG_CHARACTER } from "../markdown/tag-names.ts";
import { isWithin, nameKey, rebased, titleOf } from "../paths.ts";
import { escapeRegExp } from "../text.ts";
import { fileSplices, type TextKind } from "./file-splices.ts";
import type { Literal } from "./rewrite-base.ts";

const TAKES_A_FULL_PATH = /\binFolder\($|\bfile\.(?:folder|path) *[!=]=$/;
const QUERY_LANGUAGE = /^(?:base|dataview|dataviewjs|tasks|query)$/;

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

/** How often a pattern occurs in a base, or in the query blocks of a note or a canvas. */
export function countInQueries(kind: TextKind, text: string, pattern: RegExp): number {
  const countIn = (query: string): number => query.normalize("NFC").match(pattern)?.length ?? 0;
  const sum = (counts: number[]): number => counts.reduce((total, count) => total + count, 0);
  if (kind === "base") return countIn(text);
  if (!mayHoldQuery(kind, text) || !/[`~][ \t]*(?:base|dataview|tasks|query)/.test(text)) return 0;
  if (kind === "canvas")
    return sum(
      parseCanvas(text).nodes.map((node) => countInQueries("note", node.text?.value ?? "", pattern)),
    );
  if (countIn(text) === 0) return 0;
  return sum(
    parseNote(text).regions.map(({ fence }) =>
      fence && QUERY_LANGUAGE.test(fence.info)
        ? countIn(text.slice(fence.content.start, fence.content.end))
        : 0,
    ),
  );
}
