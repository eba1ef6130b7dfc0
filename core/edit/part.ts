import { MynoteError } from "../errors.ts";
import { findBlock, findSection } from "../markdown/section.ts";
import type { ParsedNote } from "../markdown/types.ts";
import { editBlock } from "./block.ts";
import { editLine } from "./line.ts";
import { overwriteNote } from "./overwrite.ts";
import type { Edited, EditMode } from "./place.ts";
import { addToBody, editSection } from "./section.ts";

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
): Edited {
  if ([heading, block, line].filter((target) => target !== undefined).length > 1) {
    throw new MynoteError("INVALID_ARGUMENT", "Give only one of heading, block and line.");
  }
  if (heading !== undefined)
    return editSection(parsed, findSection(parsed, heading, { forWrite: true }), mode, content);
  if (block !== undefined)
    return editBlock(parsed, findBlock(parsed, block, { forWrite: true }), mode, content);
  if (line !== undefined) return editLine(parsed, line, mode, content);
  if (mode !== "replace") return addToBody(parsed, mode, content);
  const keepsLastEol = parsed.text.endsWith("\n") && content !== "" && !content.endsWith("\n");
  return { text: overwriteNote(parsed, keepsLastEol ? `${content}\n` : content) };
}
