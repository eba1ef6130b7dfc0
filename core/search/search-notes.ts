import { distinctBy, unlessEmpty } from "../base/collections.ts";
import { jsonBytes } from "../base/json.ts";
import { page, pageBytes } from "../base/page.ts";
import { dayReader } from "../obsidian/daily.ts";
import type { VaultFiles } from "../vault/vault.ts";
import type { Document } from "./document.ts";
import { fold } from "./fold.ts";
import { embedders, type NotSearched } from "./index/attachments.ts";
import { characterStart } from "./passages.ts";
import type { SearchFilters } from "./query/filters.ts";
import { FEW_MATCHES, findMatches, type Matches } from "./query/find.ts";
import { languagesUnlike } from "./query/languages.ts";
import { soughtLeaves } from "./query/parse.ts";
import {
  type MatchMode,
  type QueryReading,
  readingsOf,
  withOperatorsOf,
  withSpellings,
  wordingsOf,
} from "./query/readings.ts";
import { otherSpellings } from "./query/spellings.ts";
import { wordsLacked } from "./query/words.ts";
import { fuse, FUSION_DEPTH } from "./rank/fusion.ts";
import { firstInOrder, mostRelevant, type SortOrder } from "./rank/order.ts";
import { type Place, placeAt, placeIn } from "./snippet.ts";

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
  /** Other wordings or translations. The filters, and the operators of `query`, hold for each. */
  readonly also?: readonly string[];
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
  /** For a picture: the first few notes that show it or link to it. */
  embeddedIn?: string[];
  heading?: string;
  /** The query's words that the note holds in no form. */
  missing?: string[];
  /** The wording in `also`, or `meaning`, when that ranks the note better than the query does. */
  foundBy?: string;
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
  /** Says why search by meaning, which is set up, covered only a part of the vault or none. */
  meaning?: string;
  skipped?: number;
}

/** One page of the notes and canvases that match a query and filters. */
export async function searchNotes(vault: VaultFiles, options: SearchOptions = {}): Promise<SearchResult> {
  const { offset = 0, sort = "relevance" } = options;
  const [query, ...others] = wordingsOf(options.query, options.also);
  const first = await findForgivingly(vault, query, options);
  const searches = [first];
  for (const wording of others)
    searches.push(await findForgivingly(vault, wording, options, first.matches.reading));
  const near = vault.embeddings && (await (await import("./meaning.ts")).nearToQuery(vault, query, options));

  const { strictIds, reading, notSearched } = first.matches;
  const byMeaning = (near?.found ?? []).map(({ document, passage }) => ({
    document,
    hit: () => hitAt(document, () => placeAt(document, passage), { foundBy: "meaning" }),
  }));
  const all = others.length + byMeaning.length > 0 ? union(searches, byMeaning) : resultsOf(first);
  const isRanked = reading.match === "ranked" || all.ids.length > first.matches.ids.length;
  const usualLimit = isRanked && strictIds.length < RANKED_LIMIT ? RANKED_LIMIT : DEFAULT_LIMIT;
  const limit = Math.min(options.limit ?? usualLimit, MAX_SEARCH_LIMIT);
  // One more than the page, which tells whether another follows.
  const count = offset + limit + 1;

  let ordered: Candidate[];
  if (sort !== "relevance" || searches.every(({ matches }) => matches.terms.length === 0)) {
    const order = sort === "relevance" ? "date" : sort;
    const dayOf = order === "date" ? await dayReader(vault) : undefined;
    ordered = firstInOrder(all.ids, count, all.documents, order, dayOf).map(all.at);
  } else if (others.length + byMeaning.length === 0) ordered = best(first, count);
  else {
    const lists = searches.map((search) => best(search, Math.max(count, FUSION_DEPTH)));
    ordered = fuse([...lists, byMeaning], ({ document }) => document.file.path).map(({ item }) => item);
  }
  const spellings = searches.flatMap((search) => [...search.spellings]);
  const maxBytes = pageBytes() - jsonBytes(spellings);
  const embeddedIn = await embedders(
    vault,
    ordered.slice(offset).map(({ document }) => document),
  );
  const { items, next } = page(ordered, { offset, limit, maxBytes }, ({ hit, document }) =>
    document.file.kind === "note" ? hit() : { ...hit(), embeddedIn: embeddedIn(document) },
  );
  return {
    match: isRanked && options.match === undefined ? "ranked" : reading.match,
    total: all.ids.length,
    withAllWords: (isRanked && strictIds.length) || undefined,
    alsoSearched: spellings.length > 0 ? Object.fromEntries(spellings) : undefined,
    vaultLanguages: searches.every((search) => search.vaultLanguages) ? first.vaultLanguages : undefined,
    count: items.length,
    limit,
    truncated: next !== undefined,
    next,
    results: items,
    excluded: Math.max(...searches.map(({ matches }) => matches.excluded ?? 0)) || undefined,
    notSearched,
    meaning: near?.notice,
    skipped: await vault.skipped(),
  };
}

/** What one wording found. */
interface Search {
  readonly query: string;
  readonly matches: Matches;
  readonly spellings: ReadonlyMap<string, string>;
  readonly vaultLanguages?: string[];
  readonly hitOf: (id: number) => SearchHit;
}

/** A result, whose snippet is made only if it comes on the page. */
interface Candidate {
  readonly document: Document;
  readonly hit: () => SearchHit;
}

interface Results extends Pick<Matches, "ids" | "documents"> {
  readonly at: (id: number) => Candidate;
}

function resultsOf({ matches: { ids, documents }, hitOf }: Search): Results {
  return { ids, documents, at: (id) => ({ document: documents[id]!, hit: () => hitOf(id) }) };
}

/** Goes by path, and gives new ids, since the vault may change between two searches. */
function union(searches: readonly Search[], more: readonly Candidate[]): Results {
  const all = searches
    .map(resultsOf)
    .flatMap(({ ids, at }) => ids.map(at))
    .concat(more);
  const unique = distinctBy(all, ({ document }) => document.file.path);
  return {
    ids: [...unique.keys()],
    documents: unique.map(({ document }) => document),
    at: (id) => unique[id]!,
  };
}

function best(search: Search, count: number): Candidate[] {
  const name = fold(search.query.trim().replace(/\S+/g, (word) => search.spellings.get(word) ?? word));
  return mostRelevant(search.matches, count, name).map(resultsOf(search).at);
}

/** `first` is the reading of the first wording, when this is another. */
async function findForgivingly(
  vault: VaultFiles,
  query: string,
  options: SearchOptions,
  first?: QueryReading,
): Promise<Search> {
  const { match, sort = "relevance" } = options;
  const readings = readingsOf(query, match)
    // In any other order, notes that lack words would only get in the way.
    .map((each) => (sort === "relevance" ? each : { ...each, wider: undefined }))
    .map((each) => (first ? withOperatorsOf(first, each) : each));
  let matches = await findMatches(vault, readings, options);
  let spellings: ReadonlyMap<string, string> = new Map();
  let vaultLanguages: string[] | undefined;
  const words = readings.at(-1)!.wanted;
  if (words.length > 0 && matches.strictIds.length < FEW_MATCHES) {
    spellings = await otherSpellings(vault, words, matches, options);
    const respelt = readings.map((reading) => withSpellings(reading, spellings));
    if (spellings.size > 0) matches = await findMatches(vault, respelt, options);
    if (matches.strictIds.length === 0) vaultLanguages = await languagesUnlike(words, matches.documents);
  }
  const { reading, documents, terms, reader } = matches;
  const leaves = reading.match === "ranked" ? [] : soughtLeaves(reading.required);
  const sought = { query: reading.required, leaves, terms, reader };
  const lackedBy = wordsLacked(matches, spellings);
  const hitOf = (id: number): SearchHit =>
    hitAt(documents[id]!, () => placeIn(documents[id]!, sought, SNIPPET_CHARS.least * 1.5), {
      missing: unlessEmpty(lackedBy(id)),
      foundBy: first && query,
    });
  return { query, matches, spellings, vaultLanguages, hitOf };
}

function hitAt(
  document: Document,
  findPlace: () => Place,
  how: Pick<SearchHit, "missing" | "foundBy">,
): SearchHit {
  const { path, name, title } = document.file;
  if (!document.hasText) return { path, title };
  const { prefix, datetime, date, time } = document.name ?? {};
  const tags = document.parsed.tagNames.slice(0, MAX_HIT_TAGS);
  const place = findPlace();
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
    missing: how.missing,
    foundBy: how.foundBy,
  };
  const room = HIT_CHARS - JSON.stringify(hit).length;
  hit.snippet = place.excerpt(Math.min(Math.max(room, SNIPPET_CHARS.least), SNIPPET_CHARS.most)) || undefined;
  return hit;
}
