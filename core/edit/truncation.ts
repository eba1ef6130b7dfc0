import { MynoteError } from "../errors.ts";
import { jsonBytes } from "../json.ts";
import { PAGE_BYTES } from "../limits.ts";

type Part = "note" | "section" | "block" | "line";

/**
 * Text that is longer than one reply is read in pages. Replacing it with what fits in one reply is most
 * often an agent writing back the only page that it saw.
 */
export function refuseTruncation(old: string, content: string, what: Part): void {
  if (jsonBytes(content) <= PAGE_BYTES && jsonBytes(old) > PAGE_BYTES)
    throw wouldTruncate(old, content, what);
}

export function wouldTruncate(old: string, content: string, what: Part): MynoteError {
  return new MynoteError(
    "WOULD_TRUNCATE",
    `The ${what} is longer than one reply (${Buffer.byteLength(old)} bytes) and the new text is not (${Buffer.byteLength(content)} bytes), so text that was never read could be lost. Edit only the part that changes or, to shorten it on purpose, use write_note with force.`,
  );
}
