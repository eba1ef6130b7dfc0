import { diff3Merge, diffIndices } from "node-diff3";
import { addCount } from "../base/collections.ts";
import { lineEndingOf, textStart, withoutBom } from "../markdown/lines.ts";

/** Comparing takes no breaks, so it stops at a size that it gets through quickly. */
const MAX_LINES = 50_000;
const MAX_WORDS = 10_000;
/** Each way to pair a line or word with an equal one costs time, except among blank ones. */
const MAX_PAIRS = 2_000_000;
/** Text without spaces, such as Japanese, is compared from one punctuation mark to the next. */
const WORD = /[\p{L}\p{N}\p{M}]+|[^]/gu;

/**
 * `current` with the edits that lead from `base` to `other`. Undefined where they overlap its own. Its BOM and
 * line endings stay as they are.
 */
export function mergeTexts(current: string, base: string, other: string): string | undefined {
  const isMixed = current.includes("\r\n") && /(?<!\r)\n/.test(current);
  const [eol, separator] = isMixed ? ["\n", "\n"] : [lineEndingOf(current), /\r?\n/];
  const linesOf = (text: string): string[] => {
    const lines = withoutBom(text).split(separator);
    return lines.at(-1) === "" ? lines.slice(0, -1) : lines;
  };
  const [ours, common, theirs] = [linesOf(current), linesOf(base), linesOf(other)];
  if (isTooLarge([ours, common, theirs], MAX_LINES)) return undefined;

  const parts: string[][] = [];
  for (const { ok, conflict } of diff3Merge(ours, common, theirs)) {
    const { a, o, b } = conflict ?? { a: [], o: [], b: [] };
    const lines = ok ?? sideBySide(a, o, b) ?? byWords(a, o, b);
    if (!lines) return undefined;
    parts.push(lines);
  }
  const lines = parts.flat();
  const endsAsBase = current === "" || current.endsWith("\n") === base.endsWith("\n");
  const end = lines.length > 0 && (endsAsBase ? other : current).endsWith("\n") ? eol : "";
  return current.slice(0, textStart(current)) + lines.join(eol) + end;
}

function isTooLarge(sides: readonly string[][], maxLength: number): boolean {
  return sides.some((items) => {
    if (items.length > maxLength) return true;
    const counts = new Map<string, number>();
    for (const item of items) if (item !== "" && item !== " ") addCount(counts, item, 1);
    return [...counts.values()].reduce((pairs, count) => pairs + count * count, 0) > MAX_PAIRS;
  });
}

/** diff3 calls edits of neighbouring lines a conflict, but in a note a line typed below another is a thing apart. */
function sideBySide(ours: string[], common: string[], theirs: string[]): string[] | undefined {
  const hunks = [...diffIndices(common, ours), ...diffIndices(common, theirs)]
    .map(({ buffer1: [start, length], buffer2Content: lines }) => ({ start, end: start + length, lines }))
    .sort((a, b) => a.start - b.start || a.end - b.end);
  const parts: string[][] = [];
  let last = { start: -1, end: 0 };
  for (const hunk of hunks) {
    const insertsAtSamePlace = last.start === hunk.end;
    if (hunk.start < last.end || insertsAtSamePlace) return undefined;
    parts.push(common.slice(last.end, hunk.start), hunk.lines);
    last = hunk;
  }
  return [...parts, common.slice(last.end)].flat();
}

/** A paragraph is one line, so edits far apart can share it. */
function byWords(...sides: [ours: string[], common: string[], theirs: string[]]): string[] | undefined {
  // Lines that one side takes away whole leave nothing for the other's edits to belong to.
  if (sides.some((lines) => lines.length === 0)) return undefined;
  const [ours, common, theirs] = sides.map((lines): string[] => lines.join("\n").match(WORD) ?? []);
  if (isTooLarge([ours!, common!, theirs!], MAX_WORDS)) return undefined;
  const regions = diff3Merge(ours!, common!, theirs!);
  if (regions.some(({ conflict }) => conflict)) return undefined;
  return regions
    .flatMap(({ ok }) => ok!)
    .join("")
    .split("\n");
}
