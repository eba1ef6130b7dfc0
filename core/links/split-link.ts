import { readWikilink } from "../markdown/link-syntax.ts";
import type { Reference } from "./rewrite-types.ts";

/** Reads the inside of a wikilink, such as `Note#Heading|label`. */
export function splitLink(inner: string): Reference | undefined {
  return readWikilink(`[[${inner}]]`, { start: 0, end: inner.length + 4 }, 0);
}
