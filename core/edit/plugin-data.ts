import { MynoteError, orNothing } from "../base/errors.ts";
import { asItem } from "../markdown/block-text.ts";
import { lineEnd, withEol } from "../markdown/lines.ts";
import type { Node } from "../markdown/nodes.ts";
import { parseNote } from "../markdown/parse.ts";
import {
  boardOf,
  boardSettingsJson,
  drawingOf,
  isBoard,
  isCompleteMarker,
  isDrawing,
  type Lane,
} from "../markdown/plugin-notes.ts";
import { isHeading, missingCloser, topNodes, withMarker } from "../markdown/structure.ts";
import type { Heading, ParsedNote, Span } from "../markdown/types.ts";
import type { Edited } from "./place.ts";

/** Something that a plugin keeps below the person's text, and that no edit of that text may take along. */
export interface Fixture {
  readonly name: string;
  readonly start: number;
}

export function isPluginNote(parsed: ParsedNote): boolean {
  return isBoard(parsed) || isDrawing(parsed);
}

/** A board's archive and settings, and the parts of a drawing's data, in order. */
export function fixturesOf(parsed: ParsedNote): Fixture[] {
  const { archive, settings } = boardOf(parsed) ?? {};
  const { parts = [], scene } = drawingOf(parsed) ?? {};
  const fixtures: Fixture[] = [...parts];
  if (scene)
    fixtures.push({ name: "scene", start: parts.findLast(({ start }) => start < scene.start)!.start });
  if (archive) fixtures.push({ name: "archive", start: archive.start });
  if (settings) fixtures.push({ name: "settings", start: settings.start });
  return fixtures.sort((a, b) => a.start - b.start);
}

export function laneOf(parsed: ParsedNote, heading: Heading): Lane | undefined {
  const board = boardOf(parsed);
  return board && [...board.lanes, board.archive].find((lane) => lane?.heading === heading);
}

/** In old drawings, no comment hides the heading above the scene. */
export function refuseScene(parsed: ParsedNote, { start }: Heading): void {
  const part = drawingOf(parsed)?.parts.find(({ name }) => name === "Drawing");
  if (!part || start < part.start || start >= part.content.start) return;
  throw new MynoteError(
    "INVALID_ARGUMENT",
    "This section holds the Excalidraw drawing itself. Add text to the note with no heading, or replace only the words that change.",
  );
}

/** A block as cards of a lane: a list takes the lane's marker, and plain text becomes one card. */
export function asCards(block: string, lane?: Lane): Edited {
  const marker = lane?.marker ?? "-";
  const nodes = topNodes(block);
  const isMarker = ({ start, end }: Node): boolean => isCompleteMarker(block.slice(start, end));
  const isStructure = (node: Node): boolean =>
    node.kind === "item" || node.kind === "rule" || isHeading(node) || isMarker(node);
  if (nodes.length === 0 || nodes.some(isStructure))
    return { text: withMarker(block, marker, { renumber: true }) };
  // A fence, a quote or a comment cannot start behind a checkbox.
  if (nodes[0]!.kind !== "paragraph" || missingCloser(block.slice(0, lineEnd(block, 0)))) {
    return { text: block, warning: "This text is no card, so the Kanban plugin will drop it when it saves." };
  }
  const checkbox = lane?.complete ? "[x] " : "[ ] ";
  return {
    text: asItem(withEol(block, "\n"), { quote: "", indent: "", marker: `${marker} `, checkbox }),
    warning: "A Kanban lane keeps only cards, so the text was made a card.",
  };
}

/** Returns the edit, or throws if the board would then have more cards that its plugin does not show. */
export function keepingCards(before: ParsedNote, edited: Edited): Edited {
  const strays = boardOf(before)?.strays.length;
  if (strays === undefined || (boardOf(parseNote(edited.text))?.strays.length ?? 0) <= strays) return edited;
  throw new MynoteError(
    "INVALID_ARGUMENT",
    "A Kanban lane shows only the first list below its heading, so this would hide cards. Give one list of cards (- [ ] text) and the lane's heading, and indent any other text below its card.",
  );
}

/** The part of a note that only its plugin reads: a drawing's scene, or a board's settings. */
export function machineData(parsed: ParsedNote): (Span & { readonly compressed?: boolean }) | undefined {
  return drawingOf(parsed)?.scene ?? boardOf(parsed)?.settings;
}

/** That data, and the headings by which the plugin finds the parts of a note. No sweeping replacement touches them. */
export function reservedSpans(parsed: ParsedNote): Span[] {
  const { parts = [] } = drawingOf(parsed) ?? {};
  const headings = parts.map(({ name, start, end, content }) => ({
    start,
    end: name === "Drawing" ? end : content.start,
  }));
  return [...headings, boardOf(parsed)?.archive?.heading, machineData(parsed)].filter((span) => !!span);
}

function isReadable(parsed: ParsedNote, { start, end }: Span): boolean {
  const data = withEol(parsed.text.slice(start, end), "\n");
  const json = isDrawing(parsed) ? data : boardSettingsJson(data);
  return Boolean(orNothing(() => JSON.parse(json)));
}

/** What of a plugin's data `after` lacks, or holds in a form that the plugin cannot read. */
function lostData(before: ParsedNote, after: ParsedNote): string | undefined {
  const left = new Set(fixturesOf(after).map(({ name }) => name));
  const lost = fixturesOf(before).findLast(({ name }) => !left.has(name));
  const [old, now] = [machineData(before), machineData(after)];
  if (lost || !old) return lost?.name;
  const packed = ({ text }: ParsedNote, { start, end }: Span): string =>
    text.slice(start, end).replace(/\s+/g, "");
  const isSound =
    now &&
    (packed(before, old) === packed(after, now) ||
      isReadable(after, now) ||
      (!old.compressed && !isReadable(before, old)));
  return isSound ? undefined : isDrawing(before) ? "scene" : "settings";
}

/** Returns the edit, or throws if it drops or spoils the data of a board or a drawing. */
export function keepingData(before: ParsedNote, edited: Edited): Edited {
  const lost = isPluginNote(before) ? lostData(before, parseNote(edited.text)) : undefined;
  if (!lost) return edited;
  const owner = isDrawing(before) ? "Excalidraw drawing" : "Kanban board";
  throw new MynoteError(
    "WOULD_TRUNCATE",
    `This would drop or spoil the "${lost}" part of the ${owner}, which its plugin needs. Replace only the words that change, or append your text.`,
  );
}

/** A board's new text, with the archive and the settings of the old one where it brings none. */
export function withBoardData(old: ParsedNote, text: string): string {
  const { archive, settings } = boardOf(old) ?? {};
  const board = (archive ?? settings) && boardOf(parseNote(text));
  if (!board) return text;
  const end = board.settings?.start ?? text.length;
  const parts = [
    archive && !board.archive ? old.text.slice(archive.start, settings?.start) : "",
    settings && !board.settings ? old.text.slice(settings.start) : text.slice(end),
  ];
  if (parts.join("") === text.slice(end)) return text;
  const below = (above: string, part: string): string =>
    /\n\r?\n$/.test(above.slice(-3)) ? above + part : below(above + old.eol, part);
  return parts.filter(Boolean).reduce(below, text.slice(0, end));
}
