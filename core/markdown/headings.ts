import { findConstructs } from "./constructs.ts";
import { Micromark } from "./micromark.ts";
import { mergeSpans } from "./spans.ts";
import { applySplices } from "./splice.ts";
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

/** The heading that each part of `#A#B` names; undefined when one is missing. */
export function headingChain(headings: readonly Heading[], subpath: string): Heading[] | undefined {
  const keys = subpath.split("#").filter(Boolean).map(headingKey);
  const chain: Heading[] = [];
  for (const heading of headings) {
    if (heading.level <= (chain.at(-1)?.level ?? 0) || headingKey(heading.text) !== keys[chain.length])
      continue;
    if (chain.push(heading) === keys.length) return chain;
  }
  return undefined;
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
