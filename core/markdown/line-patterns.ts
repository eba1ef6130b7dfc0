// What a line can start with, once its indent and the markers of its quotes and lists are taken. All are sticky.
export const RULE = /(?:\*[ \t]*\*[ \t]*\*[* \t]*|-[ \t]*-[ \t]*-[- \t]*|_[ \t]*_[ \t]*_[_ \t]*)(?:\r?\n|$)/y;
export const UNDERLINE = /(?:=+|-+)[ \t]*(?:\r?\n|$)/y;
export const ATX = /#{1,6}(?=[ \t\n]|\r\n|$)/y;
export const FENCE = /`{3,}(?=[^`\n]*(?:\n|$))|~{3,}/y;
export const CLOSING_FENCE = /(`+|~+)[ \t]*(?:\r?\n|$)/y;
export const ITEM_MARKER = /(?:[-+*]|\d{1,9}[.)])(?=[ \t\n]|\r\n|$)/y;
export const FOOTNOTE_MARKER = /\[\^([^\s[\]]{1,999})\]:/y;
export const BLANK_REST = /[ \t]*(?:\r?\n|$)/y;
export const COMMENT_OPENER = /%%[^%\n]*(?:\n|$)/y;
export const SECRET_TITLE = /\[![ \t]*secret[ \t]*[\]|]/iy;
