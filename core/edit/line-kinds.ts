/** A list item's indentation, marker and the space after it. */
export const LIST_MARKER = /^[ \t]*(?:[-*+]|\d{1,9}[.)])(?:[ \t]+|$)/;
export const RULE = /^ {0,3}([-*_])(?:[ \t]*\1){2,}[ \t]*$/;
export const ATX_HEADING = /^ {0,3}#{1,6}(?:[ \t]|$)/;
export const TABLE_ROW = /^[ \t]*\|/;
export const TABLE_RULE = /^[ \t]*\|[-:| \t]*-[ \t:|]*$/;

export function unquoted(line: string): string {
  return line.replace(/^(?:[ \t]*>)+ ?/, "");
}

export function isListItem(line: string): boolean {
  return LIST_MARKER.test(line) && !RULE.test(line);
}
