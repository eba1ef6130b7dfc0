import { distance } from "fastest-levenshtein";
import { addItem, countWhile, getOrAdd } from "../base/collections.ts";
import { MynoteError } from "../base/errors.ts";
import { findConstructs, Micromark } from "./constructs.ts";
import { applySplices, mergeSpans } from "./spans.ts";
import type { Block, Heading, ParsedNote } from "./types.ts";

/** The form in which Obsidian compares a link's subpath with a heading. */
export function headingKey(text: string): string {
  return collapse(text.normalize("NFC").replace(/[!"#$%&()*+,./:;<=>?@[\\\]^`{|}~]/g, " ")).toLowerCase();
}

/** A heading's text as Obsidian writes it after the `#` of a link. */
export function headingLinkText(text: string): string {
  return collapse(text.replace(/[:#|^\\]|%%|\[\[|\]\]/g, " "));
}

/** A heading's text without what Obsidian does not show: HTML tags, comments and the targets of labelled links. */
export function visibleText(text: string): string {
  if (!/[<[%]/.test(text)) return text;
  const unseen = findConstructs(text, new Micromark()).flatMap(({ kind, start, end, resourceStart }) =>
    kind === "html" || resourceStart !== undefined ? [{ start: resourceStart ?? start, end, text: "" }] : [],
  );
  return collapse(applySplices(text, mergeSpans(unseen)).replace(/%%[^%]*%%|(?<=\[\[)[^[\]|]*\|/g, ""));
}

const DEEPEST_LEVEL = 6;
/** Kept so that following many links into one note stays linear. */
const outlines = new WeakMap<readonly Heading[], Map<string, Heading[]>>();

/** The headings by level and key. */
function outlineOf(headings: readonly Heading[]): Map<string, Heading[]> {
  const outline = new Map<string, Heading[]>();
  for (const heading of headings) addItem(outline, heading.level + headingKey(heading.text), heading);
  return outline;
}

/** The heading that each part of `#A#B` names: the first that is later and deeper than the last. */
export function headingChain(headings: readonly Heading[], subpath: string): Heading[] | undefined {
  const outline = getOrAdd(outlines, headings, outlineOf);
  const chain: Heading[] = [];
  for (const key of subpath.split("#").filter(Boolean).map(headingKey)) {
    const last = chain.at(-1) ?? { level: 0, start: -1 };
    let next: Heading | undefined;
    for (let level = last.level + 1; level <= DEEPEST_LEVEL; level++) {
      const namesakes = outline.get(level + key) ?? [];
      const first = namesakes[countWhile(namesakes, ({ start }) => start <= last.start)];
      if (first && (!next || first.start < next.start)) next = first;
    }
    if (!next) return undefined;
    chain.push(next);
  }
  return chain.length > 0 ? chain : undefined;
}

/** What a link's subpath names: `#^id` a block, `#[^1]` a footnote, and any other a heading. */
export function subpathKind(subpath: string): "block" | "footnote" | "heading" {
  return subpath.startsWith("#^") ? "block" : subpath.startsWith("#[^") ? "footnote" : "heading";
}

/** The heading or block that a link's subpath (`#A#B` or `#^id`) leads to. */
export function resolveSubpath(note: ParsedNote, subpath: string): Heading | Block | undefined {
  if (!subpath.startsWith("#^")) return headingChain(note.headings, subpath)?.at(-1);
  const id = subpath.slice(2).toLowerCase();
  return note.blocks.find((block) => block.id.toLowerCase() === id);
}

function collapse(text: string): string {
  return text.replace(/\s+/g, " ").trim();
}

export interface FindOptions {
  /** Refuses a name that fits several places, where a read takes the first. */
  readonly forWrite?: boolean;
  /** The note's path, for the details of an error. */
  readonly path?: string;
}

/** The most headings or ids that an error lists. */
const MAX_LISTED = 100;
const MAX_NAME_LENGTH = 2000;
const MAX_NEAR = 5;
/** A shorter name that ends in `…` was not cut short by us. */
const MIN_CLIPPED_LENGTH = 60;

/** Punctuation that tells `C#` from `C++`, and `< 5` from `> 5`. */
const TELLING_SIGNS = /(?<=[a-z])[+#]+(?![a-z\d+#])|[<>](?==? ?\d)/gi;

type KeyOf = (text: string, isHeading?: boolean) => string;

/** From strict to loose. The first under which anything fits decides. */
const COMPARISONS: readonly KeyOf[] = [
  (text) => text.normalize("NFC"),
  (text) => text.normalize("NFKC").replace(/\s+/g, " ").toLowerCase(),
  looseKey,
  // A name may leave out a heading's emoji, brackets and block id, but `✅ Ideas` is not `❌ Ideas`.
  (text, isHeading) => looseKey(isHeading ? undecorated(text) : text),
  (text, isHeading) => looseKey(isHeading ? visibleText(text) : text),
  (text, isHeading) => looseKey(isHeading ? undecorated(visibleText(text)) : text),
];

function undecorated(text: string): string {
  return text.replace(/\s\^[a-z\d-]+$|(?![\0-~])[\p{S}\p{P}\p{Cf}\ufe0f]|_/giu, " ");
}

function looseKey(text: string): string {
  const narrow = text.normalize("NFKC");
  const key = headingKey(narrow);
  return key && key + (narrow.match(TELLING_SIGNS)?.join("") ?? "");
}

/** Every heading that `Heading`, `## Heading`, `Parent > Child` or `Parent::Child` fits best. */
export function matchSections({ headings }: ParsedNote, name: string): Heading[] {
  const whole = name.trim();
  const separators = whole.length > MAX_NAME_LENGTH ? [] : [...whole.matchAll(/::|>/g)];
  for (const keyOf of COMPARISONS) {
    const fits = fitting(headings, whole, keyOf);
    const byWholeName = headings.filter((heading) => fits(heading, 0, whole.length));
    if (byWholeName.length > 0) return byWholeName;
    const byPath = matchPath(headings, whole.length, separators, fits);
    if (byPath.length > 0) return byPath;
  }
  return [];
}

/** Parts a name such as `## Heading` into its level, if it has one, and its text. */
export function splitLevel(name: string): { level: number | undefined; text: string } {
  const written = name.trim();
  const level = /^#{1,6}(?=\s|$)/.exec(written)?.[0].length;
  return { level, text: written.slice(level).trim() };
}

/** Whether a name is a long heading as an outline shows it, cut short with `…`. */
export function isClipOf(name: string, { text }: Heading): boolean {
  return name.length >= MIN_CLIPPED_LENGTH && name.endsWith("…") && text.startsWith(name.slice(0, -1));
}

/** The headings that hold a text, are part of it, or differ from it by a slip or two. The nearest come first. */
export function nearHeadings({ headings }: ParsedNote, text: string): Heading[] {
  const keyOf = (name: string): string => headingKey(undecorated(visibleText(name).normalize("NFKC")));
  const wanted = keyOf(text);
  return headings
    .flatMap((heading) => {
      const key = keyOf(heading.text);
      const [short, long] = key.length < wanted.length ? [key, wanted] : [wanted, key];
      const extra = long.length - short.length;
      if (short === long || (short.length > 1 && long.includes(short))) return [{ heading, edits: extra }];
      const allowed = Math.ceil(short.length / 4);
      const edits = short.length > 2 && extra <= allowed ? distance(short, long) : Infinity;
      return edits <= allowed ? [{ heading, edits }] : [];
    })
    .sort((a, b) => a.edits - b.edits)
    .slice(0, MAX_NEAR)
    .map(({ heading }) => heading);
}

/** Throws HEADING_NOT_FOUND with the note's headings, or AMBIGUOUS with the candidates and their lines. */
export function findSection(note: ParsedNote, name: string, { forWrite, path }: FindOptions = {}): Heading {
  const matches = matchSections(note, name);
  const [first] = matches;
  if (!first) {
    const advice = note.headings.length > 0 ? "Use one of the listed headings." : "The note has no headings.";
    throw new MynoteError("HEADING_NOT_FOUND", `No heading matches "${name}". ${advice}`, {
      ...(path && { path }),
      headings: note.headings.slice(0, MAX_LISTED).map(({ level, text }) => `${"#".repeat(level)} ${text}`),
    });
  }
  if (forWrite && matches.length > 1) {
    const candidates = matches
      .slice(0, MAX_LISTED)
      .map((heading) => ({ heading: headingPath(note, heading), line: heading.line }));
    throw new MynoteError(
      "AMBIGUOUS",
      `"${name}" fits ${matches.length} headings, at lines ${lineNumbers(candidates)}. ` +
        'Name one as "Parent > Child" or with its #s, or edit by line.',
      { ...(path && { path }), candidates },
    );
  }
  return first;
}

/** A heading's name with those of its parents: `Parent > Child`. */
function headingPath({ headings }: ParsedNote, heading: Heading): string {
  return headings
    .filter(({ start, sectionEnd }) => start <= heading.start && heading.start < sectionEnd)
    .map(({ text }) => text)
    .join(" > ");
}

/** Takes `id`, `^id` or `#^id`, in any case. Throws BLOCK_NOT_FOUND with the note's ids, or AMBIGUOUS. */
export function findBlock(note: ParsedNote, id: string, { forWrite, path }: FindOptions = {}): Block {
  const wanted = id.trim().replace(/^#?\^/, "");
  const matches = note.blocks.filter((block) => block.id.toLowerCase() === wanted.toLowerCase());
  const [first] = matches;
  if (!first) {
    const advice = note.blocks.length > 0 ? "Use one of the listed ids." : "The note has no block ids.";
    throw new MynoteError("BLOCK_NOT_FOUND", `No block has the id ^${wanted}. ${advice}`, {
      ...(path && { path }),
      blocks: note.blocks.slice(0, MAX_LISTED).map((block) => block.id),
    });
  }
  if (forWrite && matches.length > 1) {
    const candidates = matches.slice(0, MAX_LISTED).map((block) => ({ block: block.id, line: block.line }));
    throw new MynoteError(
      "AMBIGUOUS",
      `${matches.length} blocks have the id ^${wanted}, at lines ${lineNumbers(candidates)}. Edit by line instead.`,
      { ...(path && { path }), candidates },
    );
  }
  return first;
}

function lineNumbers(candidates: readonly { line: number }[]): string {
  return candidates.map(({ line }) => line).join(", ");
}

/** Whether a heading fits the part of the name between two offsets. */
type Fits = (heading: Heading, start: number, end: number) => boolean;

function fitting(headings: readonly Heading[], name: string, keyOf: KeyOf): Fits {
  const keys = new Map(headings.map((heading) => [heading, keyOf(heading.text, true)]));
  const parts = new Map<number, { text: string; key: string; level: number | undefined }>();
  return (heading, start, end) => {
    const slot = start * (name.length + 1) + end;
    let part = parts.get(slot);
    if (!part) {
      const { level, text } = splitLevel(name.slice(start, end));
      // Punctuation alone has an empty loose key, which must not fit other punctuation.
      parts.set(slot, (part = { text, key: keyOf(text) || text, level }));
    }
    if ((part.level ?? heading.level) !== heading.level) return false;
    return (keys.get(heading) || heading.text) === part.key || isClipOf(part.text, heading);
  };
}

/**
 * Any separator may instead be part of a heading's own text, so every way of reading the name is followed.
 * A path may skip levels, but one that skips none is preferred.
 */
function matchPath(
  headings: readonly Heading[],
  length: number,
  separators: RegExpExecArray[],
  fits: Fits,
): Heading[] {
  const direct: Heading[] = [];
  const skipping: Heading[] = [];
  if (separators.length === 0 || separators.length > 20) return direct;
  /** For each enclosing heading, the offsets where the rest of the name may start, and whether none was skipped. */
  const parents: { level: number; rests: Map<number, boolean> }[] = [];
  for (const heading of headings) {
    while ((parents.at(-1)?.level ?? 0) >= heading.level) parents.pop();
    const inherited = parents.at(-1)?.rests ?? new Map<number, boolean>();
    const rests = new Map([...inherited.keys()].map((start) => [start, false]));
    for (const [start, isDirect] of [[0, true] as const, ...inherited]) {
      if (start > 0 && fits(heading, start, length)) (isDirect ? direct : skipping).push(heading);
      for (const { index, 0: separator } of separators) {
        const rest = index + separator.length;
        if (index > start && fits(heading, start, index))
          rests.set(rest, isDirect || rests.get(rest) === true);
      }
    }
    parents.push({ level: heading.level, rests });
  }
  return [...new Set(direct.length > 0 ? direct : skipping)];
}
