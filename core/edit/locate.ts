import { MynoteError } from "../base/errors.ts";
import type { Note } from "../vault/types.ts";
import { findSimilar } from "./fuzzy.ts";
import { countNewlines } from "./lines.ts";
import { DEFAULT_FUZZY_THRESHOLD, MAX_FUZZY_LENGTH } from "./replace.ts";

/** The line where a text first occurs, whatever its case, width and spacing; else that of the most similar. */
export function lineOfText({ path, parsed }: Pick<Note, "path" | "parsed">, text: string): number {
  // Folding moves offsets, but keeps every line ending.
  const fold = (source: string): string => source.normalize("NFKC").toLowerCase();
  const note = fold(parsed.text);
  const [best] = findSimilar(note, fold(text).trim().slice(0, MAX_FUZZY_LENGTH), DEFAULT_FUZZY_THRESHOLD);
  if (best) return countNewlines(note.slice(0, best.start)) + 1;
  throw new MynoteError("TEXT_NOT_FOUND", `Nothing in ${path} is like that text. Try fewer words.`, { path });
}
