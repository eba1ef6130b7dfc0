import { parseCanvas } from "../markdown/canvas.ts";
import { escapeFor, intoSource } from "../markdown/escapes.ts";
import { wholeWikilink } from "../markdown/link-text.ts";
import type { LooseLink } from "../markdown/loose-links.ts";
import { applySplices } from "../markdown/spans.ts";
import type { Span, Splice, TextKind } from "../markdown/types.ts";
import { fileOf } from "./file-links.ts";
import { encodeDestination } from "./generate.ts";
import { allLinks, linksAfter } from "./note-links.ts";
import { baseBlockSplices, baseSplices, type Literal, type LiteralRewriter } from "./rewrite-base.ts";

/** A link as the resolver takes it. A canvas's file node is a full path, so it starts with `/`. */
export interface Reference {
  readonly target: string;
  /** With its leading `#`. */
  readonly subpath?: string | undefined;
  /** An HTML attribute or a link definition, which other programs read from the note's folder. */
  readonly isUrl?: boolean | undefined;
}

/** Gives what a link must say instead, unencoded, or undefined to leave it. */
export type Rewriter = (link: Reference) => Partial<Reference> | undefined;

/** The new text would not be read back as the same links. */
export class UnwritableLink extends Error {}

const TAKES_A_PATH = /\b(?:link|file|hasLink|image)\($/;

/** Rewrites a file's links, those in comments too, and keeps every other byte. Throws UnwritableLink. */
export function rewriteLinks(kind: TextKind, text: string, rewriter: Rewriter): string {
  const splices = fileSplices(
    kind,
    text,
    (literal) => rewriteLiteral(literal, rewriter),
    (markdown) => noteSplices(markdown, rewriter),
  );
  return applySplices(text, kind === "canvas" ? [...splices, ...fileCardSplices(text, rewriter)] : splices);
}

function noteSplices(text: string, rewriter: Rewriter): Splice[] {
  const splices: Splice[] = [];
  const expected = allLinks(text).map((link): Reference => {
    const isUrl = link.syntax === "html" || link.syntax === "definition";
    const reference = { target: link.target, subpath: link.subpath, isUrl };
    const next = rewriter(reference);
    if (!next) return reference;
    const { target = link.target, subpath = link.subpath } = next;
    if (target !== link.target) splices.push(respell(text, link, link.targetSpan, target));
    if (subpath && subpath !== link.subpath) splices.push(respell(text, link, link.subpathSpan!, subpath));
    return { target, subpath };
  });
  if (splices.length > 0) {
    const links = linksAfter(text, splices, applySplices(text, splices));
    const isRight = ({ target, subpath }: Reference, index: number): boolean =>
      links[index]!.target === target && links[index]!.subpath === subpath;
    if (links.length !== expected.length || !expected.every(isRight)) throw new UnwritableLink();
  }
  return splices;
}

function respell(text: string, link: LooseLink, span: Span, value: string): Splice {
  let written = value;
  if (link.syntax !== "wiki") {
    const opener = text[(link.syntax === "html" ? link.start : link.targetSpan.start) - 1];
    written =
      link.syntax === "html"
        ? encodeAttribute(value, opener, link.keepsSpaces)
        : encodeDestination(value, opener === "<");
    const encodesEverything = /%[c-f][\da-f]%[89ab]/i.test(text.slice(link.targetSpan.start, link.end));
    if (encodesEverything) written = written.replace(/[^\0-~]+/g, encodeURI);
  }
  const quote = link.property === undefined ? undefined : quoteBefore(text, link.start);
  return { start: span.start, end: span.end, text: escapeFor(quote, written) };
}

function encodeAttribute(path: string, opener: string | undefined, keepsSpaces = false): string {
  return path.replace(opener === '"' ? /[%<>\\"|`#?&\s]/g : /[%<>\\"|`#?&\s'=]/g, (character) => {
    if (character === " " && keepsSpaces) return character;
    return character === "&" ? "&amp;" : character === "'" ? "%27" : encodeURIComponent(character);
  });
}

/** A property's link is its whole string, so only spaces part it from the opening quote. */
function quoteBefore(text: string, offset: number): string | undefined {
  let at = offset - 1;
  while (text[at] === " ") at--;
  return text[at];
}

/** A base holds links as `link("Note")`, `file("Note")`, `"[[Note]]"` and the like. */
function rewriteLiteral({ value, lead }: Literal, rewriter: Rewriter): string | undefined {
  const isBare = TAKES_A_PATH.test(lead) && !wholeWikilink(value);
  const written = isBare ? `[[${value}]]` : value;
  const link = wholeWikilink(written);
  const next = link && rewriter({ target: link.target, subpath: link.subpath });
  if (!link || !next) return undefined;
  const splices = [{ ...link.targetSpan, text: next.target ?? link.target }];
  if (link.subpathSpan && next.subpath) splices.push({ ...link.subpathSpan, text: next.subpath });
  const text = applySplices(written, splices);
  return isBare ? text.slice(2, -2) : text;
}

function fileCardSplices(text: string, rewriter: Rewriter): Splice[] {
  return parseCanvas(text).nodes.flatMap((node) => {
    const file = fileOf(node);
    const next = file && rewriter({ target: `/${file.value}`, subpath: node.subpath?.value });
    if (!file || !next) return [];
    const fields = [
      [file, next.target?.replace(/^\//, "")],
      [node.subpath, next.subpath],
    ] as const;
    return fields.flatMap(([field, value]) =>
      field && value !== undefined
        ? [{ start: field.start, end: field.end, text: escapeFor('"', value) }]
        : [],
    );
  });
}

/** Gathers splices from a file's Markdown, which in a canvas is its text cards, and from its bases. */
export function fileSplices(
  kind: TextKind,
  text: string,
  inLiteral: LiteralRewriter,
  inMarkdown: (markdown: string) => Splice[] = () => [],
): Splice[] {
  if (kind === "base") return baseSplices(text, inLiteral);
  if (kind === "note") return [...inMarkdown(text), ...baseBlockSplices(text, inLiteral)];
  return parseCanvas(text).nodes.flatMap(({ text: card }) =>
    card ? intoSource(text, card, fileSplices("note", card.value, inLiteral, inMarkdown)) : [],
  );
}
