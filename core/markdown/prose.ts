import { drawingOf } from "./plugin-notes.ts";
import { applySplices, finder } from "./spans.ts";
import type { ParsedNote, Span } from "./types.ts";

/** Far longer than any word, hash or identifier that someone would search for. */
const LEAST_ENCODED = 256;
/** Mail and certificates wrap base64 at 64 or 76 columns. */
const LEAST_WRAPPED = 60;
const ENCODED_UNIT = /[\w+/=\r\n-]/;
const ENCODED_RUN = /[\w+/=\r\n-]*/y;

const BANNER = /^==⚠.*EXCALIDRAW.*$/m;
/** The id after a label, and the one before a link, a picture or a formula. */
const LABEL_ID = / \^[\w-]{8,21}(?=\r?$)/gm;
const ENTRY_ID = /^[\w-]{8,40}: /gm;
const CLOSER = /\s*(?:```\s*)?(?:%%)?/y;

/** A note's text without base64 and, for a drawing, without all but labels and links. Lines keep their numbers. */
export function proseOf(parsed: ParsedNote): string {
  const text = drawingText(parsed) ?? parsed.text;
  const runs = encodedRuns(text);
  return runs.length === 0
    ? text
    : applySplices(
        text,
        runs.map((run) => ({ ...run, text: `…${lineBreaksIn(text, run)}` })),
      );
}

/** The person's own text, then the labels and links. Lines keep their numbers. Undefined for any other note. */
export function drawingText(parsed: ParsedNote): string | undefined {
  const { text, frontmatter } = parsed;
  // Asked of every note, most of which need never have their YAML parsed.
  if (!frontmatter || !text.slice(0, frontmatter.end).includes("excalidraw-plugin")) return undefined;
  const drawing = drawingOf(parsed);
  if (!drawing) return undefined;
  const { data, parts, scene } = drawing;
  const pieces = parts.map(({ name, start, end, content }) => {
    if (name !== "Drawing") {
      const entries = text
        .slice(content.start, end)
        .replace(name === "Text Elements" ? LABEL_ID : ENTRY_ID, "");
      return lineBreaksIn(text, { start, end: content.start }) + entries;
    }
    // A scene that cannot be made out is still no prose.
    CLOSER.lastIndex = scene?.end ?? end;
    CLOSER.test(text);
    const closed = Math.min(CLOSER.lastIndex, end);
    const after = text.slice(closed, end);
    return after.trim() === "" && end === text.length
      ? ""
      : lineBreaksIn(text, { start, end: closed }) + after;
  });
  return text.slice(0, data.start).replace(BANNER, "") + pieces.join("");
}

function lineBreaksIn(text: string, { start, end }: Span): string {
  return text.slice(start, end).replace(/[^\r\n]+/g, "");
}

/** Any long run covers one of the places that are looked at, so prose is passed over almost unread. */
function encodedRuns(text: string): Span[] {
  const runs: Span[] = [];
  const nextSpace = finder(text, " ");
  for (let at = LEAST_ENCODED / 2, floor = 0; at < text.length; at += LEAST_ENCODED / 2) {
    if (nextSpace(at) - at < LEAST_ENCODED / 2) continue;
    ENCODED_RUN.lastIndex = at;
    ENCODED_RUN.test(text);
    const end = ENCODED_RUN.lastIndex;
    if (end - at >= LEAST_ENCODED / 2) {
      while (at > floor && ENCODED_UNIT.test(text[at - 1]!)) at--;
      for (const run of evenLines(text, { start: at, end })) if (looksEncoded(text, run)) runs.push(run);
    }
    at = floor = end;
  }
  return runs;
}

/** Each long line, together with those of the same length that follow it. */
function evenLines(text: string, { start, end }: Span): Span[] {
  const groups: { start: number; end: number; width: number }[] = [];
  for (const { 0: line, index } of text.slice(start, end).matchAll(/[^\r\n]+/g)) {
    if (line.length < LEAST_WRAPPED) continue;
    const [from, last] = [start + index, groups.at(-1)];
    if (last?.width === line.length && from - last.end <= 2) last.end = from + line.length;
    else groups.push({ start: from, end: from + line.length, width: line.length });
  }
  return groups;
}

/** Capitals make up 40% of base64. They are rare in paths and hashes, and alone in a gene's sequence. */
function looksEncoded(text: string, { start, end }: Span): boolean {
  if (end - start < LEAST_ENCODED) return false;
  const sample = text.slice(start, Math.min(end, start + 4 * LEAST_ENCODED));
  return sample.replace(/[^A-Z]+/g, "").length > sample.length / 4 && /[a-z]/.test(sample);
}
