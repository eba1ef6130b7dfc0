import removeMarkdown from "remove-markdown";
import { messageOf } from "../../../base/errors.ts";
import { refuseLongPattern } from "../../../base/regex.ts";
import { escapeRegExp } from "../../../base/text.ts";
import { wikilinksAsText } from "../../../markdown/link-text.ts";
import { ValueFault } from "../../faults.ts";
import type { Context } from "../operators.ts";
import { is, Link, type Value } from "../values.ts";
import type { Work } from "../work.ts";
import { anyNull, each, either, firstNull, on, type Overload } from "./overloads.ts";

/** Stripping Markdown takes more than linear time. */
const MAX_DISPLAY_LENGTH = 10_000;

function withRegex<Result>(
  [pattern, flags]: [string, string?],
  text: string,
  { work }: Context,
  job: (regex: RegExp) => Result,
): Result {
  refuseLongPattern(pattern);
  let regex: RegExp;
  try {
    regex = new RegExp(pattern, flags);
  } catch (error) {
    throw new ValueFault(messageOf(error));
  }
  return work.matching(regex, text, () => job(regex));
}

function regexTest(patternOf: (written: string) => string): Overload {
  return each(
    [0, 1],
    on("string string", (pattern, text, context) =>
      withRegex([patternOf(pattern)], text, context, (regex) => regex.test(text)),
    ),
    (args) => (args.includes(null) ? false : undefined),
  );
}

function regexReplace(text: string, pattern: string, replacement: string, context: Context): string {
  return withRegex([pattern, "g"], text, context, (regex) => {
    const matches = text.match(regex)?.length ?? 0;
    // Each `$` may copy the matches once, or for every match the text around it.
    const copies = (replacement.split("$").length - 1) * (/\$[`']/.test(replacement) ? matches : 1);
    context.work.reserve(matches * replacement.length + Math.max(copies, 1) * text.length);
    return text.replace(regex, replacement);
  });
}

function split(text: string, pattern: string, limit: number | undefined, context: Context): string[] {
  const parts: (string | undefined)[] = withRegex([pattern], text, context, (regex) =>
    text.split(regex, limit),
  );
  context.work.reserve(parts.length);
  return parts.map((part) => part ?? "");
}

function padding(side: "padStart" | "padEnd"): Overload {
  const pad = (text: string, length: number, filler: string, { work }: Context): string => {
    work.reserve(length > 0 ? length : 0);
    return text[side](length, filler);
  };
  return each(
    [0, 1, 2],
    on("string number", (text, length, context) => pad(text, length, " ", context)),
    on("string number string", pad),
    anyNull,
  );
}

function truncate(text: string, length: number, ending: string): string {
  const room = length - ending.length;
  return text.length > room ? text.slice(0, Math.max(room, 0)) + ending : text;
}

function display(value: Value, work: Work, depth = 0): string {
  work.enter(depth);
  if (value === null) return "";
  if (is(value, "array")) return work.join(value, ", ", (item) => display(item, work, depth + 1));
  if (value instanceof Link) return value.parts.display ? display(value.parts.display, work) : value.title;
  if (typeof value !== "string") return work.text(value);
  if (value.length > MAX_DISPLAY_LENGTH) {
    throw new ValueFault(`display() takes at most ${MAX_DISPLAY_LENGTH} characters`);
  }
  return work.timed(() => removeMarkdown(wikilinksAsText(value)));
}

/** bryc's cyrb53, which is in the public domain. A shuffled list keeps the order that Dataview gives it. */
function hash(text: string, seed: number): number {
  let [low, high] = [0xdeadbeef ^ seed, 0x41c6ce57 ^ seed];
  for (let index = 0; index < text.length; index++) {
    low = Math.imul(low ^ text.charCodeAt(index), 0x9e3779b1);
    high = Math.imul(high ^ text.charCodeAt(index), 0x5f356495);
  }
  const mix = (own: number, other: number): number =>
    Math.imul(own ^ (own >>> 16), 0x85ebca6b) ^ Math.imul(other ^ (other >>> 13), 0xc2b2ae35);
  low = mix(low, high);
  return (mix(high, low) & 0x1fffff) * 2 ** 32 + (low >>> 0);
}

function textTest(test: (text: string, part: string, context: Context) => boolean): Overload {
  return each([0, 1], on("string string", test), anyNull);
}

export const TEXT_FUNCTIONS: Record<string, Overload> = {
  string: on("any", (value, { work }) => work.text(value)),
  display: on("any", (value, { work }) => display(value, work)),
  lower: each(
    [0],
    on("string", (text) => text.toLowerCase()),
    firstNull,
  ),
  upper: each(
    [0],
    on("string", (text) => text.toUpperCase()),
    firstNull,
  ),
  startswith: textTest((text, part) => text.startsWith(part)),
  endswith: textTest((text, part) => text.endsWith(part)),
  containsword: textTest((text, part, context) =>
    withRegex([`\\b${escapeRegExp(part)}\\b`, "i"], text, context, (regex) => regex.test(text)),
  ),
  regextest: regexTest((pattern) => pattern),
  regexmatch: regexTest((pattern) =>
    pattern.startsWith("^") || pattern.endsWith("$") ? pattern : `^${pattern}$`,
  ),
  regexreplace: each([0, 1, 2], on("string string string", regexReplace), anyNull),
  replace: each(
    [0, 1, 2],
    on("string string string", (text, old, replacement, { work }) => {
      const parts = text.split(old);
      work.spend(parts.length);
      work.reserve(text.length + (parts.length - 1) * replacement.length);
      return parts.join(replacement);
    }),
    anyNull,
  ),
  split: either(
    on("string string", (text, pattern, context) => split(text, pattern, undefined, context)),
    on("string string number", split),
    anyNull,
  ),
  padleft: padding("padStart"),
  padright: padding("padEnd"),
  substring: each(
    [0, 1, 2],
    on("string number", (text, start) => text.substring(start)),
    on("string number number", (text, start, end) => text.substring(start, end)),
    anyNull,
  ),
  truncate: each(
    [0, 1, 2],
    on("string number", (text, length) => truncate(text, length, "...")),
    on("string number string", truncate),
    anyNull,
  ),
  hash: either(
    on("string number", hash),
    on("string string", (seed, text) => hash(seed + text, 0)),
    on("string string number", (seed, text, variant) => hash(seed + text, variant)),
  ),
};
