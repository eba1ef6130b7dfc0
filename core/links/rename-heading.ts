import { MynoteError } from "../base/errors.ts";
import { parseNote } from "../markdown/parse.ts";
import { holdsPlaceholder } from "../markdown/placeholder.ts";
import { findSection, headingChain, headingLinkText, splitLevel } from "../markdown/section.ts";
import { applySplices } from "../markdown/spans.ts";
import type { Heading, ParsedNote } from "../markdown/types.ts";

export interface HeadingRename {
  readonly from: string;
  readonly to: string;
  readonly line: number;
  /** The note's new text, with its own links not yet rewritten. */
  readonly text: string;
}

export function renameHeadingIn(
  note: ParsedNote,
  path: string,
  name: string,
  newName: string,
): HeadingRename {
  const heading = findSection(note, name, { forWrite: true, path });
  const { level, text: to } = splitLevel(newName);
  if (level && level !== heading.level) {
    throw new MynoteError(
      "INVALID_ARGUMENT",
      `A rename keeps the heading's level, ${heading.level}. Leave out the #s.`,
    );
  }
  const text = applySplices(note.text, [{ ...heading.textSpan, text: to }]);
  const after = parseNote(text).headings;
  const isRight = (old: Heading, index: number): boolean =>
    after[index]?.text === (old === heading ? to : old.text);
  const isOneLine = to !== "" && !/[\r\n]/.test(to) && to.isWellFormed();
  if (!isOneLine || after.length !== note.headings.length || !note.headings.every(isRight)) {
    const message = `"${newName}" would not be read as this heading's text. Give one line of plain text.`;
    throw new MynoteError("INVALID_ARGUMENT", message, { path });
  }
  return { from: heading.text, to, line: heading.line, text };
}

/**
 * Gives the subpath that leads to the same heading as before. It is undefined when the old one still does or
 * never did, and null when none can.
 */
export type HeadingChange = (subpath: string) => string | null | undefined;

/** Compares two versions of a note that have the same outline. Undefined when no heading's text differs. */
export function headingChange(oldText: string, newText: string): HeadingChange | undefined {
  const before = parseNote(oldText).headings;
  const after = before.length > 0 ? parseNote(newText).headings : before;
  if (after.length !== before.length || before.every(({ text }, index) => text === after[index]!.text))
    return undefined;

  return (subpath) => {
    const old = /^#\[?\^/.test(subpath) ? undefined : headingChain(before, subpath);
    if (!old || old.some(({ text }) => holdsPlaceholder(text))) return undefined;
    const chain = old.map((heading) => after[before.indexOf(heading)]!);
    const target = chain.at(-1)!;
    const parts = subpath.split("#").filter(Boolean);
    const respelled = chain.map((heading, index) =>
      heading.text === old[index]!.text ? parts[index]! : inLink(heading),
    );
    // The new name may be that of an earlier heading, and then it takes the parents to tell the two apart.
    const ancestry = after
      .filter(({ start, sectionEnd }) => start <= target.start && target.start < sectionEnd)
      .filter(({ text }) => !holdsPlaceholder(text))
      .map(inLink);
    const next = [respelled, ancestry.slice(-2), ancestry]
      .map((names) => `#${names.join("#")}`)
      .find((candidate) => headingChain(after, candidate)?.at(-1) === target);
    return next === `#${parts.join("#")}` ? undefined : (next ?? null);
  };
}

/** Obsidian compares headings without these characters, which could pair up with others around a link. */
function inLink({ text }: Heading): string {
  return headingLinkText(text.normalize("NFC").replace(/[[\]`$<]/g, " "));
}
