import { MynoteError } from "../../base/errors.ts";
import { compileRegex } from "../../base/regex.ts";
import { fold } from "../fold.ts";

export const MAX_QUERY_LENGTH = 2000;
const MAX_QUERY_DEPTH = 32;

const FIELDS = [
  "file",
  "path",
  "content",
  "tag",
  "line",
  "block",
  "section",
  "task",
  "task-todo",
  "task-done",
] as const;
export type Field = (typeof FIELDS)[number];

export interface TextQuery {
  readonly type: "text";
  readonly text: string;
  readonly folded: string;
  readonly quoted: boolean;
  readonly matchCase: boolean;
}

export type Leaf =
  | TextQuery
  | { readonly type: "regex"; readonly regex: RegExp }
  | { readonly type: "compare"; readonly operator: string; readonly operand: string };

export type Query =
  | Leaf
  | { readonly type: "and" | "or"; readonly parts: readonly Query[] }
  | { readonly type: "not"; readonly part: Query }
  | { readonly type: "field"; readonly field: Field; readonly part: Query }
  | { readonly type: "property"; readonly key: Query; readonly value?: Query };

interface Context {
  readonly depth: number;
  readonly matchCase: boolean;
  /** The signs that end the enclosing group, if there is one. */
  readonly closers: string;
  readonly inProperty: boolean;
}

const OPERATOR = new RegExp(`(${FIELDS.join("|")}|match-case|ignore-case)[:：]`, "iy");
/** Most terms are this, and can be no syntax. */
const PLAIN_WORD = /\w+(?=\s|$)/y;
const PHRASE = /"((?:[^"\\]|\\.)*)"|“([^”]*)”/sy;
const REGEX = /\/(?![*\s])((?:[^/\\[\n]|\\.|\[(?:[^\]\\\n]|\\.)*\])+)\//y;
const COMPARISON = /([<>]=?)\s*(?:"([^"]*)"|([^\s\])]+))/y;
const OR = /OR(?=[\s("])/y;
const AND = /AND(?=[\s("])/y;

export function textQuery(text: string, quoted = false, matchCase = false): TextQuery {
  return { type: "text", text: text.normalize(), folded: fold(text), quoted, matchCase };
}

export function regexQuery(source: string, matchCase = false): Query {
  return { type: "regex", regex: compileRegex(source.normalize(), matchCase ? "m" : "im") };
}

export function allOf(parts: readonly Query[]): Query {
  return parts.length === 1 ? parts[0]! : { type: "and", parts };
}

export function isInText(field: Field): boolean {
  return field !== "file" && field !== "path" && field !== "tag";
}

/** The query's words, phrases and patterns that a match holds in its name or text. */
export function soughtLeaves(query: Query): Leaf[] {
  if ("parts" in query) return query.parts.flatMap(soughtLeaves);
  if (query.type === "field") return isInText(query.field) ? soughtLeaves(query.part) : [];
  return query.type === "not" || query.type === "property" ? [] : [query];
}

/** Reads Obsidian's search language. Whatever is not well-formed in it is text to look for. */
export function parseQuery(source: string): Query {
  return new Parser(source).alternatives({ depth: 0, matchCase: false, closers: "", inProperty: false });
}

class Parser {
  readonly #source: string;
  #at = 0;
  /** Openers found to be plain text. Trying one again would take exponential time. */
  readonly #strays = new Set<number>();

  constructor(source: string) {
    this.#source = source;
  }

  alternatives(context: Context): Query {
    const choices: Query[] = [];
    let parts: Query[] = [];
    while (this.#skipToTerm(context)) {
      const start = this.#at;
      if (parts.length > 0 && this.#take(OR) && this.#skipToTerm(context)) {
        choices.push(allOf(parts));
        parts = [];
      } else {
        this.#at = start;
        // Obsidian has no AND, but agents write it.
        if (!(parts.length > 0 && this.#take(AND) && this.#skipToTerm(context))) this.#at = start;
      }
      parts.push(this.#term(context));
    }
    return choices.length === 0 ? allOf(parts) : { type: "or", parts: [...choices, allOf(parts)] };
  }

  #skipToTerm(context: Context): boolean {
    this.#take(/\s+/y);
    return !this.#atBoundary(context);
  }

  #atBoundary({ closers }: Context): boolean {
    const next = this.#source[this.#at];
    return next === undefined || /\s/.test(next) || closers.includes(next);
  }

  #take(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.#at;
    const match = pattern.exec(this.#source);
    if (match) this.#at = pattern.lastIndex;
    return match;
  }

  #term(context: Context): Query {
    if (context.depth > MAX_QUERY_DEPTH) {
      throw new MynoteError(
        "INVALID_QUERY",
        `The query nests more than ${MAX_QUERY_DEPTH} deep. To find it as text, set match to "phrase".`,
      );
    }
    const plain = this.#take(PLAIN_WORD);
    if (plain) return textQuery(plain[0], false, context.matchCase);
    const start = this.#at;
    const query = this.#strays.has(start)
      ? undefined
      : this.#structure({ ...context, depth: context.depth + 1 });
    if (query) return query;
    this.#strays.add(start);
    this.#at = start;
    return this.#word(context);
  }

  #structure(context: Context): Query | undefined {
    if (this.#take(/-(?!-)/y))
      return this.#atBoundary(context) ? undefined : { type: "not", part: this.#term(context) };
    const operator = context.inProperty ? undefined : this.#take(OPERATOR)?.[1]!.toLowerCase();
    if (operator) {
      if (!this.#skipToTerm(context)) return undefined;
      if (operator.endsWith("-case")) return this.#term({ ...context, matchCase: operator === "match-case" });
      return { type: "field", field: operator as Field, part: this.#term(context) };
    }
    const phrase = this.#take(PHRASE);
    if (phrase)
      return textQuery(phrase[2] ?? phrase[1]!.replace(/\\(["\\])/g, "$1"), true, context.matchCase);
    const comparison = context.inProperty && this.#take(COMPARISON);
    if (comparison)
      return { type: "compare", operator: comparison[1]!, operand: comparison[2] ?? comparison[3]! };
    const pattern = this.#take(REGEX);
    if (pattern) return this.#atBoundary(context) ? regexQuery(pattern[1]!, context.matchCase) : undefined;
    if (this.#take(/\(/y)) return this.#enclosed({ ...context, closers: ")" }, /\)/y);
    const property = !context.inProperty && this.#take(/\[(?![[^!])/y) ? this.#property(context) : undefined;
    return this.#atBoundary(context) || this.#source[this.#at] === "[" ? property : undefined;
  }

  #enclosed(context: Context, closer: RegExp): Query | undefined {
    if (!this.#skipToTerm(context)) return undefined;
    const query = this.alternatives(context);
    return this.#take(closer) ? query : undefined;
  }

  #property(outer: Context): Query | undefined {
    const context = { ...outer, inProperty: true };
    // A name may hold spaces, as in [due date].
    const name = this.#take(/(?![^:\]]* OR )[^\s:"()/[\]][^:"()[\]]*(?=[:\]])/y)?.[0].trim();
    const key = name ? textQuery(name) : this.#enclosed({ ...context, closers: ":]" }, /(?=[:\]])/y);
    if (!key) return undefined;
    if (this.#take(/(?::\s*)?\]/y)) return { type: "property", key };
    this.#at++;
    const value = this.#enclosed({ ...context, closers: "]" }, /\]/y);
    return value && { type: "property", key, value };
  }

  /** Brackets that open inside a word, as in `f(x)` or `[[link]]`, close inside it. */
  #word(context: Context): Query {
    const start = this.#at;
    let open = 0;
    do {
      const sign = this.#source[this.#at++]!;
      if ("([".includes(sign)) open++;
      else if (")]".includes(sign) && open > 0) open--;
    } while (!this.#atBoundary(open > 0 ? { ...context, closers: "" } : context));
    return textQuery(this.#source.slice(start, this.#at), false, context.matchCase);
  }
}
