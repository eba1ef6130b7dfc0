import type { Document } from "../document.ts";
import type { Mentions } from "../index/mentions.ts";
import type { Probe, Probes } from "../index/probes.ts";
import { type Corpus, NAME_ONLY, WITH_TEXT } from "../index/search-index.ts";
import { matching } from "./evaluate.ts";
import { isInText, type Query, type TextQuery } from "./parse.ts";

// What the index can tell of a document. AND takes the least, OR the greatest, and NOT the mirror image.
const [NO, MAYBE, YES] = [0, 1, 2];

/** The probes that `select` needs looked up. */
export function probesFor(query: Query, probes: Probes): Probe[] {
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
    const ids: number[] = [];
    // The search for the next one is native, and so much quicker than a loop over every id.
    for (
      let id = bounds.indexOf(bound);
      id >= 0;
      id = bounds[id + 1] === bound ? id + 1 : bounds.indexOf(bound, id + 1)
    ) {
      if (states[id] === state && among?.[id] !== 0 && (!accepts || accepts(documents[id]!))) ids.push(id);
    }
    return ids;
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

/** The part of a query through which an attachment can match: it must be asked for by `file:` or `path:`. */
export function nameQuery(query: Query): Query | undefined {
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
