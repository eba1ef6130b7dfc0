import { checkSize, MAX_VALUE_SIZE } from "../../budget.ts";
import { is, type Value } from "../values.ts";
import {
  asCount,
  asNumber,
  asOptionalNumber,
  asText,
  type CallContext,
  type Methods,
  withRegex,
} from "./arguments.ts";

const CHARACTERS_SEARCHED_PER_STEP = 64;

/** Obsidian's `contains` ignores letter case. */
function finderIn(text: string, { query }: CallContext): (part: Value) => boolean {
  const lower = text.toLowerCase();
  return (part) => {
    query.budget.spend(text.length / CHARACTERS_SEARCHED_PER_STEP);
    return part !== null && lower.includes(asText(part).toLowerCase());
  };
}

/** Measures the result first: many matches times a long replacement could fill the memory. */
function replace(text: string, [pattern, replacement]: Value[], call: CallContext): string {
  const template = asText(replacement);
  if (!is(pattern, "regexp")) return joinWithin(text.split(asText(pattern)), template);
  const references = template.split("$").length - 1;
  const reachesAround = /\$[`']/.test(template);
  return withRegex(pattern.regex, text, call, (regex) => {
    let size = 0;
    for (const match of regex.global ? text.matchAll(regex) : [regex.exec(text) ?? []]) {
      const longest = reachesAround ? text.length : Math.max(0, ...match.map((group) => group?.length ?? 0));
      checkSize((size += template.length + references * longest));
    }
    regex.lastIndex = 0;
    return text.replace(regex, template);
  });
}

export function joinWithin(parts: readonly string[], separator: string): string {
  checkSize((parts.length - 1) * separator.length);
  return parts.join(separator);
}

function split(text: string, [separator, count = null]: Value[], call: CallContext): Value[] {
  const limit = Math.min(asOptionalNumber(count) ?? Infinity, MAX_VALUE_SIZE + 1);
  if (!is(separator, "regexp")) return text.split(asText(separator), limit);
  // A group that took no part in a match gives undefined.
  return withRegex(separator.regex, text, call, (regex) => text.split(regex, limit)).map(
    (part) => part ?? null,
  );
}

function repeat(text: string, [times]: Value[]): string {
  const count = asCount(times, Number.MAX_SAFE_INTEGER);
  checkSize(text.length * count);
  return text.repeat(count);
}

export const STRING_METHODS: Methods<string> = {
  contains: [1, 1, (text, [part = null], call) => finderIn(text, call)(part)],
  containsAll: [1, Infinity, (text, parts, call) => parts.flat().every(finderIn(text, call))],
  containsAny: [1, Infinity, (text, parts, call) => parts.flat().some(finderIn(text, call))],
  endsWith: [1, 1, (text, [end]) => end !== null && text.endsWith(asText(end))],
  lower: [0, 0, (text) => text.toLowerCase()],
  repeat: [1, 1, repeat],
  replace: [2, 2, replace],
  reverse: [0, 0, (text) => Array.from(text).reverse().join("")],
  slice: [1, 2, (text, [start, end]) => text.slice(asNumber(start), asOptionalNumber(end))],
  split: [1, 2, split],
  startsWith: [1, 1, (text, [start]) => start !== null && text.startsWith(asText(start))],
  title: [0, 0, (text) => text.replace(/(?<!\S)\S/gu, (first) => first.toUpperCase())],
  trim: [0, 0, (text) => text.trim()],
};
