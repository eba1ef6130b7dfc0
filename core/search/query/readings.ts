import { MynoteError } from "../../base/errors.ts";
import { DENSE, KATAKANA, runsOf } from "../index/tokens.ts";
import {
  allOf,
  MAX_QUERY_LENGTH,
  parseQuery,
  type Query,
  regexQuery,
  textQuery,
  type TextQuery,
} from "./parse.ts";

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
}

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
  if (match === "phrase") return [exact(match, textQuery(query))];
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

  const readings = [exact("all", withTags(parsed))];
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
  const loose = ranked(parsed, (part) => part.type !== "text" || part.quoted || part.matchCase);
  const [first, second] = loose.wanted;
  if (first)
    readings.push({ ...loose, needs: second || isCompound(first.folded) ? "some word" : "every word" });
  return readings;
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
  return { match: "ranked", required: allOf(required), wanted };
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

function isUnspaced(folded: string): boolean {
  return runsOf(folded).some(({ script }) => script === DENSE || script === KATAKANA);
}

export function isQuestion(source: string): boolean {
  if (/[?？؟]$/.test(source)) return /\s/.test(source) || isUnspaced(source);
  return ENGLISH_QUESTION.test(source) || EASTERN_QUESTION.test(source);
}
