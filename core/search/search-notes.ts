import { unlessEmpty } from "../base/collections.ts";
import { jsonBytes } from "../base/json.ts";
import { page, pageBytes } from "../base/page.ts";
import { dayReader } from "../obsidian/daily.ts";
import type { VaultFiles } from "../vault/vault.ts";
import type { Document } from "./document.ts";
import { fold } from "./fold.ts";
import type { NotSearched } from "./index/attachments.ts";
import { characterStart } from "./passages.ts";
import type { SearchFilters } from "./query/filters.ts";
import { findMatches, type Matches } from "./query/find.ts";
import { languagesUnlike } from "./query/languages.ts";
import { soughtLeaves } from "./query/parse.ts";
import { type MatchMode, readingsOf, withSpellings } from "./query/readings.ts";
import { otherSpellings } from "./query/spellings.ts";
import { wordsLacked } from "./query/words.ts";
import { firstInOrder, mostRelevant, type SortOrder } from "./rank/order.ts";
import { placeIn, type Sought } from "./snippet.ts";

const MAX_SEARCH_LIMIT = 500;
const DEFAULT_LIMIT = 50;
const RANKED_LIMIT = 10;
/** With fewer notes that hold every word, the query may be misspelt or in the wrong language. */
const FEW_MATCHES = 3;
/** A hit aims at this many characters in all; its snippet gets what the other fields leave. */
const HIT_CHARS = 235;
const SNIPPET_CHARS = { least: 50, most: 160 };
const MAX_HEADING_CHARS = 200;
const MAX_HIT_TAGS = 20;

export interface SearchOptions extends SearchFilters {
  readonly query?: string;
  /** Unset, the results are those of `all`, with any notes that fit well though they lack a word. */
  readonly match?: MatchMode;
  /** Relevance by default; `date` when there is nothing to be relevant to. */
  readonly sort?: SortOrder;
  readonly limit?: number;
  readonly offset?: number;
  readonly signal?: AbortSignal;
}

export interface SearchHit {
  path: string;
  /** Only for a note at the vault's root. */
  filename?: string;
  title: string;
  prefix?: string;
  datetime?: string;
  date?: string;
  time?: string;
  tags?: string[];
  snippet?: string;
  line?: number;
  /** In a PDF, from 1. */
  page?: number;
  heading?: string;
  /** The query's words that the note holds in no form. */
  missing?: string[];
}

export interface SearchResult {
  match: MatchMode;
  total: number;
  /** How many of `total` hold every word, when others were ranked in among them. */
  withAllWords?: number;
  /** Words of the query that few notes hold, each with the spelling that was searched for as well. */
  alsoSearched?: Record<string, string>;
  /** What the vault is written in, commonest first, when the query's script is rare there. */
  vaultLanguages?: string[];
  count: number;
  limit: number;
  truncated: boolean;
  next?: { offset: number };
  results: SearchHit[];
  /** How many more files match but are held back by the vault's "Excluded files" setting. */
  excluded?: number;
  notSearched?: NotSearched;
  skipped?: number;
}

/** One page of the notes and canvases that match a query and filters. */
export async function searchNotes(vault: VaultFiles, options: SearchOptions = {}): Promise<SearchResult> {
  const { query = "", offset = 0, sort = "relevance" } = options;
  const { matches, spellings, vaultLanguages } = await findForgivingly(vault, options);
  const { reading, ids, strictIds, documents, terms, reader } = matches;
  const isRanked = reading.match === "ranked";
  const usualLimit = isRanked && strictIds.length < RANKED_LIMIT ? RANKED_LIMIT : DEFAULT_LIMIT;
  const limit = Math.min(options.limit ?? usualLimit, MAX_SEARCH_LIMIT);
  // One more than the page, which tells whether another follows.
  const count = offset + limit + 1;
  const first =
    sort === "relevance" && terms.length > 0
      ? mostRelevant(
          matches,
          count,
          fold(query.trim().replace(/\S+/g, (word) => spellings.get(word) ?? word)),
        )
      : firstInOrder(ids, count, documents, sort === "relevance" ? "date" : sort, await dayReader(vault));
  const sought = {
    query: reading.required,
    leaves: isRanked ? [] : soughtLeaves(reading.required),
    terms,
    reader,
  };
  const lackedBy = wordsLacked(matches, spellings);
  const maxBytes = pageBytes() - jsonBytes([...spellings]);
  const { items, next } = page(first, { offset, limit, maxBytes }, (id) =>
    hitOf(documents[id]!, sought, lackedBy(id)),
  );
  return {
    match: reading.match,
    total: ids.length,
    withAllWords: (isRanked && strictIds.length) || undefined,
    alsoSearched: spellings.size > 0 ? Object.fromEntries(spellings) : undefined,
    vaultLanguages,
    count: items.length,
    limit,
    truncated: next !== undefined,
    next,
    results: items,
    excluded: matches.excluded,
    notSearched: matches.notSearched,
    skipped: await vault.skipped(),
  };
}

async function findForgivingly(
  vault: VaultFiles,
  options: SearchOptions,
): Promise<{ matches: Matches; spellings: ReadonlyMap<string, string>; vaultLanguages?: string[] }> {
  const { query, match, sort = "relevance" } = options;
  // In any other order, notes that lack words would only get in the way.
  const readings = readingsOf(query, match).map((each) =>
    sort === "relevance" ? each : { ...each, wider: undefined },
  );
  const asTyped = await findMatches(vault, readings, options);
  const words = readings.at(-1)!.wanted;
  if (words.length === 0 || asTyped.strictIds.length >= FEW_MATCHES)
    return { matches: asTyped, spellings: new Map() };
  const spellings = await otherSpellings(vault, words, asTyped, options);
  const respelt = readings.map((reading) => withSpellings(reading, spellings));
  const matches = spellings.size > 0 ? await findMatches(vault, respelt, options) : asTyped;
  const vaultLanguages =
    matches.strictIds.length > 0 ? undefined : await languagesUnlike(words, matches.documents);
  return { matches, spellings, vaultLanguages };
}

function hitOf(document: Document, sought: Sought, missing: string[]): SearchHit {
  const { path, name, title } = document.file;
  if (!document.hasText) return { path, title };
  const { prefix, datetime, date, time } = document.name ?? {};
  const tags = document.parsed.tagNames.slice(0, MAX_HIT_TAGS);
  const place = placeIn(document, sought, SNIPPET_CHARS.least * 1.5);
  const hit: SearchHit = {
    path,
    filename: path === name ? name : undefined,
    title,
    prefix,
    datetime,
    date,
    time,
    tags: unlessEmpty(tags),
    line: place.line,
    page: place.page,
    heading: place.heading?.slice(0, characterStart(place.heading, MAX_HEADING_CHARS)),
    missing: unlessEmpty(missing),
  };
  const room = HIT_CHARS - JSON.stringify(hit).length;
  hit.snippet = place.excerpt(Math.min(Math.max(room, SNIPPET_CHARS.least), SNIPPET_CHARS.most)) || undefined;
  return hit;
}
