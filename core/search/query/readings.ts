import { MynoteError } from "../../base/errors.ts";
import { fold } from "../fold.ts";
import { runsOf } from "../index/tokens.ts";
import { type Period, periodAskedFor } from "../rank/periods.ts";
import {
  allOf,
  MAX_QUERY_LENGTH,
  parseQuery,
  type Query,
  regexQuery,
  textQuery,
  type TextQuery,
} from "./parse.ts";
import { isUnspaced } from "./words.ts";

export const MATCH_MODES = ["all", "phrase", "regex", "ranked"] as const;
export type MatchMode = (typeof MATCH_MODES)[number];

/** One way to read a query. */
export interface QueryReading {
  readonly match: MatchMode;
  /** What every result satisfies. */
  readonly required: Query;
  /** For `ranked`: the words of which a result needs only some. */
  readonly wanted: readonly TextQuery[];
  /** When ranking is only a fallback, a scrap of a word is not enough. Any form of a word will do. */
  readonly needs?: "some word" | "every word";
  /** For `ranked`: the time that the query names, whose notes gain. */
  readonly period?: Period;
  readonly wider?: Widening;
}

const MAX_WORDINGS = 8;

/** A looser reading, whose matches join a strict one's if they score over `share` of the best of those. */
export interface Widening {
  readonly reading: QueryReading;
  readonly share: number;
  /** How many may join. */
  readonly most: number;
  /** A short query, folded. It may well be a quotation, which needs no more results. */
  readonly phrase?: string;
}

/** For two words and three, and for more. The longer a query, the less likely the right note is to hold it all. */
const RIVAL_SHARES = { short: [0.6, 0.4], long: 0.25 };
const SHORT_QUERY_RIVALS = 5;
/** Such as `INV-204`, `max_retries`, `useEffect` or `a.ts`. These are searched for exactly. */
export const IDENTIFIER = /[A-Za-z][-_./:]?\d|\d[-_./:]\d|\w[_./@]\w|[a-z][A-Z]/;
/** Such as `inv-2026-07` or `2026-07-28-draft`, which name a thing and not a time. */
const NAME_WITH_NUMBER = /[a-z][-_]\d{4}[-_]\d|\d{4}[-_][\d_-]+[-_][a-z]/;

const ENGLISH_QUESTION = /^(?:how|what|why|when|where|which|who|whom|whose)(?:'s)?(?:\s+\S+){3}/i;
const EASTERN_QUESTION =
  /(?:(?:です|ます|でした|ました|でしょう|だろう|の|何|どこ|いつ|誰)か|教えて(?:ください)?|.[吗嗎])。?$/;

/** The readings of a query, to be tried in order until one finds something. */
export function readingsOf(query: string | undefined, match: MatchMode | undefined): QueryReading[] {
  if (query !== undefined && query.length > MAX_QUERY_LENGTH) {
    throw new MynoteError(
      "INVALID_QUERY",
      `The query has ${query.length} characters, and the limit is ${MAX_QUERY_LENGTH}. Keep its main words.`,
    );
  }
  const source = query?.trim() ?? "";
  if (!query || !source) return [exact("all", allOf([]))];
  if (match === "regex") return [exact(match, regexQuery(query))];
  if (match === "phrase") return [exact(match, textQuery(query, true))];
  const parsed = parseQuery(source);
  if (match === "all") return [exact(match, withTags(parsed))];
  if (match === "ranked" || isQuestion(source)) {
    // In "What does ls -l do?" nothing is being excluded.
    const reading = ranked(
      parsed,
      (part) => hasOperator(part) || (part.type === "not" && !isQuestion(source)),
    );
    return [reading.wanted.length > 0 ? reading : exact("all", parsed)];
  }

  const all = exact("all", withTags(parsed));
  const readings = [all];
  const parts = partsOf(parsed);
  const asPhrase = exact("phrase", textQuery(source));
  // Signs that stand alone, as in `- [ ] call` or `x = 1`, are in most notes and mean something only in place.
  if (!hasOperator(parsed) && parts.length > 1 && parts.some(isSigns)) readings.unshift(asPhrase);
  // Pasted text may have been read as syntax, such as `commit -m`, `[WIP]` or `Task: call`.
  else if (
    (!hasOperator(parsed) || /^[^[]*(?::\s|：)/.test(source)) &&
    parts.some((part) => part.type !== "text")
  ) {
    readings.push(asPhrase);
  }
  const loose = ranked(parsed, (part) => !isPlain(part));
  const [first, second] = loose.wanted;
  if (!first) return readings;
  const fallback: QueryReading = {
    ...loose,
    needs: second || isCompound(first.folded) ? "some word" : "every word",
  };
  const wider = widening(fallback, parts);
  return [...readings.map((reading) => (reading === all ? { ...all, wider } : reading)), fallback];
}

/** Undefined for a query that is meant exactly: one word, a tag, or a few words with an operator or identifier. */
function widening(reading: QueryReading, parts: readonly Query[]): Widening | undefined {
  const words = reading.wanted.map(({ text }) => text);
  if (words.length < 2 || words.some((word) => word.startsWith("#"))) return undefined;
  const share = reading.period ? undefined : RIVAL_SHARES.short[words.length - 2];
  if (share === undefined) return { reading, share: RIVAL_SHARES.long, most: Infinity };
  const isExact = parts.length > words.length || words.some((word) => IDENTIFIER.test(word));
  return isExact ? undefined : { reading, share, most: SHORT_QUERY_RIVALS, phrase: fold(words.join(" ")) };
}

function exact(match: MatchMode, required: Query): QueryReading {
  return { match, required, wanted: [] };
}

function ranked(query: Query, isRequired: (part: Query) => boolean): QueryReading {
  const required: Query[] = [];
  const wanted: TextQuery[] = [];
  const visit = (part: Query): void => {
    if (isRequired(part)) required.push(part);
    else if ("parts" in part) part.parts.forEach(visit);
    else if (part.type === "not") visit(part.part);
    else if (part.type === "property") visit(part.key);
    else if (part.type === "text" && runsOf(part.folded).length > 0) wanted.push(part);
    else if (part.type !== "text") required.push(part);
  };
  partsOf(query).forEach(visit);
  const words = wanted.map(({ folded }) => folded).filter((word) => !NAME_WITH_NUMBER.test(word));
  const period = periodAskedFor(words.join(" "));
  return { match: "ranked", required: allOf(required), wanted, period };
}

/** A bare `#tag` is also found where it is written without its sign, in the `tags` property. */
function withTags(query: Query): Query {
  if ("parts" in query) return { ...query, parts: query.parts.map(withTags) };
  if (query.type === "not") return { ...query, part: withTags(query.part) };
  const isTag =
    query.type === "text" && !query.quoted && !query.matchCase && /^#[^#]*\p{L}/u.test(query.text);
  return isTag ? { type: "or", parts: [{ type: "field", field: "tag", part: query }, query] } : query;
}

function isSigns(query: Query): boolean {
  return query.type === "text" && !query.quoted && runsOf(query.folded).length === 0;
}

function partsOf(query: Query): readonly Query[] {
  return query.type === "and" ? query.parts.flatMap(partsOf) : [query];
}

/** Whether it holds syntax that nobody writes by accident. */
function hasOperator(query: Query): boolean {
  if ("parts" in query) return query.parts.some(hasOperator);
  if (query.type === "not") return hasOperator(query.part);
  if (query.type === "property") return query.value !== undefined;
  return query.type === "field" || (query.type === "text" && query.matchCase);
}

/** Whether it may be several words. Hiragana alone is seldom that, and its scraps are in every note. */
function isCompound(folded: string): boolean {
  return isUnspaced(folded) && !/^[\u3041-\u309fー]+$/.test(folded);
}

export function isQuestion(source: string): boolean {
  if (/[?？؟]$/.test(source)) return /\s/.test(source) || isUnspaced(source);
  return ENGLISH_QUESTION.test(source) || EASTERN_QUESTION.test(source);
}

/** The reading in which each of some plain words may also be spelt another way. */
export function withSpellings(reading: QueryReading, spellings: ReadonlyMap<string, string>): QueryReading {
  const formsOf = (word: TextQuery): TextQuery[] =>
    isPlain(word) && spellings.has(word.text) ? [word, textQuery(spellings.get(word.text)!)] : [word];
  const parts = partsOf(reading.required).map((part): Query =>
    part.type === "text" ? { type: "or", parts: formsOf(part) } : part,
  );
  const { wider } = reading;
  return {
    ...reading,
    required: allOf(parts),
    wanted: reading.wanted.flatMap(formsOf),
    wider: wider && { ...wider, reading: withSpellings(wider.reading, spellings) },
  };
}

function isPlain(part: Query): boolean {
  return part.type === "text" && !part.quoted && !part.matchCase;
}

/** A query and its other wordings, each once. There is always a first, which may be empty. */
export function wordingsOf(query = "", also: readonly string[] = []): [string, ...string[]] {
  if (also.length > MAX_WORDINGS)
    throw new MynoteError(
      "INVALID_ARGUMENT",
      `also takes at most ${MAX_WORDINGS} wordings. Two or three are enough.`,
    );
  const [first = "", ...others] = new Set([query, ...also].filter((wording) => wording.trim() !== ""));
  return [first, ...others];
}

/** The reading of another wording, which must also satisfy the operators and exclusions of the first. */
export function withOperatorsOf(first: QueryReading, reading: QueryReading): QueryReading {
  const isWords = (part: Query): boolean =>
    "parts" in part ? part.parts.every(isWords) : part.type === "text" && !part.matchCase;
  // A ranked reading has its `#tags` among its words.
  const parts = [...partsOf(first.required), ...first.wanted.map(withTags)];
  const operators = first.match === "regex" ? [] : parts.filter((part) => !isWords(part));
  const { wider } = reading;
  return {
    ...reading,
    required: allOf([...partsOf(reading.required), ...operators]),
    wider: wider && { ...wider, reading: withOperatorsOf(first, wider.reading) },
  };
}
