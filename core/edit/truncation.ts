import { MynoteError } from "../errors.ts";
import { jsonBytes } from "../json.ts";
import { PAGE_BYTES } from "../limits.ts";

type Part = "note" | "section" | "block" | "line";

/** How much of a text counts as its start, and as its end. */
const EDGE_CHARS = 1000;

/**
 * Text that is longer than one reply is read in pages. Replacing it with what fits in one reply, or with its
 * own start and not its end, is most often an agent writing back the only pages that it saw.
 */
export function refuseTruncation(old: string, content: string, what: Part): void {
  if (jsonBytes(old) <= PAGE_BYTES) return;
  if (jsonBytes(content) <= PAGE_BYTES || dropsEnd(old, content)) throw wouldTruncate(old, content, what);
}

function dropsEnd(old: string, content: string): boolean {
  if (old.length - content.length < EDGE_CHARS) return false;
  const unused = new Map<string, number>();
  for (const line of content.split(/\r?\n/)) unused.set(line, (unused.get(line) ?? 0) + 1);
  // Each new line vouches for one old line, so a line that repeats cannot stand in for the end.
  const lines = old.split(/\r?\n/).map((line) => {
    const left = unused.get(line) ?? 0;
    unused.set(line, left - 1);
    return { length: line.length, isKept: left > 0 };
  });
  const mostlyKept = (from: typeof lines): boolean => {
    let [seen, kept] = [0, 0];
    for (const { length, isKept } of from) {
      if (seen >= EDGE_CHARS) break;
      seen += length;
      if (isKept) kept += length;
    }
    return kept * 2 > seen;
  };
  return mostlyKept(lines) && !mostlyKept(lines.toReversed());
}

export function wouldTruncate(old: string, content: string, what: Part): MynoteError {
  return new MynoteError(
    "WOULD_TRUNCATE",
    `The ${what} is longer than one reply (${Buffer.byteLength(old)} bytes) and the new text is shorter (${Buffer.byteLength(content)} bytes), so text that was never read could be lost. Edit only the part that changes or, to shorten it on purpose, use write_note with force.`,
  );
}
