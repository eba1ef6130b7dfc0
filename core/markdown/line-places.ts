import { markdownStart } from "./head.ts";
import { scanLayout } from "./layout.ts";
import { isTable } from "./nodes.ts";
import type { ParsedNote } from "./types.ts";

/** Where a line stands in its note. */
export interface LinePlace {
  /** The kind of its innermost block. */
  kind: string;
  /** The line, from 0, that opens the item, quote, table, code or comment around it, or else its section. */
  parent: number | undefined;
  /** Stays the same when a heading is reworded or a task is ticked, which leaves what is below them in place. */
  role?: string;
  /** The last line of the code, or of the wrapped sentence, that it is part of. */
  joinedUntil?: number | undefined;
}

/** One entry for each line. */
export function linePlaces(note: ParsedNote): LinePlace[] {
  const { text, frontmatter, lineCount } = note;
  const lines = text.split("\n");
  const indexAt = (offset: number): number => Math.min(note.lineAt(offset), lineCount) - 1;
  const places = Array.from({ length: lineCount }, (): LinePlace => ({ kind: "blank", parent: undefined }));
  const fill = (first: number, last: number, place: Partial<LinePlace>): void => {
    for (let index = first; index <= last; index++) Object.assign(places[index]!, place);
  };
  if (frontmatter) fill(0, indexAt(frontmatter.end - 1), { kind: "properties" });
  note.headings.forEach(({ line, level }, at) => {
    places[line - 1]!.role = `heading ${level}`;
    fill(line, (note.headings[at + 1]?.line ?? lineCount + 1) - 2, { parent: line - 1 });
  });
  const { nodes, comments } = scanLayout(text, markdownStart(text, frontmatter));
  for (const node of [...nodes, ...comments.map((span) => ({ ...span, kind: "comment" }))]) {
    const [first, last] = [indexAt(node.start), indexAt(node.end - 1)];
    const kind = node.kind === "paragraph" && isTable(text, node) ? "table" : node.kind;
    fill(first, last, { kind });
    if (kind !== "paragraph") fill(first + 1, last, { parent: first });
    if (kind === "fenced" || kind === "math") fill(first, last, { joinedUntil: last });
    // Lines that lead to no full stop are more like a list than a sentence.
    for (let at = last, end; kind === "paragraph" && at >= first; at--)
      places[at]!.joinedUntil = end = /[.!?。！？]$/.test(lines[at]!.trimEnd()) ? at : end;
  }
  for (const { line, start, end, markSpan } of note.tasks)
    places[line - 1]!.role = text.slice(start, markSpan.start) + text.slice(markSpan.end, end);
  return places;
}
