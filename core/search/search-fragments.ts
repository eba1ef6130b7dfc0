import { hasCode, MynoteError } from "../base/errors.ts";
import { page, type Rest } from "../base/page.ts";
import { forEachInSlices } from "../base/slices.ts";
import { parseNote } from "../markdown/parse.ts";
import type { Span } from "../markdown/types.ts";
import type { VaultFiles } from "../vault/vault.ts";
import { Document, plainText } from "./document.ts";
import { documentOf, embedders, type NotSearched } from "./index/attachments.ts";
import { Probes } from "./index/probes.ts";
import { headingAbove } from "./passages.ts";
import { findMatches } from "./query/find.ts";
import { isQuestion, type QueryReading, readingsOf, withOperatorsOf, wordingsOf } from "./query/readings.ts";
import {
  mostInformative,
  passagesFor,
  type Scored,
  scorePassage,
  type Strategy,
  termsWithin,
} from "./rank/fragment-scores.ts";
import { fuse } from "./rank/fusion.ts";
import { mostRelevant } from "./rank/order.ts";
import type { Term } from "./rank/score.ts";

export const FRAGMENT_STRATEGIES = ["auto", "adaptive", "proximity", "semantic"] as const;

const DEFAULT_FRAGMENTS = 5;
const MAX_FRAGMENTS = 50;
/** Passages are taken from this many of the best notes, whatever page is asked for. */
const NOTES_READ = 50;

export interface FragmentOptions {
  /** May be left out with `note`, for the passages that sum it up. */
  readonly query?: string;
  /** Other wordings or translations. */
  readonly also?: readonly string[];
  readonly note?: string;
  readonly folder?: string;
  readonly includeExcluded?: boolean;
  readonly strategy?: (typeof FRAGMENT_STRATEGIES)[number];
  readonly maxFragments?: number;
  readonly offset?: number;
  readonly signal?: AbortSignal;
}

export interface Fragment {
  id: string;
  path: string;
  heading?: string;
  content: string;
  /** From 0 to 1, relative to the best fragment. */
  score: number;
  /** In a PDF, from 1. */
  page?: number;
  /** For a picture: the first few notes that show it or link to it. */
  embeddedIn?: string[];
  /** Only for a note. */
  lineStart?: number;
  lineEnd?: number;
}

export interface FragmentResult extends Rest {
  strategy: Strategy;
  total: number;
  fragments: Fragment[];
  /** With `note`: the length of its whole text. */
  originalContentLength?: number;
  /** How many excluded files match, and gave no passages. */
  excluded?: number;
  notSearched?: NotSearched;
  skipped?: number;
}

interface Candidate extends Scored {
  readonly document: Document;
}

/** The best passages of one note, or of the vault, best first. */
export async function searchFragments(vault: VaultFiles, options: FragmentOptions): Promise<FragmentResult> {
  const { note, offset = 0, signal } = options;
  const [query, ...others] = wordingsOf(options.query, options.also);
  const limit = Math.min(options.maxFragments ?? DEFAULT_FRAGMENTS, MAX_FRAGMENTS);
  const reading = readingsOf(query, "ranked")[0]!;
  if (reading.wanted.length === 0 && (query.trim() !== "" || note === undefined)) {
    throw new MynoteError(
      "INVALID_QUERY",
      "Give a query with words to look for, or only a note to get its main passages.",
    );
  }
  const strategy =
    !options.strategy || options.strategy === "auto" ? strategyFor(query, reading) : options.strategy;

  const document = note === undefined ? undefined : await documentNamed(vault, note);
  const otherReadings = others.map((wording) => withOperatorsOf(reading, readingsOf(wording, "ranked")[0]!));
  const searches: Awaited<ReturnType<typeof inVault>>[] = [];
  for (const each of [reading, ...otherReadings.filter(({ wanted }) => wanted.length > 0)]) {
    searches.push(
      document
        ? { candidates: await inNote(document, each, strategy, signal) }
        : await inVault(vault, each, strategy, options),
    );
  }
  const lists = searches.map((search) => search.candidates.sort((a, b) => b.score - a.score));
  const candidates =
    lists.length === 1
      ? lists[0]!
      : fuse(lists, (each) => `${each.start} ${each.document.file.path}`).map(({ item, score }) => ({
          ...item,
          score,
        }));
  const excluded = Math.max(...searches.map((search) => search.excluded ?? 0)) || undefined;
  const embeddedIn = await embedders(
    vault,
    candidates.slice(offset, offset + limit).map((each) => each.document),
  );
  let rank = offset;
  const { items, ...rest } = page(candidates, { offset, limit }, (candidate) => ({
    ...fragmentOf(candidate, rank++, candidates[0]!.score),
    embeddedIn: embeddedIn(candidate.document),
  }));
  const about = document
    ? { originalContentLength: document.text.length }
    : { excluded, notSearched: searches[0]!.notSearched, skipped: await vault.skipped() };
  return { strategy, ...rest, fragments: items, ...about };
}

/** An attachment that the background has not reached yet is read now. */
async function documentNamed(vault: VaultFiles, name: string): Promise<Document> {
  const { path } = await vault.find(name).catch((error) => {
    if (hasCode(error, "AMBIGUOUS")) throw error;
    return vault.find(name, { anyKind: true });
  });
  const file = await vault.file(path);
  if (file?.kind !== "attachment") return new Document(file ?? (await vault.read(path)));
  const extract = await vault.attachments.text(path);
  const document = await documentOf(file, extract);
  if (document.text.trim() !== "") return document;
  const advice = extract.unread?.length ? " until the user runs `mynote-mcp index`" : "";
  throw new MynoteError("UNSUPPORTED", `${path} has no text to search${advice}.`, { path });
}

/** No passage goes across pages. */
async function passagesIn({ pages, parsed, text }: Document, strategy: Strategy): Promise<Span[]> {
  if (!pages) return passagesFor(parsed, strategy);
  const passages: Span[] = [];
  await forEachInSlices(pages, ({ start: top, end: bottom }) => {
    for (const { start, end } of passagesFor(parseNote(text.slice(top, bottom)), strategy))
      passages.push({ start: top + start, end: top + end });
  });
  return passages;
}

/** A word or two are best counted, a few more should stand together, and a sentence needs a whole section. */
function strategyFor(query: string, { wanted }: QueryReading): Strategy {
  // Written without spaces, a word takes about three characters.
  const words = wanted.reduce((sum, { folded }) => {
    const unspaced = folded.match(/[\u0e00-\u0eff\u3041-\u309f\u3400-\u9fff]/g)?.length ?? 0;
    return sum + Math.max(folded.split(" ").length, Math.round(unspaced / 3));
  }, 0);
  if (words > 5 || isQuestion(query.trim())) return "semantic";
  return words > 2 ? "proximity" : "adaptive";
}

async function inNote(
  document: Document,
  reading: QueryReading,
  strategy: Strategy,
  signal?: AbortSignal,
): Promise<Candidate[]> {
  const passages = await passagesIn(document, strategy);
  if (reading.wanted.length === 0) {
    return (await mostInformative(document.text, passages, MAX_FRAGMENTS)).map((scored) => ({
      ...scored,
      document,
    }));
  }
  const probes = new Probes();
  const terms = await termsWithin(
    document.text,
    passages,
    reading.wanted.flatMap((word) => probes.around(word.folded)),
  );
  return candidatesIn(document, passages, terms, strategy, signal);
}

async function inVault(
  vault: VaultFiles,
  reading: QueryReading,
  strategy: Strategy,
  { folder, includeExcluded, signal }: FragmentOptions,
): Promise<{ candidates: Candidate[] } & Pick<FragmentResult, "excluded" | "notSearched">> {
  const matches = await findMatches(vault, [reading], { folder, includeExcluded, signal });
  const { documents, scores, terms } = matches;
  const best = mostRelevant(matches, NOTES_READ);
  const candidates: Candidate[] = [];
  for (const id of best) {
    const document = documents[id]!;
    // The same words mean more in a note that is about them.
    const standing = 1 + scores[id]! / (scores[best[0]!]! || 1);
    for (const found of await candidatesIn(
      document,
      await passagesIn(document, strategy),
      terms,
      strategy,
      signal,
    )) {
      candidates.push({ ...found, score: found.score * standing });
    }
  }
  return { candidates, excluded: matches.excluded, notSearched: matches.notSearched };
}

async function candidatesIn(
  document: Document,
  passages: readonly Span[],
  terms: readonly Term[],
  strategy: Strategy,
  signal?: AbortSignal,
): Promise<Candidate[]> {
  const candidates: Candidate[] = [];
  await forEachInSlices(passages, (passage) => {
    signal?.throwIfAborted();
    for (const scored of scorePassage(document.parsed, passage, terms, strategy))
      candidates.push({ ...scored, document });
  });
  return candidates;
}

function fragmentOf({ document, start, end, score }: Candidate, rank: number, bestScore: number): Fragment {
  const { parsed, file } = document;
  const [lineStart, lineEnd] = [parsed.lineAt(start), parsed.lineAt(end - 1)];
  return {
    id: `file:${file.path}:frag${rank}`,
    path: file.path,
    page: document.pageAt(start),
    heading: headingAbove(parsed, lineEnd),
    content: plainText(parsed.text.slice(start, end)),
    score: bestScore > 0 ? Math.round((score / bestScore) * 1000) / 1000 : 1,
    ...(file.kind === "note" && { lineStart, lineEnd }),
  };
}
