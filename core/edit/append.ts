import { MynoteError } from "../base/errors.ts";
import { clip, joinWarnings } from "../base/text.ts";
import { parseNote } from "../markdown/parse.ts";
import { isBoard } from "../markdown/plugin-notes.ts";
import { findSection, matchSections, nearHeadings, splitLevel } from "../markdown/section.ts";
import type { Heading, ParsedNote } from "../markdown/types.ts";
import { fillEmptyItems } from "./blanks.ts";
import { blockOf, type Edited } from "./place.ts";
import { asCards } from "./plugin-data.ts";
import { addToBody, editSection, insertBefore, withoutHeading } from "./section.ts";

const MAX_LEVEL = 6;
const SHOWN_LENGTH = 100;
const MAX_HEADING_LENGTH = 1000;

export interface Appended extends Edited {
  /** The heading that the text went under, as the note spells it. */
  readonly heading?: string;
  readonly createdHeading?: true;
}

/**
 * Adds a block at the end of a note or of a section, or in place of the empty items that end it.
 * A heading that the note lacks is created.
 */
export function appendToNote(parsed: ParsedNote, content: string, heading?: string): Appended {
  return addEntry(parsed, content, { heading });
}

export interface Place {
  readonly heading?: string;
  /** Above the text that is there. */
  readonly isOnTop?: boolean;
  /** With the heading's own text, and not below its subsections. */
  readonly isOwnText?: boolean;
  /** Where the note's footer starts. Text goes above it, unless its heading is in it. */
  readonly footer?: number;
}

export function addEntry(parsed: ParsedNote, content: string, place: Place): Appended {
  const { text, bodyStart } = parsed;
  const { isOnTop, footer = text.length } = place;
  const addToNote = (block: string): Edited => {
    if (isOnTop && !place.heading) return addToBody(parsed, "prepend", block);
    const filled = fillEmptyItems(parsed, { start: bodyStart, end: footer }, block, false);
    return (
      filled ??
      (footer < text.length ? insertBefore(parsed, footer, block) : addToBody(parsed, "append", block))
    );
  };
  const name = place.heading?.trim();
  if (!name) return addToNote(blockOf(content));
  if (matchSections(parsed, name).length > 0) {
    const section = findSection(parsed, name, { forWrite: true });
    const ownEnd = parsed.headings[parsed.headings.indexOf(section) + 1]?.start ?? text.length;
    const limit = footer > section.end ? footer : text.length;
    const sectionEnd = Math.min(place.isOwnText ? ownEnd : section.sectionEnd, limit);
    const part = sectionEnd < section.sectionEnd && !isBoard(parsed) ? { ...section, sectionEnd } : section;
    const block = blockOf(withoutHeading(content, section));
    const edited =
      fillEmptyItems(parsed, { start: section.end, end: Math.min(ownEnd, limit) }, block, true) ??
      editSection(parsed, part, isOnTop ? "prepend" : "append", content);
    return { ...edited, heading: section.text };
  }
  if (name.length > MAX_HEADING_LENGTH || /[\r\n]/.test(name)) {
    throw new MynoteError(
      "INVALID_ARGUMENT",
      `heading must be one line of at most ${MAX_HEADING_LENGTH} characters.`,
    );
  }
  const { parent, names } = missingPart(parsed, name);
  const lines = headingLines(names, parent);
  const created = parseNote(lines.at(-1)!).headings[0]!;
  const given = blockOf(withoutHeading(content, created));
  const own = isBoard(parsed) ? asCards(given) : { text: given };
  const block = [...lines, own.text].join("\n\n");
  const edited = parent ? editSection(parsed, parent, "append", block) : addToNote(block);
  const warning = joinWarnings(nearlyFitting(parsed, lines), own.warning, edited.warning);
  return { ...edited, warning, heading: created.text, createdHeading: true };
}

function nearlyFitting(parsed: ParsedNote, lines: readonly string[]): string | undefined {
  const near = new Set(lines.flatMap((line) => nearHeadings(parsed, splitLevel(line).text)));
  if (near.size === 0) return undefined;
  const names = [...near].map(({ text }) => `"${clip(text, SHOWN_LENGTH)}"`).join(", ");
  return `A new heading was made, but the note already has ${names}. If that was meant, undo this and use its name.`;
}

/** Splits `Parent > Child` into the deepest heading that exists and the names to create below it. */
function missingPart(parsed: ParsedNote, name: string): { parent?: Heading; names: string[] } {
  // A bare `>` or `::` is more often part of a title, as in `a -> b`, unless what precedes it is a heading.
  for (const { index, 0: separator } of [...name.matchAll(/::|(?<![-=])>/g)].slice(0, MAX_LEVEL).reverse()) {
    const above = name.slice(0, index);
    if (matchSections(parsed, above).length === 0) continue;
    const parent = findSection(parsed, above, { forWrite: true });
    return { parent, names: name.slice(index + separator.length).split(separator === "::" ? "::" : " > ") };
  }
  return { names: name.split(" > ") };
}

function headingLines(names: readonly string[], parent: Heading | undefined): string[] {
  let above = parent?.level ?? 0;
  return names.map((name) => {
    const { level: marks, text } = splitLevel(name);
    const level = marks ?? Math.max(above + 1, 2);
    if (text === "" || level <= above || level > MAX_LEVEL) {
      throw new MynoteError(
        "INVALID_ARGUMENT",
        `Cannot create the heading "${name.trim()}": it needs a name, and a level below its parent's, down to ${MAX_LEVEL}.`,
      );
    }
    above = level;
    return `${"#".repeat(level)} ${text}`;
  });
}
