import type { QuotedString } from "./escapes.ts";
import { matchAt, trimSpan } from "./spans.ts";

export interface PropertyString extends QuotedString {
  /** The top-level property that holds it. */
  readonly property: string;
  /** 0 for the property's own value, 1 for an item of its list, more when nested otherwise. */
  readonly depth: number;
}

export interface YamlReading {
  readonly properties: Record<string, unknown>;
  readonly strings: readonly PropertyString[];
  readonly problem?: { readonly offset: number; readonly message: string };
}

const UNUSUAL = /[\0-\t\v\f\x0e-\x1f\x7f-\x9f\u2028\u2029\ufeff]|\r(?!\n)/;
const KEY = /([A-Za-z_\xa1-\uffff](?:[^\n:#]{0,200}[^\s:#])?):(?= |\r?\n)/y;
const ITEM = /( *)-(?= |\r?\n)/y;
const NOTHING = / *(?:#.*)?\r?\n/y;
const QUOTED = /^(?:"[^"\\]*"|'[^']*')$/;
const NOT_PLAIN = /^[,[\]{}#&*!|>'"%@`]|^[-?:](?: |$)|:(?: |$)| #/;
const FLOW_ITEM = / *(?:"[^"\\\n]*" *|'[^'\n]*' *|[^\s,[\]{}:#"'][^,[\]{}:#\n]*)[,\]]/y;
const KEYWORD = /^(?:~|null|Null|NULL|true|True|TRUE|false|False|FALSE)$/;
const DECIMAL = /^[-+]?(?:\.\d+|\d+(?:\.\d*)?)(?:[eE][-+]?\d+)?$/;
const OTHER_NUMBER = /^(?:0[ox]|[-+]?\.(?:inf|nan)$)/i;
const UNSURE = Symbol("unsure");

/** An integer that a number would round, such as a post's id. It is read as the text of its digits. */
export function isLongInteger(written: string): boolean {
  return /^[-+]?\d{16,}$/.test(written) && !Number.isSafeInteger(Number(written));
}

/**
 * Reads the frontmatter that most notes have: one-line scalars and flat lists of them.
 * Undefined for anything else, which is left to the `yaml` package. The source ends with a line ending.
 */
export function readPlainYaml(source: string): YamlReading | undefined {
  if (UNUSUAL.test(source)) return undefined;
  const properties: Record<string, unknown> = {};
  const strings: PropertyString[] = [];
  let property = "";
  let list: unknown[] | undefined;
  /** The indent of the list being read; -1 while one may still begin. */
  let listIndent: number | undefined;

  function scalar(from: number, to: number, depth: number): unknown {
    const { start, end } = trimSpan(source, from, to);
    const written = source.slice(start, end);
    if (written === "") return null;
    if (QUOTED.test(written)) {
      const value = written.slice(1, -1);
      const quote = written[0] === '"' ? '"' : "'";
      strings.push({ start: start + 1, end: end - 1, value, quote, property, depth });
      return value;
    }
    if (written[0] === "[" && depth === 0) return flowList(start + 1, end);
    if (NOT_PLAIN.test(written) || OTHER_NUMBER.test(written)) return UNSURE;
    if (KEYWORD.test(written)) return /^[tf]/i.test(written) ? /^t/i.test(written) : null;
    if (DECIMAL.test(written)) return isLongInteger(written) ? written : Number(written);
    strings.push({ start, end, value: written, quote: "", property, depth });
    return written;
  }

  function flowList(from: number, end: number): unknown {
    const items: unknown[] = [];
    if (source[end - 1] !== "]") return UNSURE;
    if (from === end - 1) return items;
    for (let at = from; at < end;) {
      if (source[at - 1] === "]" || !matchAt(FLOW_ITEM, source, at)) return UNSURE;
      const item = scalar(at, FLOW_ITEM.lastIndex - 1, 1);
      if (item === UNSURE) return UNSURE;
      items.push(item);
      at = FLOW_ITEM.lastIndex;
    }
    return items;
  }

  for (let at = 0; at < source.length;) {
    const newline = source.indexOf("\n", at);
    const end = source[newline - 1] === "\r" ? newline - 1 : newline;
    const key = matchAt(KEY, source, at);
    const item = key ? null : matchAt(ITEM, source, at);
    if (key) {
      property = key[1]!;
      if (property in properties || KEYWORD.test(property)) return undefined;
      const value = scalar(KEY.lastIndex, end, 0);
      if (value === UNSURE) return undefined;
      properties[property] = value;
      list = undefined;
      listIndent = value === null && source.slice(KEY.lastIndex, end).trim() === "" ? -1 : undefined;
    } else if (item) {
      if (listIndent === -1) listIndent = item[1]!.length;
      const value = scalar(ITEM.lastIndex, end, 1);
      if (value === UNSURE || listIndent !== item[1]!.length) return undefined;
      if (list) list.push(value);
      else properties[property] = list = [value];
    } else if (!matchAt(NOTHING, source, at)) return undefined;
    at = newline + 1;
  }
  return { properties, strings };
}
