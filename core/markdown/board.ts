import type { Node } from "./layout-types.ts";
import { lineStart } from "./lines.ts";
import { matchAt } from "./spans.ts";
import { markerOf, topNodes } from "./structure.ts";
import type { Heading, ParsedNote, Span } from "./types.ts";

// The Kanban plugin writes these two words in the app's language.
const COMPLETE = /^([*_]{0,2})(?:Complete|Fertiggestellt|Completato|Concluído|Выполнено|完了|完成|완료됨)\1$/;
const ARCHIVE = /^(?:Archive|Archiv|Archivio|Arquivado|Архивировать|アーカイブ|归档|보관됨)$/;
const SETTINGS = /^%% kanban:settings/gm;

/** A heading of any level, and the first list below it. */
export interface Lane {
  readonly heading: Heading;
  /** The `**Complete**` line of a lane whose cards are ticked. */
  readonly complete?: Span;
  /** Each from the start of its line, with what is nested in it. */
  readonly cards: readonly Span[];
  /** The list marker of its cards. */
  readonly marker: string;
}

/** A note of the Kanban plugin. */
export interface Board {
  /** The lanes that are shown. */
  readonly lanes: readonly Lane[];
  /** The hidden lane, which starts at the rule above its heading. */
  readonly archive?: Lane & { readonly start: number };
  /** From `%% kanban:settings` to the note's end. */
  readonly settings?: Span;
  /** List items in no lane's first list. The plugin does not show them, and drops them when it saves. */
  readonly strays: readonly Span[];
}

type LaneDraft = { heading: Heading; complete?: Span; cards: Span[]; marker: string };

export function isBoard({ properties }: ParsedNote): boolean {
  return Object.hasOwn(properties, "kanban-plugin");
}

export function isCompleteMarker(paragraph: string): boolean {
  return COMPLETE.test(paragraph.trim().normalize("NFC"));
}

export function boardOf(parsed: ParsedNote): Board | undefined {
  if (!isBoard(parsed)) return undefined;
  const { text, bodyStart } = parsed;
  const end = matchAt(SETTINGS, text, bodyStart)?.index;
  const headings = new Map(parsed.headings.map((heading) => [heading.start, heading]));
  const lanes: Lane[] = [];
  const strays: Span[] = [];
  let archive: Board["archive"];
  let lane: LaneDraft | undefined;
  let previous: Node | undefined;
  for (const node of topNodes(text.slice(0, end), bodyStart)) {
    const span = { start: lineStart(text, node.start), end: node.end };
    const heading = headings.get(span.start);
    if (heading) {
      lane = { heading, cards: [], marker: "-" };
      if (previous?.kind !== "rule" || !ARCHIVE.test(heading.text.normalize("NFC"))) lanes.push(lane);
      else archive = Object.assign(lane, { start: lineStart(text, previous.start) });
    } else if (node.kind === "item") {
      const marker = markerOf(text, node);
      if (lane?.cards.length === 0) lane.marker = marker;
      // Any other block, or another kind of marker, ends the list.
      const isInList = lane?.cards.length === 0 || lane?.cards.at(-1)?.end === previous?.end;
      (lane && isInList && lane.marker.at(-1) === marker.at(-1) ? lane.cards : strays).push(span);
    } else if (lane?.cards.length === 0 && isCompleteMarker(text.slice(span.start, span.end))) {
      lane.complete = span;
    }
    previous = node;
  }
  return {
    lanes,
    archive,
    settings: end === undefined ? undefined : { start: end, end: text.length },
    strays,
  };
}
