import { codeCloser, findConstructs, type Micromark } from "./constructs.ts";
import { type Inline, scanInline } from "./inline.ts";
import { BLANK_REST } from "./line-patterns.ts";
import type { Prose } from "./nodes.ts";
import { blank, matchAt, mergeSpans, NONE, shift, spanAt } from "./spans.ts";
import type { Span } from "./types.ts";

/** Spans count from the start of the source. */
export interface Pairing {
  readonly spans: Span[];
  /** The text can be read in several ways, as when a marker or a backtick has no partner. */
  readonly doubtful: boolean;
}

/** A run of two or more `=`. */
export interface Marker extends Span {
  readonly opens: boolean;
  readonly closes: boolean;
}

interface Rules {
  /** Backticks outside a highlight make code. */
  readonly code?: boolean;
  /** Says that a marker outside a highlight is a comparison. */
  readonly isOperator?: (marker: Marker) => boolean;
}

const TOKEN = /={2,}|`+|\\[\\`]/g;
const MARKER = /={2,}/g;
const OPERAND = /\w/;
const ADDRESS = /(?::\/\/|;base64,)[!-~]+/g;
const PADDING = /(?<=[A-Za-z\d+/])==(?:\)|&\w+[=;]|["'][\s/>]|["']$)/y;

/**
 * Pairs markers from left to right. Within a highlight only its closing marker counts, so nothing that a
 * secret holds changes how the text around it is read. If a marker or a backtick is left over, or a
 * highlight opens inside another, any of them may
 * be the odd one out, so the one span given covers every way of pairing them.
 */
export function pairMarkers(source: string, { code, isOperator }: Rules = {}): Pairing {
  const spans: Span[] = [];
  const closeCode = codeCloser(source);
  const isPadding = paddingTest(source);
  const canOpen = (marker: Marker): boolean => marker.opens && !isPadding(marker) && !isOperator?.(marker);
  let opener: Marker | undefined;
  let doubtful = false;
  // A marker with a stray space may be one of a pair, which would shift the pairing of all that touch text on both sides.
  let isAfterSpaced = false;
  let mayBeShifted = false;

  for (let at = 0, token; (token = matchAt(code && !opener ? TOKEN : MARKER, source, at));) {
    at = token.index + token[0].length;
    if (token[0].startsWith("\\")) continue;
    if (token[0].startsWith("`")) {
      const end = closeCode(at, token[0].length);
      doubtful ||= !end;
      at = end ?? at;
      continue;
    }
    const marker = markerAt(source, token.index, at);
    if (opener && marker.closes) {
      spans.push({ start: opener.start, end: marker.end });
      mayBeShifted &&= marker.opens;
      opener = undefined;
    } else if (!opener && canOpen(marker)) {
      mayBeShifted = (mayBeShifted || isAfterSpaced) && marker.closes;
      isAfterSpaced = false;
      opener = marker;
    } else if (marker.opens || marker.closes) {
      doubtful ||= opener !== undefined || (marker.closes && !isPadding(marker) && !isOperator?.(marker));
    } else if (!isOperator) {
      doubtful ||= mayBeShifted;
      if (opener) mayBeShifted = true;
      else isAfterSpaced = true;
    }
  }
  // In `a==bは==text==でc==d`, two comparisons take the markers of the highlight between them.
  const afterWord = spans.findIndex(({ start }) => OPERAND.test(source[start - 1] ?? ""));
  doubtful ||=
    afterWord >= 0 && spans.slice(afterWord + 1).some(({ end }) => OPERAND.test(source[end] ?? ""));
  if (!doubtful && !opener) return { spans, doubtful };

  const markers = Array.from(source.matchAll(/={2,}/g), ({ 0: run, index }) =>
    markerAt(source, index, index + run.length),
  );
  // A stray space may have disarmed one marker of a pair, as in `==text ==`. In a base, that is a comparison.
  const endsPair = (next?: Marker): boolean =>
    !isOperator && next !== undefined && next.closes && !isPadding(next);
  const first = markers.find(
    (marker, index) => canOpen(marker) || (!marker.opens && endsPair(markers[index + 1])),
  );
  const last = markers.findLast(({ closes }, index) => closes || (index > 0 && canOpen(markers[index - 1]!)));
  return {
    spans: first && last && first.end < last.start ? [{ start: first.start, end: last.end }] : [],
    doubtful: true,
  };
}

/** The highlights of a paragraph. Where Obsidian could pair the markers otherwise, both readings are hidden. */
export function findHighlights(prose: Prose, micromark: Micromark): Pairing {
  const { source, isRow } = prose;
  const pairing = pairMarkers(source, { code: true });
  const { spans } = pairing;
  if (spans.length < 2) return pairing;

  // As in `$a==b$` or a cell's `x==1`, what opened a highlight here may be a comparison that Obsidian never pairs.
  const enclosure = isRow ? 0 : blank(source, spans, "x").search(/[$<]|\]\(/);
  const mayCompare = spans.some(({ start }) => start > enclosure && /[\w)\]}]/.test(source[start - 1]!));
  if (enclosure < 0 || !mayCompare) return pairing;

  const opaque = opaqueSpans(prose, micromark);
  const isEnclosed = ({ start }: Span): boolean => !spanAt(spans, (spanAt(opaque, start) ?? { start }).start);
  if (!isRow && !spans.some(isEnclosed)) return { spans, doubtful: true };

  const visible = blank(source, opaque, "x");
  const all = [...spans];
  let offset = 0;
  for (const cell of isRow ? visible.split(/(?<!\\)\|/) : [visible]) {
    const other = pairMarkers(cell, { code: true });
    if (!other.doubtful) for (const span of other.spans) all.push(shift(span, offset));
    offset += cell.length + 1;
  }
  return { spans: mergeSpans(all), doubtful: true };
}

/** The formulas, HTML tags and link destinations, in which Obsidian sees no marker. */
function opaqueSpans(prose: Prose, micromark: Micromark): Span[] {
  const found: Inline = { links: [], tags: [], regions: [] };
  if (prose.source.includes("$")) scanInline({ ...prose, start: 0 }, micromark, NONE, found);
  const opaque: Span[] = found.regions.filter(({ kind }) => kind === "math");
  for (const { kind, start, end, resourceStart } of findConstructs(prose.source, micromark)) {
    if (kind !== "code") opaque.push({ start: resourceStart ?? start, end });
  }
  return mergeSpans(opaque);
}

/** Tells the `==` that pads Base64 at the end of an address, or of one of its parameters. */
function paddingTest(source: string): (marker: Marker) => boolean {
  const addresses = Array.from(source.matchAll(ADDRESS), ({ 0: address, index }) => ({
    start: index,
    end: index + address.length,
  }));
  return ({ start }) => spanAt(addresses, start) !== undefined && matchAt(PADDING, source, start) !== null;
}

/** Only ASCII whitespace just inside a marker disarms it, unless the marker has a wide space on both sides. */
function markerAt(source: string, start: number, end: number): Marker {
  const before = source[start - 1] ?? " ";
  const after = source[end] ?? " ";
  const inert = before === "\u3000" && after === "\u3000" ? /\s/ : /[ \t\r\n]/;
  // No comparison ends its line.
  const closes = !inert.test(before) || (before === " " && matchAt(BLANK_REST, source, end) !== null);
  return { start, end, opens: !inert.test(after), closes };
}
