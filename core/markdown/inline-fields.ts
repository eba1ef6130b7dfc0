import { detached } from "../base/text.ts";
import { lineEnd, lineStart } from "./lines.ts";
import { type ListItem, listItemsOf } from "./list-items.ts";
import { matchAt } from "./spans.ts";
import type { ParsedNote, Span } from "./types.ts";

/** Dataview's `key:: value`, `[key:: value]` or `(key:: value)`. Both parts are as written. */
export interface InlineField {
  readonly key: string;
  readonly value: string;
  readonly line: number;
}

type Found = Span & Pick<InlineField, "key" | "value">;

/** The characters of emoji, as the inside of a pattern's class. */
export const EMOJI = String.raw`\p{Extended_Pictographic}\p{Regional_Indicator}\p{Emoji_Modifier}\u20e3\ufe0f\u200d`;

/** Dataview passes over a longer line. */
const MAX_LINE_LENGTH = 32_768;
const OPENER = /[[(]([^[\]()]*?)::/g;
const BEFORE_KEY = /[^\w\p{L}]*/uy;
/** Outside brackets, Dataview takes only the older emoji into a key. */
const KEY = /(?:[\w\p{L}\s/-]|(?=[\0-\uffff])\p{Extended_Pictographic}\ufe0f?)*/uy;
const NOT_IN_ALIAS = new RegExp(String.raw`[^\w\p{L}${EMOJI}-]`, "gu");
const DATE_SIGNS = Object.entries({
  created: "➕",
  start: "🛫",
  scheduled: "⏳|⌛",
  due: "📅|📆|🗓\ufe0f?",
  completion: "✅",
}).map(([key, signs]) => ({ key, pattern: new RegExp(String.raw`(?:${signs})\s*(\d{4}-\d\d-\d\d)`, "u") }));

/** The second name that a field answers to: `Pages Read` is also `pages-read`. */
export function fieldAlias(key: string): string {
  return key.replace(/\s+/g, "-").replace(NOT_IN_ALIAS, "").toLowerCase();
}

/** The note's own fields: first those of its plain bullets, then the others. A task keeps its fields to itself. */
export function inlineFieldsOf(parsed: ParsedNote, listed?: readonly ListItem[]): InlineField[] {
  const { text } = parsed;
  if (!listed && !text.includes("::")) return [];
  const items = listed ?? listItemsOf(parsed);
  const fields = items.flatMap((item) => (item.mark === undefined ? itemFieldsOf(item) : []));
  let next = 0;
  for (let at = text.indexOf("::"); at >= 0; at = text.indexOf("::", lineEnd(text, at))) {
    while (next < items.length && items[next]!.end <= at) next++;
    const content = detached(text.slice(lineStart(text, at), lineEnd(text, at)).trim());
    if ((items[next]?.start ?? Infinity) <= at || content.length > MAX_LINE_LENGTH) continue;
    const found = apart(bracketed(content));
    const line = parsed.lineAt(at);
    for (const { key, value } of found.length > 0 ? found : wholeLine(content))
      fields.push({ key, value, line });
  }
  return fields;
}

/** A list item's fields, with the dates that follow emoji. */
export function itemFieldsOf({ text, mark, line }: ListItem): InlineField[] {
  const content = text.replaceAll("\n", " ");
  const dates = DATE_SIGNS.flatMap(({ key, pattern }) => {
    const match = pattern.exec(content);
    return match ? { key, value: match[1]!, start: match.index, end: match.index + match[0].length } : [];
  });
  const found = apart([...bracketed(content), ...dates]);
  return (found.length > 0 || mark !== undefined ? found : wholeLine(content)).map(({ key, value }) => ({
    key,
    value,
    line,
  }));
}

/** The note's inline fields that answer to one of some names, whatever its letter case. */
export function inlineFieldsNamed(parsed: ParsedNote, names: readonly string[]): InlineField[] {
  const aliases = new Set(names.map((name) => fieldAlias(name.normalize())));
  return inlineFieldsOf(parsed).filter(({ key }) => aliases.has(fieldAlias(key.normalize())));
}

function bracketed(line: string): Found[] {
  if (!line.includes("::")) return [];
  const closers = { "[": closersIn(line, "[", "]"), "(": closersIn(line, "(", ")") };
  return [...line.matchAll(OPENER)].flatMap(({ 0: opener, 1: key, index: start }) => {
    const close = closers[opener[0] as "[" | "("].get(start);
    if (close === undefined) return [];
    return {
      key: key!.trim(),
      value: line.slice(start + opener.length, close).trim(),
      start,
      end: close + 1,
    };
  });
}

/** Where each opening bracket is closed. An escaped one can open a field, but does not nest. */
function closersIn(line: string, open: string, close: string): Map<number, number> {
  const closers = new Map<number, number>();
  if (!line.includes(open)) return closers;
  const levels: number[][] = [[]];
  for (let at = 0; at < line.length; at++) {
    if (line[at] === "\\") {
      if (line[++at] === open) levels.at(-1)!.push(at);
    } else if (line[at] === open) {
      levels.push([at]);
    } else if (line[at] === close) {
      for (const start of levels.pop()!) closers.set(start, at);
      if (levels.length === 0) levels.push([]);
    }
  }
  return closers;
}

/** Drops each field that lies in an earlier one, or touches it. */
function apart(fields: Found[]): Found[] {
  let end = -1;
  return fields
    .sort((a, b) => a.start - b.start)
    .filter((field) => field.start > end && (end = field.end) > 0);
}

/** The key may be bold, or follow the marks of a quote or a heading. */
function wholeLine(line: string): Found[] {
  const colons = line.indexOf("::");
  if (colons < 0) return [];
  const head = line.slice(0, colons).trim().normalize();
  const start = matchAt(BEFORE_KEY, head, 0)![0].length;
  const key = matchAt(KEY, head, start)![0];
  if (key === "" || /[^_*~`]/.test(head.slice(start + key.length))) return [];
  return [{ key, value: line.slice(colons + 2).trim(), start: 0, end: line.length }];
}
