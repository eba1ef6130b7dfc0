import type { VaultFiles } from "../../vault/vault.ts";
import type { Document } from "../document.ts";
import { fold } from "../fold.ts";
import type { NotSearched } from "../index/attachments.ts";
import { type Probe, Probes, telling } from "../index/probes.ts";
import { type Corpus, SearchIndex } from "../index/search-index.ts";
import { WORD } from "../index/tokens.ts";
import { nearnessInTime } from "../rank/periods.ts";
import { Reader } from "../rank/reading.ts";
import { scoreDocuments, type Scores } from "../rank/score.ts";
import { fileTest, type SearchFilters, tagQuery } from "./filters.ts";
import { allOf, type Query, soughtLeaves } from "./parse.ts";
import type { QueryReading, Widening } from "./readings.ts";
import { nameQuery, probesFor, select } from "./select.ts";

/** A long query in a script with no spaces goes on to need the vocabulary, and so the index. */
const MOST_PROBES_TO_SCAN = { spaced: 24, unspaced: 4 };
const MANY_MATCHES = 20;
/** With fewer notes that hold every word, the query may be misspelt, or the answer may be in a picture. */
export const FEW_MATCHES = 3;
const PHRASE_CHARS = 40_000;

export interface Matches extends Scores {
  /** The reading of the query that gave them. */
  readonly reading: QueryReading;
  /** In no set order. */
  readonly ids: readonly number[];
  /** Those of them that satisfy a strict reading of the query. */
  readonly strictIds: readonly number[];
  readonly corpus: Corpus;
  readonly documents: readonly (Document | undefined)[];
  readonly reader: Reader;
  /** By id, from 0 to 1: how well a note's date fits the one in the query. */
  readonly timeliness?: Float32Array;
  /** How many excluded files were left out, by the first reading that any of them matches. */
  readonly excluded: number | undefined;
  readonly notSearched: NotSearched | undefined;
}

/** The matches of the first reading that has any, or else the first reading's none. */
export async function findMatches(
  vault: VaultFiles,
  readings: readonly QueryReading[],
  options: SearchFilters & { readonly signal?: AbortSignal },
): Promise<Matches> {
  const { signal } = options;
  const tags = tagQuery(options);
  const test = await fileTest(vault, options);
  const probes = new Probes();
  // Attachments are found by what they say. A mere listing of notes leaves them out.
  const seeksText = readings.some(
    ({ wanted, required }) => wanted.length + soughtLeaves(required).length > 0,
  );
  const { attachments, isInUse } = await vault.index(SearchIndex, { wait: false });
  if (seeksText) await attachments.catchUp(vault);
  // Counted now, since more files may be read while this search runs.
  const [ifMany, ifFew] = seeksText ? [attachments.notSearched(false), attachments.notSearched(true)] : [];
  const withTags = ({ required }: QueryReading): Query => (tags ? allOf([tags, required]) : required);
  let none: Matches | undefined;
  let excluded: number | undefined;
  let known: Corpus | undefined;
  for (const reading of readings) {
    const widest = reading.wider?.reading ?? reading;
    const wanted = widest.wanted.flatMap((word) => probes.around(word.folded));
    const needed = [...wanted, ...[reading, widest].flatMap((each) => probesFor(withTags(each), probes))];
    if (!known || hasUnknown(needed, known))
      known = await lookUp(vault, new Set(needed), isInUse || known !== undefined, signal);
    const corpus = known;
    const { documents } = corpus;
    const shownOf = (ids: number[]): number[] =>
      options.includeExcluded || !corpus.hasExcluded
        ? ids
        : ids.filter((id) => !documents[id]!.file.excluded);
    const timeliness = widest.period && (await nearnessInTime(documents, widest.period));
    const matchesOf = (each: QueryReading): Promise<number[]> =>
      select(withTags(each), corpus, probes, {
        among: each.wanted.length > 0 ? touchedBy(wanted, corpus, each.needs, timeliness) : undefined,
        accepts:
          seeksText || nameQuery(each.required) ? test : (found) => !found.format && (!test || test(found)),
        signal,
      });
    const sought = soughtLeaves(widest.required).flatMap((leaf) =>
      leaf.type === "text" ? probes.within(leaf.folded) : [],
    );

    const found = await matchesOf(reading);
    const shown = shownOf(found);
    const widens = reading.wider && shown.length > 0 && !isAnswered(reading.wider.phrase, shown, corpus);
    const others = widens ? await matchesOf(widest) : [];
    const scored = scoreDocuments(
      corpus,
      widens ? shown.concat(others) : shown,
      [...wanted, ...sought],
      timeliness,
    );
    const joining = widens ? rivals(found, shown, others, scored, reading.wider) : [];
    const ids = widens ? shown.concat(shownOf(joining)) : shown;
    excluded ??= found.length + joining.length - ids.length || undefined;
    const matches = {
      ...scored,
      reading: ids.length > shown.length ? widest : reading,
      ids,
      strictIds: reading.match === "ranked" ? [] : shown,
      corpus,
      documents,
      reader: new Reader(scored.terms, corpus),
      timeliness,
      excluded,
      notSearched: reading.match === "ranked" || shown.length < FEW_MATCHES ? ifFew : ifMany,
    };
    if (ids.length > 0) return matches;
    none ??= matches;
  }
  return { ...none!, excluded };
}

/** Whether a short query has found what it asks for: many notes, or one with its very words in a row. */
function isAnswered(phrase: string | undefined, ids: readonly number[], corpus: Corpus): boolean {
  if (phrase === undefined) return false;
  if (ids.length >= MANY_MATCHES) return true;
  const likely = new Uint8Array(corpus.states.length);
  for (const id of ids) likely[id] = 1;
  corpus.ruleOut(phrase, likely);
  return ids.some((id) => {
    if (!likely[id]) return false;
    const { file, text } = corpus.documents[id]!;
    return [file.title, text.slice(0, PHRASE_CHARS)].some((part) => fold(part).includes(phrase));
  });
}

/** The best of `others` that are not among `found`, and score over a share of what the best of `shown` does. */
function rivals(
  found: readonly number[],
  shown: readonly number[],
  others: readonly number[],
  { scores }: Scores,
  { share, most }: Widening,
): number[] {
  const bar = share * shown.reduce((best, id) => Math.max(best, scores[id]!), 0);
  const strong = others.filter((id) => scores[id]! > bar);
  const taken = new Set(strong.length > 0 ? found : []);
  return strong
    .filter((id) => !taken.has(id))
    .sort((a, b) => scores[b]! - scores[a]!)
    .slice(0, most);
}

/** A scan costs a fifth to a half of what the index does, so it pays only for the first search. */
async function lookUp(
  vault: VaultFiles,
  probes: ReadonlySet<Probe>,
  isInUse: boolean,
  signal?: AbortSignal,
): Promise<Corpus> {
  const isSpaced = [...probes].every(({ script }) => script === WORD);
  const wait = probes.size > (isInUse ? 0 : MOST_PROBES_TO_SCAN[isSpaced ? "spaced" : "unspaced"]);
  return (await vault.index(SearchIndex, { wait })).lookUp(probes, signal);
}

function hasUnknown(probes: readonly Probe[], { mentions }: Corpus): boolean {
  return probes.some((probe) => !mentions.has(probe));
}

/** Marks the documents that have enough of the wanted probes, or are of the date asked for. */
function touchedBy(
  wanted: readonly Probe[],
  corpus: Corpus,
  needs: QueryReading["needs"],
  timeliness: Float32Array | undefined,
): Uint8Array {
  const probes = telling(wanted, needs !== undefined);
  const counts = new Uint16Array(corpus.states.length);
  // Only a full fit is not rounded down to 0.
  const touched = timeliness ? new Uint8Array(timeliness) : new Uint8Array(counts.length);
  const enough = needs === "every word" ? probes.size : 1;
  for (const probe of probes) {
    const { size, ids, worth, title } = corpus.mentions.get(probe)!;
    for (let index = 0; index < size; index++) {
      if (worth[index]! + title[index]! > 0 && ++counts[ids[index]!]! === enough) touched[ids[index]!] = 1;
    }
  }
  return touched;
}
