import { htmlBlockNames, htmlRawNames } from "micromark-util-html-tag-name";
import type { Micromark } from "./constructs.ts";
import { matchAt } from "./spans.ts";

// What a line can start with, once its indent and the markers of its quotes and lists are taken. All are sticky.
export const RULE = /(?:\*[ \t]*\*[ \t]*\*[* \t]*|-[ \t]*-[ \t]*-[- \t]*|_[ \t]*_[ \t]*_[_ \t]*)(?:\r?\n|$)/y;
export const UNDERLINE = /(?:=+|-+)[ \t]*(?:\r?\n|$)/y;
export const ATX = /#{1,6}(?=[ \t\n]|\r\n|$)/y;
export const FENCE = /`{3,}(?=[^`\n]*(?:\n|$))|~{3,}/y;
export const CLOSING_FENCE = /(`+|~+)[ \t]*(?:\r?\n|$)/y;
/** A fence's marks and info, behind the markers of any further quotes and lists. */
export const NESTED_FENCE = /[-+*\d.)> \t]*(`{3,}(?=[^`\n]*(?:\n|$))|~{3,})(.*)/y;
export const ITEM_MARKER = /(?:[-+*]|\d{1,9}[.)])(?=[ \t\n]|\r\n|$)/y;
export const FOOTNOTE_MARKER = /\[\^([^\s[\]]{1,999})\]:/y;
export const BLANK_REST = /[ \t]*(?:\r?\n|$)/y;
export const COMMENT_OPENER = /%%[^%\n]*(?:\n|$)/y;
export const SECRET_TITLE = /\[![ \t]*secret[ \t]*[\]|]/iy;

/** A tag as people usually write it: on one line, with simple attributes. */
export const PLAIN_TAG =
  /<(?:[a-z][a-z\d-]*(?: +[a-z][\w-]*(?:="[^"\n]*"|='[^'\n]*'|=\w+)?){0,50} *\/?|\/[a-z][a-z\d-]*)>/iy;

const TAG_NAME = /^<(\/?)([a-z][a-z\d-]*)(?=[ \t>]|(\/>)|$)/i;

/** What ends an HTML block: the line that matches, or a blank line. */
export type HtmlEnd = RegExp | "blank";

/** Says how the HTML block that a line opens will end; undefined when it opens none. */
export function htmlBlockEnd(line: string, inParagraph: boolean, micromark: Micromark): HtmlEnd | undefined {
  if (line.startsWith("<!--")) return /-->/;
  if (line.startsWith("<?")) return /\?>/;
  if (line.startsWith("<![CDATA[")) return /\]\]>/;
  if (/^<![a-z]/i.test(line)) return />/;
  const [, closing, written, selfClosing] = TAG_NAME.exec(line) ?? [];
  if (!written) return undefined;
  const name = written.toLowerCase();
  if (!closing && !selfClosing && htmlRawNames.includes(name)) return /<\/(?:pre|script|style|textarea)>/i;
  if (htmlBlockNames.includes(name)) return "blank";
  // Any other tag opens a block only when it is alone on its line.
  const content = line.trimEnd();
  if (inParagraph || !content.endsWith(">")) return undefined;
  const plain = matchAt(PLAIN_TAG, line, 0);
  const alone = plain ? /^[ \t]*$/.test(line.slice(plain[0].length)) : micromark.startsHtmlBlock(line);
  return alone ? "blank" : undefined;
}
