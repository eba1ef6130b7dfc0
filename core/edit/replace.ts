import { countWhile } from "../base/collections.ts";
import { MynoteError } from "../base/errors.ts";
import { MAX_NOTE_BYTES } from "../base/limits.ts";
import { clip } from "../base/text.ts";
import { PAIRED_MARKS } from "../markdown/inline.ts";
import { countNewlines, inPlaceOf, lineEnd, lineEndingOf, lineStart, textStart } from "../markdown/lines.ts";
import { parseNote } from "../markdown/parse.ts";
import { applySplices } from "../markdown/spans.ts";
import type { ParsedNote, Span, Splice } from "../markdown/types.ts";
import type { Note } from "../vault/types.ts";
import { type Folded, foldSpelling } from "./fold.ts";
import { findSimilar, type SimilarText } from "./fuzzy.ts";
import type { Edited } from "./place.ts";
import { keepingData, machineData, reservedSpans } from "./plugin-data.ts";

/** The time that a fuzzy search takes grows with the note's length times this. */
const MAX_FUZZY_LENGTH = 1000;
export const MIN_FUZZY_THRESHOLD = 0.5;
const DEFAULT_FUZZY_THRESHOLD = 0.8;
const NEAREST_LENGTH = 160;
const SHOWN_LENGTH = 400;
const SHOWN_LINES = 20;

export interface ReplaceOptions {
  /** How often `oldText` must occur; 1 by default. */
  readonly count?: number | "all";
  /** When `oldText` does not occur, takes the one stretch that is clearly most like it. */
  readonly fuzzy?: boolean;
  /** The least similarity of a fuzzy match. Giving it turns `fuzzy` on. */
  readonly fuzzyThreshold?: number;
}

export interface ShownMatch {
  readonly line: number;
  readonly text: string;
  readonly similarity: number;
}

export interface Replaced extends Edited {
  readonly count: number;
  /** What a fuzzy match replaced. */
  readonly matched?: ShownMatch;
}

/** Replaces literal text, whichever line endings and Unicode form the note has. */
export function replaceText(
  parsed: ParsedNote,
  oldText: string,
  newText: string,
  { count = 1, fuzzyThreshold, fuzzy = fuzzyThreshold !== undefined }: ReplaceOptions = {},
): Replaced {
  if (oldText === "" || !oldText.isWellFormed()) {
    throw new MynoteError(
      "INVALID_ARGUMENT",
      "The text to replace must hold at least one character, and only whole ones.",
    );
  }
  const note = foldSpelling(parsed.text);
  const wanted = foldSpelling(oldText).text;
  const apply = (splices: Splice[]): string => applyFolded(parsed.text, note, splices);

  const found = meant(parsed, note, occurrences(note.text, wanted), count);
  if (found.length === 0) {
    if (!fuzzy || count !== 1)
      throw notFound(parsed, note, wanted, "The text to replace is not in the note.");
    const match = clearWinner(parsed, note, wanted, fuzzyThreshold ?? DEFAULT_FUZZY_THRESHOLD);
    if (unpairsMarkup(note.text.slice(match.start, match.end), wanted, newText)) {
      throw new MynoteError(
        "TEXT_NOT_FOUND",
        "The text most like oldText starts or ends inside a link, code or emphasis that oldText leaves out. Copy it exactly, with its marks.",
        { candidates: [show(parsed, note, { ...match, ...wholeLines(note.text, match) })] },
      );
    }
    const splice = withOuterWhitespace(note.text, match, wanted, newText.replaceAll("\r\n", "\n"));
    return { text: apply([splice]), count: 1, matched: show(parsed, note, match) };
  }
  if (count !== "all" && found.length !== count) {
    throw new MynoteError(
      found.length > count ? "AMBIGUOUS" : "TEXT_NOT_FOUND",
      `The text to replace occurs ${found.length === 1 ? "once" : `${found.length} times`}, not ${count === 1 ? "once" : count}. Quote more of its surroundings, or ask for as many as there are.`,
      {
        count: found.length,
        lines: found.slice(0, SHOWN_LINES).map(({ start }) => parsed.lineAt(note.sourceOffset(start))),
      },
    );
  }
  const text = apply(found.map((span) => ({ ...span, text: newText })));
  // One match was quoted on purpose, which is how an archive can be cleared.
  if (found.length > 1) keepingData(parsed, { text });
  return { text, count: found.length };
}

/**
 * Replaces every match, of which there may be none, but spares the data of a drawing or a board. With a
 * pattern, which must be global and run under a guard, `newText` may hold `$1`, `$<name>`, `$&` and `$$`.
 */
export function replaceEvery(
  whole: string,
  old: string | RegExp,
  newText: string,
): Replaced & { altersLinks?: boolean } {
  const text = whole.slice(textStart(whole));
  const note = foldSpelling(text);
  let size = 0;
  const sized = (splice: Splice): Splice => {
    if ((size += splice.text.length) <= MAX_NOTE_BYTES) return splice;
    throw new MynoteError("TOO_LARGE", "The replacements would take a note past its size limit.");
  };
  const found =
    typeof old === "string"
      ? occurrences(note.text, foldSpelling(old).text).map((span) => sized({ ...span, text: newText }))
      : Array.from(note.text.matchAll(old), (match) =>
          sized({ start: match.index, end: match.index + match[0].length, text: expand(newText, match) }),
        );
  if (found.length === 0) return { text: whole, count: 0 };
  const parsed = parseNote(text);
  const reserved = reservedSpans(parsed);
  const splices = found.filter(({ start, end }) =>
    reserved.every((span) => note.sourceOffset(end) <= span.start || note.sourceOffset(start) > span.end),
  );
  const { links } = parsed;
  const altersLinks = splices.some(({ start, end }) => {
    const link = links[countWhile(links, (each) => each.end <= note.sourceOffset(start))];
    return link !== undefined && link.start < note.sourceOffset(end);
  });
  const replaced = whole.slice(0, textStart(whole)) + applyFolded(text, note, splices);
  return { text: replaced, count: splices.length, altersLinks };
}

/** A match inside a plugin's data counts only if nothing else can be meant, and never in compressed data. */
function meant(parsed: ParsedNote, note: Folded, found: Span[], count: ReplaceOptions["count"]): Span[] {
  const data = machineData(parsed);
  if (!data) return found;
  const own = found.filter(
    ({ start, end }) => note.sourceOffset(start) < data.start || note.sourceOffset(end) > data.end,
  );
  return !data.compressed && (own.length === 0 || found.length === count) ? found : own;
}

function expand(template: string, match: RegExpExecArray): string {
  return template.replace(/\$(?:\$|&|([1-9]\d?)|<(\w+)>)/g, (sign, number?: string, name?: string) => {
    if (number) return Number(number) < match.length ? (match[Number(number)] ?? "") : sign;
    if (name) return match.groups && name in match.groups ? (match.groups[name] ?? "") : sign;
    return sign === "$&" ? match[0] : "$";
  });
}

/** Applies splices of the folded text to its source. */
function applyFolded(source: string, folded: Folded, splices: readonly Splice[]): string {
  const eol = lineEndingOf(source);
  return applySplices(
    source,
    splices.map((splice) => {
      const start = folded.sourceOffset(splice.start);
      const end = folded.sourceOffset(splice.end);
      return { start, end, text: inPlaceOf(source.slice(start, end), splice.text, eol) };
    }),
  );
}

function occurrences(text: string, wanted: string): Span[] {
  const found: Span[] = [];
  for (let start = text.indexOf(wanted); start >= 0; start = text.indexOf(wanted, start + wanted.length)) {
    found.push({ start, end: start + wanted.length });
  }
  return found;
}

function clearWinner(parsed: ParsedNote, note: Folded, wanted: string, threshold: number): SimilarText {
  if (!(threshold >= MIN_FUZZY_THRESHOLD && threshold <= 1)) {
    throw new MynoteError("INVALID_ARGUMENT", `fuzzyThreshold must be from ${MIN_FUZZY_THRESHOLD} to 1.`);
  }
  if (wanted.length > MAX_FUZZY_LENGTH) {
    throw new MynoteError(
      "TOO_LARGE",
      `oldText is not in the note, and a fuzzy match takes at most ${MAX_FUZZY_LENGTH} characters, not ${wanted.length}. Replace it in smaller pieces.`,
    );
  }
  const matches = findSimilar(note.text, wanted, threshold);
  const [best, second] = matches;
  if (!best || best.similarity < threshold - 1e-9) {
    throw notFound(
      parsed,
      note,
      wanted,
      `Nothing in the note is like oldText at a threshold of ${threshold}.`,
    );
  }
  if (second && second.edits <= 2 * best.edits) {
    throw new MynoteError(
      "AMBIGUOUS",
      "Several places are about equally like oldText. Copy the one you mean, with enough text around it.",
      { candidates: matches.map((match) => show(parsed, note, match)) },
    );
  }
  return best;
}

/** Whether replacing `matched` would leave half of a pair of marks that the caller did not know of. */
function unpairsMarkup(matched: string, wanted: string, newText: string): boolean {
  return PAIRED_MARKS.some((marks) => {
    const [found, given, next] = [matched, wanted, newText].map(
      (text) => (text.match(marks)?.length ?? 0) % 2,
    );
    return found !== given && found !== next;
  });
}

function wholeLines(text: string, { start, end }: Span): Span {
  return { start: Math.max(lineStart(text, start), start - NEAREST_LENGTH), end: lineEnd(text, end) };
}

function notFound(parsed: ParsedNote, note: Folded, wanted: string, cause: string): MynoteError {
  const sample = wanted.trim().slice(0, NEAREST_LENGTH);
  const nearest = findSimilar(note.text, sample, MIN_FUZZY_THRESHOLD).slice(0, 3);
  if (nearest.length === 0) {
    return new MynoteError("TEXT_NOT_FOUND", `${cause} Read the note again and copy the text from it.`);
  }
  // Only the start of a long oldText was looked for, and the difference may lie further on.
  const rest = wanted.trim().length - sample.length;
  const candidates = nearest.map((match) => show(parsed, note, { ...match, end: match.end + rest }));
  return new MynoteError(
    "TEXT_NOT_FOUND",
    `${cause} The nearest text is on line ${candidates[0]!.line}; copy it exactly if it is the one you mean.`,
    { candidates },
  );
}

function show(parsed: ParsedNote, note: Folded, { start, end, similarity }: SimilarText): ShownMatch {
  return {
    line: parsed.lineAt(note.sourceOffset(start)),
    text: clip(note.text.slice(start, end), SHOWN_LENGTH).toWellFormed(),
    similarity: Math.round(similarity * 100) / 100,
  };
}

/**
 * A fuzzy match leaves out the whitespace around `wanted`. Where `newText` has the same, the note keeps
 * its own; otherwise the note's is replaced too, so that deleting a line takes its line ending along.
 */
function withOuterWhitespace(note: string, match: Span, wanted: string, newText: string): Splice {
  const lead = wanted.slice(0, wanted.length - wanted.trimStart().length);
  const trail = wanted.slice(wanted.trimEnd().length);
  let { start, end } = match;
  let text = newText;
  if (text.startsWith(lead)) text = text.slice(lead.length);
  else start -= whitespaceRun(note, start - 1, -1, countNewlines(lead), lead[0] !== "\n");
  if (text.endsWith(trail)) text = text.slice(0, text.length - trail.length);
  else end += whitespaceRun(note, end, 1, countNewlines(trail), !trail.endsWith("\n"));
  return { start, end, text };
}

/** The length of the whitespace from `from` through `newlines` line endings and, if asked, the spaces beyond. */
function whitespaceRun(text: string, from: number, step: 1 | -1, newlines: number, beyond: boolean): number {
  let length = 0;
  for (let left = newlines; left > 0 || beyond; length++) {
    const character = text[from + length * step];
    if (character === "\n" && left > 0) left--;
    else if (character !== " " && character !== "\t" && character !== "\u3000") break;
  }
  return length;
}

/** The line where a text first occurs, whatever its case, width and spacing; else that of the most similar. */
export function lineOfText({ path, parsed }: Pick<Note, "path" | "parsed">, text: string): number {
  // Folding moves offsets, but keeps every line ending.
  const fold = (source: string): string => source.normalize("NFKC").toLowerCase();
  const note = fold(parsed.text);
  const [best] = findSimilar(note, fold(text).trim().slice(0, MAX_FUZZY_LENGTH), DEFAULT_FUZZY_THRESHOLD);
  if (best) return countNewlines(note.slice(0, best.start)) + 1;
  throw new MynoteError("TEXT_NOT_FOUND", `Nothing in ${path} is like that text. Try fewer words.`, { path });
}
