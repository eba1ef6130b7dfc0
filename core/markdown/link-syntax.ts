import { decodeString } from "micromark-util-decode-string";
import { orNothing } from "../base/errors.ts";
import { detached } from "../base/text.ts";
import type { Construct } from "./constructs.ts";
import { shift } from "./spans.ts";
import type { Link, Span } from "./types.ts";

/** A link whose place in its note is still to be filled in. */
export type LinkDraft = { -readonly [Key in keyof Link]: Link[Key] };

/** Reads the wikilink at a span of `source`, which itself begins at `base` in the note. */
export function readWikilink(source: string, { start, end }: Span, base: number): LinkDraft | undefined {
  const embed = source[start] === "!";
  const innerStart = start + (embed ? 3 : 2);
  const inner = source.slice(innerStart, end - 2);
  const pipe = inner.indexOf("|");
  let written = pipe < 0 ? inner : inner.slice(0, pipe);
  if (written.endsWith("\\")) written = written.slice(0, -1);
  const link = draft("wiki", embed, shift({ start, end }, base), written, base + innerStart, cleanTarget);
  if (link && pipe >= 0) link.label = detached(inner.slice(pipe + 1).trim());
  return link;
}

/** Reads a Markdown link or image; undefined when it does not lead into the vault. */
export function readMarkdownLink(source: string, construct: Construct, base: number): LinkDraft | undefined {
  const { destination, start, resourceStart = 0 } = construct;
  if (!destination) return undefined;
  const written = source.slice(destination.start, destination.end);
  if (written.includes(":") && !/^\.\.?\//.test(written)) return undefined;
  const embed = construct.kind === "image";
  const decodable = decodeUri(written) !== undefined;
  if (!decodable && !embed) return undefined;
  const link = draft("markdown", embed, shift(construct, base), written, base + destination.start, (part) => {
    const unescaped = decodeString(part);
    return cleanTarget((decodable && decodeUri(unescaped)) || unescaped);
  });
  const label = source.slice(start + (embed ? 2 : 1), resourceStart - 1);
  if (link && label) link.label = detached(label);
  return link;
}

function draft(
  syntax: Link["syntax"],
  embed: boolean,
  { start, end }: Span,
  written: string,
  writtenStart: number,
  decode: (part: string) => string,
): LinkDraft | undefined {
  // In a Markdown destination, the `#` of `&#39;` starts no subpath.
  const hash = syntax === "wiki" ? written.indexOf("#") : written.search(/(?<!&)#|#(?!\w{1,8};)/);
  const path = hash < 0 ? written : written.slice(0, hash);
  const target = detached(decode(path));
  if (!target && hash < 0) return undefined;
  const targetStart = writtenStart + path.length - path.trimStart().length;
  const targetSpan = { start: targetStart, end: targetStart + path.trim().length };
  const link: LinkDraft = { start, end, syntax, embed, target, targetSpan, line: 0, commented: false };
  if (hash >= 0) {
    link.subpath = detached(decode(written.slice(hash)));
    link.subpathSpan = { start: writtenStart + hash, end: writtenStart + written.trimEnd().length };
  }
  return link;
}

export function cleanTarget(part: string): string {
  return /[^ -~]/.test(part) ? part.replaceAll("\u00a0", " ").trim().normalize("NFC") : part.trim();
}

/** What may open a destination, a definition or an HTML tag, in which a mere space changes how a wikilink is read. */
export const MAY_ENCLOSE = /\]\(|\]:|</;

/** True for a wikilink's target that is read as it is written, and has no sign that could pair with one outside it. */
export function isPlainTarget(written: string): boolean {
  return /^[^[\]|#^\\`$%<>&"'()=:\p{Cc}]+$/u.test(written) && cleanTarget(written) === written;
}

function decodeUri(text: string): string | undefined {
  return orNothing(() => decodeURI(text));
}

/** It ends before anything that could open a link, a string or an escape. */
const WEB_ADDRESS = /https?:\/\/[^\s"'`<>()[\]\\]*/g;

/** An address names no file of the vault and tells nothing of a note's subject, yet often holds a common word. */
export function withoutWebAddresses(text: string): string {
  return text.includes("://") ? text.replace(WEB_ADDRESS, "") : text;
}
