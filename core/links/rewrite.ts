import { parseCanvas } from "../markdown/canvas.ts";
import { parseNote } from "../markdown/parse.ts";
import { applySplices } from "../markdown/splice.ts";
import type { Link, ParsedNote, Span, Splice } from "../markdown/types.ts";
import { fileOf } from "./file-links.ts";
import { encodeDestination } from "./generate.ts";
import { escapeFor, intoSource } from "./quoting.ts";
import { baseSplices } from "./rewrite-base.ts";
import { type Reference, type Rewriter, UnwritableLink } from "./rewrite-types.ts";

const SPLICERS = { note: noteSplices, canvas: canvasSplices, base: baseSplices };

/** Rewrites a file's links, those in comments too, and keeps every other byte. Throws UnwritableLink. */
export function rewriteLinks(kind: keyof typeof SPLICERS, text: string, rewriter: Rewriter): string {
  return applySplices(text, SPLICERS[kind](text, rewriter));
}

function noteSplices(text: string, rewriter: Rewriter): Splice[] {
  const note = parseNote(text);
  const splices: Splice[] = [];
  const expected = note.links.map((link): Reference => {
    const { target = link.target, subpath = link.subpath } = rewriter(link) ?? {};
    if (target !== link.target) splices.push(respell(text, link, link.targetSpan, target));
    if (subpath && subpath !== link.subpath) splices.push(respell(text, link, link.subpathSpan!, subpath));
    return { target, subpath };
  });
  if (splices.length > 0) {
    const { links } = parseNote(applySplices(text, splices));
    const isRight = ({ target, subpath }: Reference, index: number): boolean =>
      links[index]!.target === target && links[index]!.subpath === subpath;
    if (links.length !== expected.length || !expected.every(isRight)) throw new UnwritableLink();
  }
  return [...splices, ...baseBlockSplices(note, rewriter)];
}

function respell(text: string, link: Link, span: Span, value: string): Splice {
  let written = value;
  if (link.syntax === "markdown") {
    written = encodeDestination(value, text[link.targetSpan.start - 1] === "<");
    const encodesEverything = /%[c-f][\da-f]%[89ab]/i.test(text.slice(link.targetSpan.start, link.end));
    if (encodesEverything) written = written.replace(/[^\0-~]+/g, encodeURI);
  }
  const quote = link.property === undefined ? undefined : quoteBefore(text, link.start);
  return { start: span.start, end: span.end, text: escapeFor(quote, written) };
}

/** A property's link is its whole string, so only spaces part it from the opening quote. */
function quoteBefore(text: string, offset: number): string | undefined {
  let at = offset - 1;
  while (text[at] === " ") at--;
  return text[at];
}

function baseBlockSplices(note: ParsedNote, rewriter: Rewriter): Splice[] {
  if (!/[`~][ \t]*base/.test(note.text)) return [];
  return note.regions.flatMap(({ fence }) => {
    if (fence?.info !== "base") return [];
    const { start, end } = fence.content;
    // In a callout, the quote markers become indentation of the same length.
    const yaml = note.text.slice(start, end).replace(/^[ \t>]+/gm, (prefix) => prefix.replaceAll(">", " "));
    return baseSplices(yaml, rewriter).map((splice) => ({
      ...splice,
      start: start + splice.start,
      end: start + splice.end,
    }));
  });
}

function canvasSplices(text: string, rewriter: Rewriter): Splice[] {
  return parseCanvas(text).nodes.flatMap((node) => {
    if (node.text) return intoSource(text, node.text, noteSplices(node.text.value, rewriter));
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
