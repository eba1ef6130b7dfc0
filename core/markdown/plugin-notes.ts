import { unfenced } from "./block-text.ts";
import { lineStart } from "./lines.ts";
import type { Node } from "./nodes.ts";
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

// Labels are stored as they were typed and may open a fence or a comment, so only these exact lines count.
const PART =
  /^(?:%%[ \t]*\r?\n\s{0,20})?#{1,2} (Excalidraw Data|Text Elements|Element Links|Embedded [Ff]iles|Drawing)[ \t]*$/gm;
const SCENE = /\s*```(json|compressed-json)[ \t]*\r?\n([^]*?)\r?\n```/dy;

/** A heading of a drawing's data, from the `%%` that may open above it to the next part or the note's end. */
export interface DrawingPart extends Span {
  readonly name: string;
  /** What stands below the heading. */
  readonly content: Span;
}

/** A note of the Excalidraw plugin. */
export interface Drawing {
  /** All that the plugin keeps, down to the note's end. The person's own text stands above it. */
  readonly data: Span;
  readonly parts: readonly DrawingPart[];
  /** The content of the fence below `Drawing`. */
  readonly scene?: Span & { readonly compressed: boolean };
}

export function isDrawing({ properties }: ParsedNote): boolean {
  return Object.hasOwn(properties, "excalidraw-plugin");
}

export function drawingOf(parsed: ParsedNote): Drawing | undefined {
  if (!isDrawing(parsed)) return undefined;
  const { text, bodyStart } = parsed;
  const found = [...text.matchAll(PART)].filter(({ index }) => index >= bodyStart);
  // The person may have a heading called Drawing too. The plugin's is the last.
  const last = found.findLast(([, name]) => name === "Drawing");
  const starts = found.filter((match) => match[1] !== "Drawing" || match === last);
  const parts = starts.map(({ 0: line, 1: name = "", index: start }, index) => {
    const end = starts[index + 1]?.index ?? text.length;
    return { name, start, end, content: { start: start + line.length, end } };
  });
  const fence = last && matchAt(SCENE, text, last.index + last[0].length);
  const [start, end] = fence?.indices?.[2] ?? [0, 0];
  return {
    data: { start: parts[0]?.start ?? text.length, end: text.length },
    parts,
    scene: fence ? { start, end, compressed: fence[1] !== "json" } : undefined,
  };
}

/** The line on which a drawing's scene starts. From there on, the note holds nothing for a reader. */
export function sceneLine(parsed: ParsedNote): number | undefined {
  const scene = parsed.text.includes("excalidraw-plugin") ? drawingOf(parsed)?.scene : undefined;
  return scene && parsed.lineAt(scene.start);
}

/** Whether a subpath, such as `#^group=…`, crops a drawing's picture and so names no part of the note. */
export function cropsDrawing(parsed: ParsedNote, subpath: string): boolean {
  return isDrawing(parsed) && /^#\^?(?:\w+=|$)/.test(subpath);
}

/** A board's settings are a code block between two lines of comment marks. */
export function boardSettingsJson(settings: string): string {
  return unfenced(/\n([^]*)\n%%\s*$/.exec(settings)?.[1] ?? "");
}
