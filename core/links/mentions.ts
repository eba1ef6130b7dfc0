import { forEachInSlices, sortInSlices } from "../base/slices.ts";
import { escapeRegExp } from "../base/text.ts";
import { parseNote } from "../markdown/parse.ts";
import { notPlainText } from "../markdown/structure.ts";
import type { Span } from "../markdown/types.ts";
import type { Note } from "../vault/types.ts";
import type { VaultFiles } from "../vault/vault.ts";
import { byPlace, Place } from "./file-links.ts";

/** A letter or digit of a script that sets words apart. Others, and Korean with its particles, match anywhere. */
const WORD_CHARACTER = String.raw`(?![\p{scx=Han}\p{scx=Hira}\p{scx=Kana}\p{sc=Hang}\p{sc=Thai}\p{sc=Laoo}\p{sc=Khmr}\p{sc=Mymr}])[\p{L}\p{M}\p{N}]`;
const EDGE = `(?!(?<=${WORD_CHARACTER})${WORD_CHARACTER})`;

/** The lines of other notes that name a note, by its title or an alias, in plain text. */
export async function unlinkedMentions(vault: VaultFiles, note: Note): Promise<Place[]> {
  const pattern = namesPattern(namesOf(note));
  const places: Place[] = [];
  await forEachInSlices(await vault.notes({ withExcluded: true }), (other) => {
    if (other.path === note.path || other.text.search(pattern) < 0) return;
    for (const place of mentionsIn(other, pattern)) places.push(place);
  });
  return sortInSlices(places, byPlace);
}

export function namesOf(note: Note): string[] {
  return [note.title, ...note.parsed.aliases].map((name) => name.trim()).filter(Boolean);
}

/** Finds each of some names as whole words, in any letter case and Unicode form, the longest first. */
export function namesPattern(names: readonly string[]): RegExp {
  const spellings = [...new Set(names.flatMap((name) => [name.normalize("NFC"), name.normalize("NFD")]))];
  const choices =
    spellings
      .sort((a, b) => b.length - a.length)
      .map(escapeRegExp)
      .join("|") || "(?!)";
  // The names come first, which is far quicker than asking for an edge at every letter.
  // A combining mark makes another letter: か is not in a decomposed が.
  return new RegExp(String.raw`(?=${choices})${EDGE}(?:${choices})${EDGE}(?![\u3099\u309A])`, "giu");
}

function mentionsIn(note: Note, pattern: RegExp): Place[] {
  const places: Place[] = [];
  // Not `note.parsed`, which for a common word would keep the spans of half the vault.
  const parsed = parseNote(note.text);
  let covered: Span[] | undefined;
  let next = 0;
  for (const { index } of note.text.matchAll(pattern)) {
    covered ??= notPlainText(parsed);
    while (next < covered.length && covered[next]!.end <= index) next++;
    if (next < covered.length && covered[next]!.start <= index) continue;
    const line = parsed.lineAt(index);
    if (places.at(-1)?.line !== line) places.push(new Place(note.path, line, note.text, index));
  }
  return places;
}
