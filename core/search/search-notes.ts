import { unlessEmpty } from "../base/collections.ts";
import { page } from "../base/page.ts";
import type { Vault } from "../vault/vault.ts";
import type { Document } from "./document.ts";
import type { PdfGaps } from "./index/pdfs.ts";
import { characterStart } from "./passages.ts";
import type { SearchFilters } from "./query/filters.ts";
import { findMatches } from "./query/find.ts";
import { soughtLeaves } from "./query/parse.ts";
import { type MatchMode, readingsOf } from "./query/readings.ts";
import { firstInOrder, mostRelevant, type SortOrder } from "./rank/order.ts";
import { placeIn, type Sought } from "./snippet.ts";

const MAX_SEARCH_LIMIT = 500;
const DEFAULT_LIMIT = 50;
const RANKED_LIMIT = 10;
/** A hit aims at this many characters in all; its snippet gets what the other fields leave. */
const HIT_CHARS = 235;
const SNIPPET_CHARS = { least: 50, most: 160 };
const MAX_HEADING_CHARS = 200;
const MAX_HIT_TAGS = 20;

export interface SearchOptions extends SearchFilters {
  readonly query?: string;
  /** Unset, `all` is tried first, and a question or a query with no such match is `ranked`. */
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
}

export interface SearchResult extends PdfGaps {
  match: MatchMode;
  total: number;
  count: number;
  limit: number;
  truncated: boolean;
  next?: { offset: number };
  results: SearchHit[];
  /** How many more files match but are held back by the vault's "Excluded files" setting. */
  excluded?: number;
  skipped?: number;
}

/** One page of the notes and canvases that match a query and filters. */
export async function searchNotes(vault: Vault, options: SearchOptions = {}): Promise<SearchResult> {
  const matches = await findMatches(vault, readingsOf(options.query, options.match), options);
  const { reading, ids, documents, terms } = matches;
  const isRanked = reading.match === "ranked";
  const limit = Math.min(options.limit ?? (isRanked ? RANKED_LIMIT : DEFAULT_LIMIT), MAX_SEARCH_LIMIT);
  const { offset = 0, sort = "relevance" } = options;
  // One more than the page, which tells whether another follows.
  const count = offset + limit + 1;
  const first =
    sort === "relevance" && terms.length > 0
      ? mostRelevant(matches, count)
      : firstInOrder(ids, count, documents, sort === "relevance" ? "date" : sort);
  const sought = { query: reading.required, leaves: isRanked ? [] : soughtLeaves(reading.required), terms };
  const { items, next } = page(first, { offset, limit }, (id) => hitOf(documents[id]!, sought));
  return {
    match: reading.match,
    total: ids.length,
    count: items.length,
    limit,
    truncated: next !== undefined,
    next,
    results: items,
    excluded: matches.excluded,
    ...matches.pdfGaps,
    skipped: await vault.skipped(),
  };
}

function hitOf(document: Document, sought: Sought): SearchHit {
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
  };
  const room = HIT_CHARS - JSON.stringify(hit).length;
  hit.snippet = place.excerpt(Math.min(Math.max(room, SNIPPET_CHARS.least), SNIPPET_CHARS.most)) || undefined;
  return hit;
}
