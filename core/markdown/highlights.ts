import { codeCloser, findConstructs } from "./constructs.ts";
import { type Inline, scanInline } from "./inline.ts";
import type { Micromark } from "./micromark.ts";
import type { Prose } from "./prose.ts";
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
const ADDRESS = /(?::\/\/|;base64,)[!-~]+/g;
const PADDING = /(?<=[A-Za-z\d+/])==(?:\)|&\w+[=;]|["'][\s/>]|["']$)/y;

/**
 * Pairs markers from left to right. Within a highlight only its closing marker counts, so nothing that a
 * secret holds changes how the text around it is read.
 */
export function pairMarkers(source: string, { code, isOperator }: Rules = {}): Pairing {
  const pairs: { start: number; end: number; opener: Marker; closer: Marker; nested: boolean }[] = [];
  const closeCode = codeCloser(source);
  const isPadding = paddingTest(source);
  let opener: Marker | undefined;
  /** What would have opened a highlight, but for a backtick that a later one happened to close. */
  let buried: Marker | undefined;
  let nested = false;
  let doubtful = false;

  /** A closing marker is left over, so an earlier `a==b` may have shifted the pairs: hide what it may have exposed. */
  function extendTo(stray: Marker): void {
    doubtful = true;
    let last = pairs.at(-1);
    if (stray.closes && buried && buried.start >= (last?.end ?? 0)) {
      pairs.push({ start: buried.start, end: stray.end, opener: buried, closer: stray, nested: false });
      return;
    }
    if (!stray.closes || !last || !(last.closer.opens || last.nested)) return;
    while (last.opener.closes && pairs.at(-2)?.closer.opens) {
      pairs.pop();
      last = pairs.at(-1)!;
    }
    Object.assign(last, { end: stray.end, closer: stray });
  }

  for (let at = 0, token; (token = matchAt(code && !opener ? TOKEN : MARKER, source, at));) {
    at = token.index + token[0].length;
    if (token[0].startsWith("\\")) continue;
    if (token[0].startsWith("`")) {
      const end = closeCode(at, token[0].length);
      doubtful ||= !end;
      const inner = end ? source.slice(at, end).search(/(?<![\w=])={2,}[^\s`=]/) : -1;
      if (inner >= 0) buried = markerAt(source, at + inner, at + inner + 2);
      at = end ?? at;
      continue;
    }
    const marker = markerAt(source, token.index, at);
    if (opener && marker.closes) {
      pairs.push({ start: opener.start, end: marker.end, opener, closer: marker, nested });
      opener = undefined;
    } else if (opener) {
      nested ||= marker.opens;
    } else if (isPadding(marker) || isOperator?.(marker)) {
      continue;
    } else if (marker.opens) {
      [opener, nested] = [marker, false];
    } else if (marker.closes) extendTo(marker);
  }
  if (opener) extendTo(opener);
  return { spans: pairs.map(({ start, end }) => ({ start, end })), doubtful };
}

/** The highlights of a paragraph. Where Obsidian could pair the markers otherwise, both readings are hidden. */
export function findHighlights(prose: Prose, micromark: Micromark): Pairing {
  const { source, isRow } = prose;
  const { spans, doubtful } = pairMarkers(source, { code: true });
  if (spans.length === 0) return { spans, doubtful };

  // As in `$a==b$` or a cell's `x==1`, what opened a highlight here may be a comparison that Obsidian never pairs.
  const enclosure = isRow ? 0 : blank(source, spans, "x").search(/[$<]|\]\(/);
  const mayCompare =
    spans.length > 1 &&
    enclosure >= 0 &&
    spans.some(({ start }) => start > enclosure && /[\w)\]}]/.test(source[start - 1]!));
  if (!doubtful && !mayCompare) return { spans, doubtful };

  const opaque = opaqueSpans(prose, micromark, doubtful);
  const isEnclosed = ({ start }: Span): boolean => !spanAt(spans, (spanAt(opaque, start) ?? { start }).start);
  if (!doubtful && !isRow && !spans.some(isEnclosed)) return { spans, doubtful: true };

  const visible = blank(source, opaque, "x");
  const all = [...spans];
  let offset = 0;
  for (const cell of isRow ? visible.split(/(?<!\\)\|/) : [visible]) {
    const other = pairMarkers(cell, { code: true });
    if (doubtful || !other.doubtful) for (const span of other.spans) all.push(shift(span, offset));
    offset += cell.length + 1;
  }
  return { spans: mergeSpans(all), doubtful: true };
}

/** The formulas, HTML tags and link destinations, in which Obsidian sees no marker. */
function opaqueSpans(prose: Prose, micromark: Micromark, withCode: boolean): Span[] {
  const found: Inline = { links: [], tags: [], regions: [] };
  if (prose.source.includes("$")) scanInline({ ...prose, start: 0 }, micromark, NONE, found);
  const opaque: Span[] = found.regions.filter(({ kind }) => kind === "math");
  for (const { kind, start, end, resourceStart } of findConstructs(prose.source, micromark)) {
    if (withCode || kind !== "code") opaque.push({ start: resourceStart ?? start, end });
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
  return { start, end, opens: !inert.test(after), closes: !inert.test(before) };
}
