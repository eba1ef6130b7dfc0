import { MynoteError } from "../base/errors.ts";
import { findBlock, findSection } from "../markdown/section.ts";
import type { ParsedNote, Span } from "../markdown/types.ts";
import { editBlock } from "./block.ts";
import { editLine } from "./line.ts";
import { overwriteNote } from "./overwrite.ts";
import type { Edited, EditMode } from "./place.ts";
import { keepingCards } from "./plugin-data.ts";
import { addToBody, editSection } from "./section.ts";
import { refuseTruncation, type Shown } from "./truncation.ts";

/** At most one of these; none means the note's body. */
export interface Target {
  readonly heading?: string;
  readonly block?: string;
  readonly line?: number;
}

export function editPart(
  parsed: ParsedNote,
  { heading, block, line }: Target,
  mode: EditMode,
  content: string,
  shown?: Shown,
): Edited {
  if ([heading, block, line].filter((target) => target !== undefined).length > 1) {
    throw new MynoteError("INVALID_ARGUMENT", "Give only one of heading, block and line.");
  }
  const checked = (what: "section" | "block" | "line", span: Span, edited: Edited): Edited => {
    if (mode === "replace") refuseTruncation(parsed, span, edited.text, what, shown);
    return edited;
  };
  if (heading !== undefined) {
    const found = findSection(parsed, heading, { forWrite: true });
    const span = { start: found.start, end: found.sectionEnd };
    return checked("section", span, editSection(parsed, found, mode, content));
  }
  if (block !== undefined) {
    const found = findBlock(parsed, block, { forWrite: true });
    return checked("block", found, keepingCards(parsed, editBlock(parsed, found, mode, content)));
  }
  if (line !== undefined) {
    const edited = editLine(parsed, line, mode, content);
    return checked("line", parsed.lineSpan(line), edited);
  }
  if (mode !== "replace") return addToBody(parsed, mode, content);
  const keepsLastEol = parsed.text.endsWith("\n") && content !== "" && !content.endsWith("\n");
  return { text: overwriteNote(parsed, keepsLastEol ? `${content}\n` : content, { shown }) };
}
