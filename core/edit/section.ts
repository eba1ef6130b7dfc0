import { MynoteError } from "../base/errors.ts";
import { nameKey } from "../base/paths.ts";
import { clip, joinWarnings } from "../base/text.ts";
import {
  filledLines,
  lineAround,
  lineEnd,
  lineStart,
  nextLine,
  textStart,
  trimBlankLines,
  withEol,
} from "../markdown/lines.ts";
import { parseNote } from "../markdown/parse.ts";
import { boardOf, isCompleteMarker, type Lane } from "../markdown/plugin-notes.ts";
import { isClipOf, visibleText } from "../markdown/section.ts";
import { isHeading, stillCited, topNodes } from "../markdown/structure.ts";
import type { Heading, ParsedNote, Span } from "../markdown/types.ts";
import {
  blockOf,
  type Edited,
  type EditMode,
  insertAbove,
  insertBelow,
  refuseUnclosed,
  replaceLines,
} from "./place.ts";
import { asCards, fixturesOf, keepingCards, laneOf, refuseScene } from "./plugin-data.ts";

const LABELS_LENGTH = 200;
/** Each end of a section that is tried costs a pass over the note. Real plugin data has at most five parts. */
const MAX_ENDS = 8;

/** Edits the text below a heading, subsections included. The heading and the blank lines around the text stay. */
export function editSection(parsed: ParsedNote, heading: Heading, mode: EditMode, content: string): Edited {
  const { text } = parsed;
  const own = withoutHeading(content, heading);
  const block = mode === "replace" ? trimBlankLines(own) : blockOf(own);
  const whole = { start: nextLine(text, heading.end), end: heading.sectionEnd };
  const isSame = withEol(trimBlankLines(text.slice(whole.start, whole.end)), "\n") === withEol(block, "\n");
  if (mode === "replace" && isSame) return { text };
  refuseScene(parsed, heading);
  const lane = laneOf(parsed, heading);
  const cards = lane ? asCards(block, lane) : { text: block };
  let edited: Edited;
  if (mode === "replace") edited = replaceSection(parsed, heading, cards.text, lane);
  else if (lane && !hasHeading(block)) edited = addToLane(parsed, lane, mode, cards.text);
  else edited = addToSection(parsed, heading, mode, block);
  return keepingCards(parsed, { ...edited, warning: joinWarnings(cards.warning, edited.warning) });
}

function addToSection(parsed: ParsedNote, heading: Heading, mode: EditMode, block: string): Edited {
  const { text } = parsed;
  const below = { start: nextLine(text, heading.end), end: heading.sectionEnd };
  const filled = filledLines(text, aboveFixtures(parsed, below));
  if (filled && mode === "prepend") return insertAbove(parsed, filled.start, block);
  const last = filled && aboveDivider(text, heading, filled, block);
  return insertBelow(parsed, last?.end ?? lineEnd(text, heading.end), block);
}

function addToLane(
  parsed: ParsedNote,
  { heading, complete, cards }: Lane,
  mode: EditMode,
  block: string,
): Edited {
  const isList = topNodes(block)[0]?.kind === "item";
  if (cards[0] && mode === "prepend" && isList) return insertAbove(parsed, cards[0].start, block);
  const lastCard = mode === "append" ? cards.at(-1) : undefined;
  return insertBelow(parsed, lineEnd(parsed.text, (lastCard ?? complete ?? heading).end), block);
}

/** A plugin's data stays, unless the block brings it along, as a section that was read and written back does. */
function replaceSection(parsed: ParsedNote, heading: Heading, block: string, lane?: Lane): Edited {
  const keptLine = lane?.complete && !isCompleteMarker(lineAround(block, 0)) ? lane.complete : heading;
  const fixtures = fixturesOf(parsed);
  const within = fixtures
    .map(({ start }) => start)
    .filter((start) => start > keptLine.end && start < heading.sectionEnd);
  const [nearest = heading.sectionEnd, ...further] = new Set([
    ...within.slice(0, MAX_ENDS),
    heading.sectionEnd,
  ]);
  for (const end of further.toReversed()) {
    const edited = replaceBelow(parsed, keptLine, end, block);
    const left = new Set(fixturesOf(parseNote(edited.text)).map(({ name }) => name));
    if (fixtures.every(({ name }) => left.has(name))) return edited;
  }
  return replaceBelow(parsed, keptLine, nearest, block);
}

/** Replaces the text from below a line to an offset. Footnotes and link definitions that are still cited stay. */
function replaceBelow(parsed: ParsedNote, line: Heading | Span, end: number, block: string): Edited {
  const { text } = parsed;
  const top = lineEnd(text, line.end);
  const filled = filledLines(text, { start: nextLine(text, top), end });
  if (!filled) return block === "" ? { text } : insertBelow(parsed, top, block);
  const rest = `${text.slice(0, filled.start)}${block}\n${text.slice(filled.end)}`;
  const cited = stillCited(text.slice(filled.start, filled.end), rest);
  const kept = [block, ...cited.map((definition) => definition.text)].filter(Boolean).join("\n\n");
  if (kept === "") return { text: text.slice(0, top) + text.slice(filled.end) };
  // Only a list can stand right below a lane's marker without running into it.
  const runsIn =
    !("level" in line) && filled.start === nextLine(text, top) && topNodes(kept)[0]?.kind !== "item";
  const edited = replaceLines(parsed, filled, runsIn ? `\n${kept}` : kept);
  if (cited.length === 0) return edited;
  refuseUnclosed(block);
  const labels = clip(cited.map(({ label }) => `[${label}]`).join(", "), LABELS_LENGTH);
  return { ...edited, warning: `The note still cites ${labels}, so their definitions were kept.` };
}

/** Adds to the start or the end of the text below the frontmatter and the tag line. */
export function addToBody(parsed: ParsedNote, mode: "prepend" | "append", content: string): Edited {
  const { text, bodyStart, tagLine } = parsed;
  const block = blockOf(content);
  if (
    mode === "prepend" &&
    bodyStart > textStart(text) &&
    Object.keys(parseNote(block).properties).length > 0
  ) {
    throw new MynoteError(
      "INVALID_ARGUMENT",
      "content starts with frontmatter, which would be plain text below the note's own head. Set the properties on their own.",
    );
  }
  const lanes = boardOf(parsed)?.lanes;
  const lane = mode === "prepend" ? lanes?.[0] : lanes?.at(-1);
  if (lane && !hasHeading(block)) return editSection(parsed, lane.heading, mode, block);
  const body = { start: bodyStart, end: text.length };
  const filled = filledLines(text, body);
  if (filled) {
    const own = mode === "append" && filledLines(text, aboveFixtures(parsed, body));
    return keepingCards(
      parsed,
      own ? insertBelow(parsed, own.end, block) : insertAbove(parsed, filled.start, block),
    );
  }
  return tagLine
    ? insertBelow(parsed, lineEnd(text, tagLine.end), block)
    : insertAbove(parsed, lastLineStart(parsed), block);
}

/** Puts a block above the line at `offset`, and so below the text before it. A plugin's data stays in one piece. */
export function insertBefore(parsed: ParsedNote, offset: number, content: string): Edited {
  const { text, bodyStart } = parsed;
  const block = blockOf(content);
  const above = filledLines(text, aboveFixtures(parsed, { start: bodyStart, end: offset }));
  return above
    ? keepingCards(parsed, insertBelow(parsed, above.end, block))
    : addToBody(parsed, "prepend", block);
}

function hasHeading(block: string): boolean {
  return topNodes(block).some(isHeading);
}

/** A plugin's data does not belong to the text above it. */
function aboveFixtures(parsed: ParsedNote, { start, end }: Span): Span {
  const fixture = fixturesOf(parsed).find((each) => each.start >= start);
  return { start, end: Math.min(end, fixture?.start ?? end) };
}

/** A rule that parts a section from the next stays its last line, unless rules part the section's own entries. */
function aboveDivider(text: string, heading: Heading, filled: Span, block: string): Span | undefined {
  if (heading.sectionEnd === text.length) return filled;
  const start = lineStart(text, filled.end);
  const rulesIn = (markdown: string, from = 0): Span[] =>
    topNodes(markdown, from).filter(({ kind }) => kind === "rule");
  const [first] = rulesIn(text.slice(0, filled.end), filled.start);
  const isDivider = first && first.start >= start && start !== nextLine(text, heading.end);
  return isDivider && rulesIn(block).length === 0
    ? filledLines(text, { start: filled.start, end: start })
    : filled;
}

function lastLineStart({ text, bodyStart }: ParsedNote): number {
  return Math.max(text.lastIndexOf("\n") + 1, bodyStart);
}

/** A section is read with its heading, so it is often written back with it. */
export function withoutHeading(content: string, heading: Heading): string {
  // The line ending keeps a first `---` from being read as frontmatter.
  const sample = `\n${trimBlankLines(content)}`;
  const [first] = parseNote(sample).headings;
  if (first?.line !== 2 || first.level !== heading.level) return content;
  const keyOf = (text: string): string => nameKey(text).replaceAll("\r", "");
  const names = [heading.text, visibleText(heading.text)].map(keyOf);
  const isOwn = names.includes(keyOf(first.text)) || isClipOf(first.text, heading);
  return isOwn ? sample.slice(nextLine(sample, first.end)) : content;
}
