import { hasCode, MynoteError } from "../base/errors.ts";
import { readWikilink } from "./link-syntax.ts";
import { parseNote } from "./parse.ts";
import type { Link } from "./types.ts";

const MAX_LINK_LENGTH = 4096;

type LinkText = Pick<Link, "target" | "subpath" | "label">;

/** Reads the inside of a wikilink, such as `Note#Heading|label`. */
function splitLink(inner: string): LinkText | undefined {
  return readWikilink(`[[${inner}]]`, { start: 0, end: inner.length + 4 }, 0);
}

/** Reads a text that is one whole wikilink or embed. */
export function wholeWikilink(text: string): Link | undefined {
  const isWhole = /^!?\[\[[^\n]*$/.test(text) && text.endsWith("]]") && !text.slice(0, -2).includes("]]");
  return isWhole ? readWikilink(text, { start: 0, end: text.length }, 0) : undefined;
}

/** Reads link text in an argument: a wikilink, an embed, a Markdown link, or a wikilink's inside (`isBare`). */
export function readLinkText(text: string): (LinkText & { isBare?: true }) | undefined {
  if (text.length > MAX_LINK_LENGTH) return undefined;
  if (!/^!?\[(?:\[.*\]\]|.*\]\(.*\))$/s.test(text)) {
    const link = splitLink(text);
    return link && { ...link, isBare: true };
  }
  const [link] = parseNote(text).links;
  return link?.start === 0 && link.end === text.length ? link : undefined;
}

/** Whether link text is more than a name: it has a subpath or a label, or is a Markdown link. */
export function hasLinkParts(text: string): boolean {
  return /[#|]|\]\(/.test(text);
}

/** The first part of a file's or folder's name that no link can hold. */
export function linkBreakerIn(name: string): string | undefined {
  return /[#^[\]|]|%%|\u00A0|^\s|\s(?=\.md$|$)/i.exec(name)?.[0];
}

/** Looks up what a text names. A file's own name may hold `#`, `|` or brackets, so it is tried before the link. */
export async function byNameOrLink<Result>(
  text: string,
  lookUp: (name: string, link?: ReturnType<typeof readLinkText>) => Promise<Result>,
): Promise<Result> {
  const link = /[[#|]/.test(text) ? readLinkText(text.trim()) : undefined;
  if (!link?.target || (link.isBare && !/[#|]/.test(text))) return lookUp(text);
  if (!wholeWikilink(text.trim())) {
    try {
      return await lookUp(text);
    } catch (error) {
      const isNoName = link.isBare
        ? hasCode(error, "FILE_NOT_FOUND", "INVALID_PATH")
        : error instanceof MynoteError && error.code !== "AMBIGUOUS";
      if (!isNoName) throw error;
    }
  }
  // With no note to start from, a relative link is looked up by the end of its path.
  return lookUp(link.isBare ? link.target : link.target.replace(/^(\.{0,2}\/)+/, ""), link);
}

/** A text with each wikilink replaced by its label, or else by what it names. */
export function wikilinksAsText(text: string): string {
  return text.replace(/\[\[(?:[^[\]|]*\|)?([^[\]]*)\]\]/g, "$1");
}

/** A text without the marks of a link or of emphasis at its start. The Tasks plugin sorts descriptions by this. */
export function withPlainStart(text: string): string {
  if (!/^[[*=_]/.test(text)) return text;
  return [/^\*\*([^*]+)\*\*/, /^\*([^*]+)\*/, /^==([^=]+)==/, /^__([^_]+)__/, /^_([^_]+)_/].reduce(
    (plain, emphasis) => plain.replace(emphasis, "$1"),
    text.replace(/^\[\[?(?:[^\]|]*\|)?([^\]]*)\]\]?/, "$1"),
  );
}
