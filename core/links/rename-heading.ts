import { countWhile } from "../base/collections.ts";
import { MynoteError } from "../base/errors.ts";
import { parseNote } from "../markdown/parse.ts";
import { holdsPlaceholder } from "../markdown/placeholder.ts";
import { findSection, headingChain, headingLinkText, splitLevel, subpathKind } from "../markdown/section.ts";
import { applySplices } from "../markdown/spans.ts";
import type { Heading, ParsedNote } from "../markdown/types.ts";

export interface HeadingRename {
  readonly from: string;
  readonly to: string;
  readonly line: number;
  /** The note's new text, with its own links not yet rewritten. */
  readonly text: string;
}

export function renameHeadingIn(
  note: ParsedNote,
  path: string,
  name: string,
  newName: string,
): HeadingRename {
  const heading = findSection(note, name, { forWrite: true, path });
  const { level, text: to } = splitLevel(newName);
  if (level && level !== heading.level) {
    throw new MynoteError(
      "INVALID_ARGUMENT",
      `A rename keeps the heading's level, ${heading.level}. Leave out the #s.`,
    );
  }
  const text = applySplices(note.text, [{ ...heading.textSpan, text: to }]);
  const after = parseNote(text).headings;
  const isRight = (old: Heading, index: number): boolean =>
    after[index]?.text === (old === heading ? to : old.text);
  const isOneLine = to !== "" && !/[\r\n]/.test(to) && to.isWellFormed();
  if (!isOneLine || after.length !== note.headings.length || !note.headings.every(isRight)) {
    const message = `"${newName}" would not be read as this heading's text. Give one line of plain text.`;
    throw new MynoteError("INVALID_ARGUMENT", message, { path });
  }
  return { from: heading.text, to, line: heading.line, text };
}

/**
 * Gives the subpath that leads to the same heading as before. It is undefined when the old one still does or
 * never did, and null when none can.
 */
export type HeadingChange = (subpath: string) => string | null | undefined;

/** Compares two versions of a note that have the same outline. Undefined when no heading's text differs. */
export function headingChange(oldText: string, newText: string): HeadingChange | undefined {
  const before = parseNote(oldText).headings;
  const after = before.length > 0 ? parseNote(newText).headings : before;
  if (after.length !== before.length || before.every(({ text }, index) => text === after[index]!.text))
    return undefined;

  const subpathTo = subpathsIn(after);
  return (subpath) => {
    const old = subpathKind(subpath) !== "heading" ? undefined : headingChain(before, subpath);
    if (!old || old.some(({ text }) => holdsPlaceholder(text))) return undefined;
    const chain = old.map((heading) => after[indexIn(before, heading)]!);
    const parts = subpath.split("#").filter(Boolean);
    const respelled = chain.map((heading, index) =>
      heading.text === old[index]!.text ? parts[index]! : inLink(heading),
    );
    const next = subpathTo(chain.at(-1)!, `#${respelled.join("#")}`);
    return next === `#${parts.join("#")}` ? undefined : next;
  };
}

export function indexIn(headings: readonly Heading[], heading: Heading): number {
  return countWhile(headings, ({ start }) => start < heading.start);
}

/** Gives a subpath that leads to one of the headings: `wanted` if that does, and null if none can. */
export function subpathsIn(headings: readonly Heading[]): (target: Heading, wanted: string) => string | null {
  const parents = new Map<Heading, Heading | undefined>();
  headings.forEach((heading, index) => {
    let parent = headings[index - 1];
    while (parent && parent.level >= heading.level) parent = parents.get(parent);
    parents.set(heading, parent);
  });
  return (target, wanted) => {
    const leadsThere = (subpath: string): boolean => headingChain(headings, subpath)?.at(-1) === target;
    if (leadsThere(wanted)) return wanted;
    // Its name may be that of an earlier heading, and then it takes the parents to tell the two apart.
    const ancestry: string[] = [];
    for (let heading: Heading | undefined = target; heading; heading = parents.get(heading))
      if (!holdsPlaceholder(heading.text)) ancestry.unshift(inLink(heading));
    return [-1, -2, 0].map((first) => `#${ancestry.slice(first).join("#")}`).find(leadsThere) ?? null;
  };
}

/** Obsidian compares headings without these characters, which could pair up with others around a link. */
function inLink({ text }: Heading): string {
  return headingLinkText(text.normalize("NFC").replace(/[[\]`$<]/g, " "));
}
