import { parse, postprocess, preprocess } from "micromark";
import type { Event, ParseOptions } from "micromark-util-types";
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
