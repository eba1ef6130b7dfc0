import { MynoteError } from "../base/errors.ts";
import { asItem } from "../markdown/block-text.ts";
import { lineEnd, withEol } from "../markdown/lines.ts";
import type { Node } from "../markdown/nodes.ts";
import { parseNote } from "../markdown/parse.ts";
import {
  boardOf,
  drawingOf,
  isBoard,
  isCompleteMarker,
  isDrawing,
  type Lane,
} from "../markdown/plugin-notes.ts";
import { isHeading, missingCloser, topNodes, withMarker } from "../markdown/structure.ts";
import type { Heading, ParsedNote } from "../markdown/types.ts";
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

/** Passes an edit on, unless it leaves more of a board's cards out of sight than there were. */
export function keepingCards(before: ParsedNote, edited: Edited): Edited {
  const strays = boardOf(before)?.strays.length;
  if (strays === undefined || (boardOf(parseNote(edited.text))?.strays.length ?? 0) <= strays) return edited;
  throw new MynoteError(
    "INVALID_ARGUMENT",
    "A Kanban lane shows only the first list below its heading, so this would hide cards. Give one list of cards (- [ ] text) and the lane's heading, and indent any other text below its card.",
  );
}
