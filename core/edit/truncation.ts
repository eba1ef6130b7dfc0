import { MynoteError } from "../base/errors.ts";
import { fitsInJson } from "../base/json.ts";
import { PAGE_BYTES } from "../base/limits.ts";
import { linesOf } from "../markdown/lines.ts";
import type { ParsedNote, Span } from "../markdown/types.ts";

/** What a client knows of a note's present text. */
export interface Shown {
  /** In order, and apart from each other. */
  readonly spans: readonly Span[];
  /** A read of the note stopped short of its end. */
  readonly wasCut?: boolean;
}

export const NOTHING_SHOWN: Shown = { spans: [] };

function isLong(text: string): boolean {
  return !fitsInJson(text, PAGE_BYTES);
}

export interface Line extends Span {
  /** Without the space around it. */
  readonly text: string;
  readonly isShown: boolean;
}

/** The lines within `range` that are not blank. One counts as shown only when all of it was. */
export function linesShown(text: string, spans: readonly Span[], range: Span): Line[] {
  let next = 0;
  return linesOf(text, range).flatMap(({ start, end }) => {
    const line = text.slice(start, end);
    const trimmed = line.trim();
    if (trimmed === "") return [];
    const from = start + line.indexOf(trimmed[0]!);
    while (next < spans.length && spans[next]!.end < from + trimmed.length) next++;
    return { start, end, text: trimmed, isShown: next < spans.length && spans[next]!.start <= from };
  });
}

/**
 * Refuses `edited` if it lacks lines of the replaced span that the client never saw, as when one page is
 * written back. Short text may be replaced unread, but not when it was read in part.
 */
export function refuseTruncation(
  parsed: ParsedNote,
  replaced: Span,
  edited: string,
  what: "note" | "section" | "block" | "line",
  { spans, wasCut }: Shown = NOTHING_SHOWN,
): void {
  const { text } = parsed;
  const isReadInPart =
    what === "note" ? wasCut : spans.some(({ start, end }) => start < replaced.end && replaced.start < end);
  if (edited === text || !(isReadInPart || isLong(text.slice(replaced.start, replaced.end)))) return;
  const unseen = linesShown(text, spans, replaced).filter(({ isShown }) => !isShown);
  if (unseen.length === 0) return;

  // Lines are counted, so that one which repeats cannot stand in for its unseen copies.
  const missing = new Map<string, number>();
  const count = (source: string, step: number): void => {
    for (const line of source.split("\n")) missing.set(line.trim(), (missing.get(line.trim()) ?? 0) + step);
  };
  count(text, 1);
  count(edited, -1);
  const lost = unseen.filter((line) => (missing.get(line.text) ?? 1) > 0);
  if (lost.length === 0) return;
  const [first, last] = [parsed.lineAt(lost[0]!.start), parsed.lineAt(lost.at(-1)!.start)];
  throw new MynoteError(
    "WOULD_TRUNCATE",
    `Replacing this ${what} would drop text that you were not shown, in lines ${first} to ${last}. Read on from offset ${first} to there, or edit only the part that changes. To drop it unread, overwrite the whole note with force.`,
    { offset: first },
  );
}
