import { MynoteError } from "../base/errors.ts";
import { parseNote } from "../markdown/parse.ts";
import { findSection, splitLevel } from "../markdown/section.ts";
import { applySplices } from "../markdown/splice.ts";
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
