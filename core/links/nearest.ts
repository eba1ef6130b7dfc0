// What a link that leads nowhere may have meant.
import { distance } from "fastest-levenshtein";
import { nameOf, withoutNoteExtension } from "../base/paths.ts";
import { compareText, escapeRegExp } from "../base/text.ts";
import { isDrawing } from "../markdown/plugin-notes.ts";
import { headingLinkText, nearHeadings, resolveSubpath, subpathKind } from "../markdown/section.ts";
import type { ParsedNote } from "../markdown/types.ts";

/** A name may be wrong in one of this many letters. */
const LETTERS_PER_SLIP = 4;
const MAX_SLIPS = 3;

export interface Near {
  readonly name: string;
  /** Only its folder, case, spaces or punctuation differ, and no other name fits as well. */
  readonly isSure: boolean;
}

function letters(name: string): string {
  return name
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[\s\p{Pd}_.,:;!?'’"()]/gu, "");
}

/** Two letters in the wrong order are one slip. */
function slipsBetween(a: string, b: string): number {
  const sorted = (text: string): string => text.split("").sort().join("");
  const slips = distance(a, b);
  return slips === 2 && sorted(a) === sorted(b) ? 1 : slips;
}

/** Gives a search among names. One with other digits never fits, since that is another day or chapter. */
function nearestAmong(
  names: Iterable<string>,
  keyOf: (name: string) => string,
): (wanted: string) => Near | undefined {
  const digitsOf = (key: string): string => key.replace(/\D/g, "");
  const keyed = Array.from(names, (name) => ({ name, key: keyOf(name) }));
  return (wanted) => {
    const own = keyOf(wanted);
    const allowed = Math.min(Math.ceil((own.length - 2) / LETTERS_PER_SLIP), MAX_SLIPS);
    const [best, second] = keyed
      .filter(({ key }) => own !== "" && Math.abs(key.length - own.length) <= allowed)
      .map(({ name, key }) => ({ name, key, slips: slipsBetween(key, own) }))
      .filter(({ key, slips }) => slips <= allowed && digitsOf(key) === digitsOf(own))
      .sort((a, b) => a.slips - b.slips || compareText(a.name, b.name));
    return best && { name: best.name, isSure: best.slips === 0 && second?.slips !== 0 };
  };
}

/** Gives a search for the path whose file name is nearest to a link's target. */
export function nearestFile(paths: Iterable<string>): (target: string) => Near | undefined {
  return nearestAmong(paths, (path) => letters(withoutNoteExtension(nameOf(path))));
}

/** The heading or block of a note that is nearest to a subpath, as a subpath. */
export function nearestPart(note: ParsedNote, subpath: string): Near | undefined {
  if (subpathKind(subpath) === "block")
    return nearestAmong(
      note.blocks.map(({ id }) => `#^${id}`),
      letters,
    )(subpath);
  const text = subpath.slice(subpath.lastIndexOf("#") + 1);
  const subpathOf = (heading: { text: string }): string => `#${headingLinkText(heading.text)}`;
  const near = nearestAmong(note.headings.map(subpathOf), (name) => letters(name.slice(1)))(`#${text}`);
  const [loose] = near ? [] : nearHeadings(note, text);
  return loose ? { name: subpathOf(loose), isSure: false } : near;
}

/** Whether a link into a note asks for a heading or block that is not there. */
export function lacksPart(note: ParsedNote, subpath: string | undefined): boolean {
  // Links to footnotes are not checked, and a drawing's plugin has subpaths of its own.
  if (!subpath || /^#*$/.test(subpath) || subpathKind(subpath) === "footnote") return false;
  if (resolveSubpath(note, subpath) || isDrawing(note)) return false;
  if (subpathKind(subpath) !== "block") return true;
  // Real vaults link to ids that end any line of a block, even with no space before them. Those are not reported.
  const ids = note.text.matchAll(new RegExp(`(?<!#)${escapeRegExp(subpath.slice(1))}[ \\t]*$`, "gim"));
  return [...ids].every(({ index }) => note.regions.some(({ start, end }) => start <= index && index < end));
}
