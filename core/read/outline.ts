import { within } from "../base/json.ts";
import { clip } from "../base/text.ts";
import type { Heading } from "../markdown/types.ts";

const HEADING_LENGTH = 200;

export interface OutlineEntry {
  readonly level: number;
  readonly text: string;
  readonly line: number;
}

export function outlineEntry({ level, text, line }: Heading): OutlineEntry {
  return { level, text: clip(text, HEADING_LENGTH), line };
}

/** As many headings as fit, in order. Deeper levels are the first to go, so that it still spans the note. */
export function briefOutline(headings: readonly Heading[], maxBytes: number): OutlineEntry[] {
  function* shallowestFirst(): Iterable<OutlineEntry> {
    for (let level = 1; level <= 6; level++) {
      for (const heading of headings) if (heading.level === level) yield outlineEntry(heading);
    }
  }
  return within(shallowestFirst(), maxBytes).sort((a, b) => a.line - b.line);
}
