import type { Vault } from "../../vault/vault.ts";
import type { Document } from "../document.ts";
import type { Mentions } from "../index/mentions.ts";
import type { PdfGaps } from "../index/pdfs.ts";
import { type Probe, Probes, telling } from "../index/probes.ts";
import { type Corpus, NAME_ONLY, SearchIndex, WITH_TEXT } from "../index/search-index.ts";
import { scoreDocuments, type Scores } from "../rank/score.ts";
import { matching } from "./evaluate.ts";
import { fileTest, type SearchFilters, tagQuery } from "./filters.ts";
import { allOf, isInText, type Query, soughtLeaves, type TextQuery } from "./parse.ts";
import type { QueryReading } from "./readings.ts";

const MOST_PROBES_TO_SCAN = 4;

export interface Matches extends Scores {
  /** The reading of the query that gave them. */
  readonly reading: QueryReading;
  /** In no set order. */
  readonly ids: readonly number[];
  readonly documents: readonly (Document | undefined)[];
  /** How many excluded files were left out, by the first reading that any of them matches. */
  readonly excluded: number | undefined;
  readonly pdfGaps: PdfGaps;
}

/** The matches of the first reading that has any, or else the first reading's none. */
export async function findMatches(
  vault: Vault,
  readings: readonly QueryReading[],
  options: SearchFilters & { readonly signal?: AbortSignal },
): Promise<Matches> {
  const { signal } = options;
  const tags = tagQuery(options);
  const test = await fileTest(vault, options);
  const probes = new Probes();
  // PDFs are found by what they say. A mere listing of notes leaves them out.
  const seeksText = readings.some(
    ({ wanted, required }) => wanted.length + soughtLeaves(required).length > 0,
  );
  const { pdfs } = await vault.index(SearchIndex, { wait: false });
  if (seeksText) await pdfs.catchUp(vault);
  const pdfGaps = seeksText ? pdfs.gaps : {};
  let none: Matches | undefined;
  let excluded: number | undefined;
  let corpus: Corpus | undefined;
  for (const reading of readings) {
    const wanted = reading.wanted.flatMap((word) => probes.around(word.folded));
    const required = tags ? allOf([tags, reading.required]) : reading.required;
    const needed = [...wanted, ...probesFor(required, probes)];
    if (!corpus || hasUnknown(needed, corpus)) corpus = await lookUp(vault, new Set(needed), signal);
    const { documents } = corpus;
    const all = await select(required, corpus, probes, {
      among: wanted.length > 0 ? touchedBy(wanted, corpus, reading.needs) : undefined,
      accepts: seeksText || nameQuery(required) ? test : (found) => !found.pages && (!test || test(found)),
      signal,
    });
    const ids = options.includeExcluded ? all : all.filter((id) => !documents[id]!.file.excluded);
    excluded ??= all.length - ids.length || undefined;
    const sought = soughtLeaves(reading.required).flatMap((leaf) =>
      leaf.type === "text" ? probes.within(leaf.folded) : [],
    );
    const matches = {
      ...scoreDocuments(corpus, ids, [...wanted, ...sought]),
      reading,
      ids,
      documents,
      excluded,
      pdfGaps,
    };
    if (ids.length > 0) return matches;
    none ??= matches;
  }
  return { ...none!, excluded };
}

/** A scan costs about half of what the index does, so it pays only for the first search, and a short one. */
async function lookUp(vault: Vault, probes: ReadonlySet<Probe>, signal?: AbortSignal): Promise<Corpus> {
  const index = await vault.index(SearchIndex, { wait: false });
  const shouldFinish = probes.size > (index.isInUse ? 0 : MOST_PROBES_TO_SCAN);
  return (shouldFinish ? await vault.index(SearchIndex) : index).lookUp(probes, signal);
}

function hasUnknown(probes: readonly Probe[], { mentions }: Corpus): boolean {
  return probes.some((probe) => !mentions.has(probe));
}

/** Marks the documents that have enough of the wanted probes. */
function touchedBy(wanted: readonly Probe[], corpus: Corpus, needs: QueryReading["needs"]): Uint8Array {
  const probes = telling(wanted, needs !== undefined);
  const counts = new Uint16Array(corpus.states.length);
  const touched = new Uint8Array(counts.length);
  const enough = needs === "every word" ? probes.size : 1;
  for (const probe of probes) {
    const { size, ids, worth, title } = corpus.mentions.get(probe)!;
    for (let index = 0; index < size; index++) {
      if (worth[index]! + title[index]! > 0 && ++counts[ids[index]!]! === enough) touched[ids[index]!] = 1;
    }
  }
  return touched;
}

// What the index can tell of a document. AND takes the least, OR the greatest, and NOT the mirror image.
const [NO, MAYBE, YES] = [0, 1, 2];

/** The probes that `select` needs looked up. */
function probesFor(query: Query, probes: Probes): Probe[] {
  if (query.type === "text") return probes.within(query.folded);
  if ("parts" in query) return query.parts.flatMap((part) => probesFor(part, probes));
  const inner =
    query.type === "not" || (query.type === "field" && isInText(query.field)) ? query.part : namesIn(query);
  return inner ? probesFor(inner, probes) : [];
}

/** The names of the tags or the property that a query asks for, which a note must spell out to have. */
function namesIn(query: Query): Query | undefined {
  if (query.type === "property") return query.key;
  return query.type === "field" && query.field === "tag" ? query.part : undefined;
}

interface Narrowing {
  /** By id: 0 for a document to leave out. */
  readonly among?: Uint8Array;
  readonly accepts?: (document: Document) => boolean;
  readonly signal?: AbortSignal;
}

/** The ids of the documents that match. Only those that the index leaves in doubt are read. */
export async function select(
  query: Query,
  corpus: Corpus,
  probes: Probes,
  narrowing: Narrowing,
): Promise<number[]> {
  const { states, documents } = corpus;
  const { among, accepts, signal } = narrowing;
  const bounds = boundsOf(query, corpus, probes, false);
  const candidates = (state: number, bound: number): number[] => {
    const ids = idsWith(states, state, bounds, bound, among);
    return accepts ? ids.filter((id) => accepts(documents[id]!)) : ids;
  };
  const read = (part: Query, ids: number[]): Promise<number[]> =>
    matching(part, ids, (id) => documents[id]!, signal);
  const byName = nameQuery(query);
  const sure = candidates(WITH_TEXT, YES);
  const unsure = candidates(WITH_TEXT, MAYBE);
  if (unsure.length === 0 && !byName) return sure;
  // The index has no words of an attachment, so its bound means nothing.
  const attachments = byName ? [NO, MAYBE, YES].flatMap((bound) => candidates(NAME_ONLY, bound)) : [];
  return sure.concat(await read(query, unsure), byName ? await read(byName, attachments) : []);
}

function idsWith(
  states: Uint8Array,
  state: number,
  bounds: Uint8Array,
  bound: number,
  among: Uint8Array | undefined,
): number[] {
  const ids: number[] = [];
  for (let id = 0; id < bounds.length; id++) {
    if (bounds[id] === bound && states[id] === state && (among === undefined || among[id] !== 0))
      ids.push(id);
  }
  return ids;
}

/** The part of a query through which an attachment can match: it must be asked for by `file:` or `path:`. */
function nameQuery(query: Query): Query | undefined {
  if (query.type === "field") return query.field === "file" || query.field === "path" ? query : undefined;
  if (query.type === "and") return query.parts.some(nameQuery) ? query : undefined;
  const parts = query.type === "or" ? query.parts.flatMap((part) => nameQuery(part) ?? []) : [];
  return parts.length > 0 ? { type: "or", parts } : undefined;
}

/** `inPart` says that the query is about a part of the note, of which the index knows only what it lacks. */
function boundsOf(query: Query, corpus: Corpus, probes: Probes, inPart: boolean): Uint8Array {
  const size = corpus.states.length;
  if (query.type === "text") return textBounds(query, corpus, probes, inPart);
  if (query.type === "not") return boundsOf(query.part, corpus, probes, inPart).map((bound) => YES - bound);
  if (query.type === "field" && isInText(query.field)) {
    // There may be no such part at all.
    return boundsOf(query.part, corpus, probes, true).map((bound) => Math.min(bound, MAYBE));
  }
  const names = namesIn(query);
  if (names) {
    return boundsOf(names, corpus, probes, true).map((bound, id) =>
      bound === NO && !corpus.escapes[id] ? NO : MAYBE,
    );
  }
  if (!("parts" in query)) return new Uint8Array(size).fill(MAYBE);
  const [first, ...rest] = query.parts;
  const bounds = first ? boundsOf(first, corpus, probes, inPart) : new Uint8Array(size).fill(YES);
  for (const part of rest) merge(bounds, boundsOf(part, corpus, probes, inPart), query.type === "or");
  return bounds;
}

function merge(bounds: Uint8Array, other: Uint8Array, takesGreater: boolean): void {
  for (let id = 0; id < bounds.length; id++)
    if (other[id]! > bounds[id]! === takesGreater) bounds[id] = other[id]!;
}

function textBounds(query: TextQuery, corpus: Corpus, probes: Probes, inPart: boolean): Uint8Array {
  const size = corpus.states.length;
  const needed = probes.within(query.folded);
  const isExact = !inPart && !query.matchCase && needed[0]?.word === query.folded;
  const bounds = new Uint8Array(size).fill(isExact ? YES : MAYBE);
  const held = needed.reduce<Uint8Array>(
    (kept, probe) => whereHeld(kept, corpus.mentions.get(probe)!),
    bounds,
  );
  corpus.ruleOut(query.folded, held);
  return held;
}

function whereHeld(bounds: Uint8Array, { size, ids, holds }: Mentions): Uint8Array {
  const kept = new Uint8Array(bounds.length);
  for (let index = 0; index < size; index++) if (holds[index]) kept[ids[index]!] = bounds[ids[index]!]!;
  return kept;
}
