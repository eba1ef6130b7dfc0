import { MynoteError } from "../base/errors.ts";
import { findBlock, findSection, matchSections } from "../markdown/section.ts";
import type { Span } from "../markdown/types.ts";
import { partAt, spanOf } from "../vault/find.ts";
import type { Note } from "../vault/types.ts";
import type { ReadOptions } from "./types.ts";

const MAX_LISTED_LINES = 10;

/** The section or block that the arguments name, or else the link's subpath. Undefined for the whole note. */
export function requestedPart(
  note: Note,
  { section, block }: ReadOptions,
  subpath: string | undefined,
): { span: Span; warning?: string } | undefined {
  const { parsed, path } = note;
  if (section !== undefined && block !== undefined) {
    throw new MynoteError("INVALID_ARGUMENT", "Give section or block, not both.", { path });
  }
  if (block !== undefined) return { span: spanOf(findBlock(parsed, block, { path })) };
  if (section === undefined) {
    const span = partAt(note, subpath);
    return span && { span };
  }
  const [first = findSection(parsed, section, { path }), ...others] = matchSections(parsed, section);
  const lines = others.slice(0, MAX_LISTED_LINES).map(({ line }) => line);
  const warning = `This is the first of ${others.length + 1} such headings; others are at line ${lines.join(", ")}.`;
  return { span: spanOf(first), warning: others.length > 0 ? warning : undefined };
}
