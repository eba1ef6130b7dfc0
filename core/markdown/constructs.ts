import { parse, postprocess, preprocess } from "micromark";
import type { Event, ParseOptions } from "micromark-util-types";
import { PLAIN_TAG } from "./line-patterns.ts";
import { finder, matchAt } from "./spans.ts";
import type { Span } from "./types.ts";

/** An inline construct of CommonMark that hides or holds a link. */
export interface Construct extends Span {
  readonly kind: "code" | "html" | "autolink" | "link" | "image";
  /** A link's `(`. */
  readonly resourceStart?: number;
  /** A link's destination, without angle brackets. */
  readonly destination?: Span;
}

/**
 * Emphasis changes no span that we report, and is micromark's slowest case.
 * Definitions are off because Obsidian reads `[^1]: [[Note]]` as a footnote that holds a link.
 */
export const MICROMARK_OPTIONS: ParseOptions = {
  extensions: [{ disable: { null: ["attention", "definition"] } }],
};

/** The work that one pass over a note may ask of micromark, in units of about one character. */
const BUDGET = 400_000;
const COST_OF_A_CALL = 200;

const KINDS: Readonly<Record<string, Construct["kind"]>> = {
  codeText: "code",
  htmlText: "html",
  autolink: "autolink",
  link: "link",
  image: "image",
};

/** Puts to micromark the stretches that the quick scanners cannot decide, within a budget. */
export class Micromark {
  /** Whether the budget has failed to cover some text. */
  hasRefused = false;
  #budget = BUDGET;

  /** Undefined when the budget does not cover the text. */
  constructs(source: string): Construct[] | undefined {
    if (!this.#afford(source)) return undefined;
    const chunks = preprocess()(source, undefined, true);
    return constructsOf(postprocess(parse(MICROMARK_OPTIONS).text().write(chunks)));
  }

  startsHtmlBlock(line: string): boolean {
    if (!this.#afford(line)) return false;
    const events = parse(MICROMARK_OPTIONS)
      .flow()
      .write(preprocess()(line, undefined, true));
    return events[0]?.[1].type === "htmlFlow";
  }

  #afford(source: string): boolean {
    let cost = COST_OF_A_CALL + source.length;
    // At worst, each of these sends micromark through the rest of the text.
    for (let at = 0; at < source.length && cost <= this.#budget; at++) {
      if ("<]`".includes(source[at]!)) cost += source.length / 8;
    }
    const isCovered = cost <= this.#budget;
    if (isCovered) this.#budget -= cost;
    else this.hasRefused = true;
    return isCovered;
  }
}

/** The constructs among micromark's events, in the order in which they end. */
export function constructsOf(events: readonly Event[]): Construct[] {
  const constructs: Construct[] = [];
  let resourceStart = 0;
  let destination: Span | undefined;
  for (const [phase, token] of events) {
    const start = token.start.offset;
    const end = token.end.offset;
    const kind = KINDS[token.type];
    if (phase === "enter") {
      if (token.type === "resource") [resourceStart, destination] = [start, undefined];
      if (token.type === "resourceDestinationString") destination = { start, end };
    } else if (kind === "link" || kind === "image") {
      constructs.push({ kind, start, end, resourceStart, destination });
    } else if (kind) {
      constructs.push({ kind, start, end });
    }
  }
  return constructs;
}

const SPECIAL = /[\\`<[\]]/g;
const BACKTICKS = /`+/g;
const PLAIN_AUTOLINK = /<[a-z][a-z\d+.-]{1,31}:[^\0- <>\x7f]*>/iy;
const NOT_A_TAG = /<(?:[^!-~]|[a-z][\w-]*[^\0-\x7f])/iy;
const PLAIN_RESOURCE =
  /\((?:<([^<>\\\n]*)>|([^\0- ()<\\\x7f]+(?:\([^\0- ()\\\x7f]*\)[^\0- ()\\\x7f]*){0,8}))(?: "[^"\\\n]*")?\)|\(\)/y;

/** Finds where a run of backticks is closed, for offsets that never go back. */
export function codeCloser(source: string): (runEnd: number, length: number) => number | undefined {
  // Once one search has reached the end, the last run of every length is known.
  let lastRuns: Map<number, number> | undefined;
  return (runEnd, length) => {
    if (lastRuns && (lastRuns.get(length) ?? -1) < runEnd) return undefined;
    const seen = lastRuns ? undefined : new Map<number, number>();
    for (let run = matchAt(BACKTICKS, source, runEnd); run; run = BACKTICKS.exec(source)) {
      if (run[0].length === length) return run.index + length;
      seen?.set(run[0].length, run.index);
    }
    lastRuns ??= seen;
    return undefined;
  };
}

/**
 * The code spans, HTML and Markdown links of one paragraph, in the order in which they end.
 * Their plain forms are read here. At the first that is not plain, micromark reads the paragraph instead;
 * if that would pass its budget, such forms are text.
 */
export function findConstructs(source: string, micromark: Micromark): Construct[] {
  const constructs: Construct[] = [];
  const brackets: { start: number; image: boolean }[] = [];
  const closeCode = codeCloser(source);
  const nextAngle = finder(source, ">");
  const nextParenthesis = finder(source, ")");
  const nextCommentEnd = finder(source, "-->");
  let lastLinkStart = -1;
  let escaped = -1;
  let asked = false;

  for (let at = 0; matchAt(SPECIAL, source, at);) {
    const start = SPECIAL.lastIndex - 1;
    let plain = true;
    at = start + 1;
    switch (source[start]) {
      case "\\":
        escaped = at++;
        break;
      case "`": {
        while (source[at] === "`") at++;
        const end = closeCode(at, at - start);
        if (end) constructs.push({ kind: "code", start, end: (at = end) });
        break;
      }
      case "<": {
        if (nextAngle(start) === Infinity) break;
        if (source.startsWith("<!--", start) && nextCommentEnd(start + 2) < Infinity) {
          constructs.push({ kind: "html", start, end: (at = nextCommentEnd(start + 2) + 3) });
        } else if (matchAt(PLAIN_AUTOLINK, source, start)) {
          constructs.push({ kind: "autolink", start, end: (at = PLAIN_AUTOLINK.lastIndex) });
        } else if (matchAt(PLAIN_TAG, source, start)) {
          constructs.push({ kind: "html", start, end: (at = PLAIN_TAG.lastIndex) });
        } else plain = matchAt(NOT_A_TAG, source, start) !== null;
        break;
      }
      case "[": {
        const image = source[start - 1] === "!" && escaped !== start - 1;
        brackets.push({ start: image ? start - 1 : start, image });
        break;
      }
      default: {
        const opener = brackets.pop();
        // A link cannot hold a link, though an image can.
        if (!opener || source[at] !== "(" || (!opener.image && opener.start < lastLinkStart)) break;
        if (nextParenthesis(at) === Infinity) break;
        const resource = matchAt(PLAIN_RESOURCE, source, at);
        plain = resource !== null;
        if (!resource) break;
        const length = (resource[1] ?? resource[2])?.length;
        const from = at + (resource[1] ? 2 : 1);
        constructs.push({
          kind: opener.image ? "image" : "link",
          start: opener.start,
          end: at + resource[0].length,
          resourceStart: at,
          destination: length ? { start: from, end: from + length } : undefined,
        });
        at += resource[0].length;
        if (!opener.image) lastLinkStart = opener.start;
      }
    }
    if (plain || asked) continue;
    const decided = micromark.constructs(source);
    if (decided) return decided;
    asked = true;
  }
  return constructs;
}
