import type { Document } from "../document.ts";
import { withRoom } from "../index/byte-lists.ts";
import type { Mentions } from "../index/mentions.ts";
import type { Probe, Probes } from "../index/probes.ts";
import { type Corpus, NAME_ONLY, WITH_TEXT } from "../index/search-index.ts";
import { matching } from "./evaluate.ts";
import { isInText, type Query, type TextQuery } from "./parse.ts";
import { phraseOf } from "./phrases.ts";

// What the index can tell of a document. AND takes the least, OR the greatest, and NOT the mirror image.
const [NO, MAYBE, YES] = [0, 1, 2];

/** A list that grows by itself leaves three times its size as garbage. It keeps nothing between calls. */
let scratch = new Int32Array(0);

/** The probes that `select` needs looked up. */
export function probesFor(query: Query, probes: Probes): Probe[] {
  if (query.type === "text") return [...probes.within(query.folded), ...probesHeld(query, probes)];
  if ("parts" in query) return query.parts.flatMap((part) => probesFor(part, probes));
  const inner =
    query.type === "not" || (query.type === "field" && isInText(query.field)) ? query.part : namesIn(query);
  return inner ? probesFor(inner, probes) : [];
}

/** What every match holds. Markup may stand between the words of a phrase, even those with no space between. */
function probesHeld(query: TextQuery, probes: Probes): Probe[] {
  const pieces = phraseOf(query)?.pieces ?? [query.folded];
  return pieces.flatMap((piece) => probes.within(piece));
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
    const ids = (scratch = withRoom(scratch, bounds.length));
    let count = 0;
    // The search for the next one is native, and so much quicker than a loop over every id.
    for (
      let id = bounds.indexOf(bound);
      id >= 0;
      id = bounds[id + 1] === bound ? id + 1 : bounds.indexOf(bound, id + 1)
    ) {
      if (states[id] === state && among?.[id] !== 0 && (!accepts || accepts(documents[id]!)))
        ids[count++] = id;
    }
    const exact = new Array<number>(count);
    for (let index = 0; index < count; index++) exact[index] = ids[index]!;
    return exact;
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
  const isOr = query.type === "or";
  let bounds: Uint8Array | undefined;
  for (const part of query.parts) {
    // A word narrows what is left in one pass over its own notes.
    if (!isOr && part.type === "text") bounds = textBounds(part, corpus, probes, inPart, bounds);
    else if (bounds) merge(bounds, boundsOf(part, corpus, probes, inPart), isOr);
    else bounds = boundsOf(part, corpus, probes, inPart);
  }
  return bounds ?? new Uint8Array(size).fill(YES);
}

function merge(bounds: Uint8Array, other: Uint8Array, takesGreater: boolean): void {
  for (let id = 0; id < bounds.length; id++)
    if (other[id]! > bounds[id]! === takesGreater) bounds[id] = other[id]!;
}

/** No bound is above that in `limits`, which may be changed. */
function textBounds(
  query: TextQuery,
  corpus: Corpus,
  probes: Probes,
  inPart: boolean,
  limits?: Uint8Array,
): Uint8Array {
  const needed = probesHeld(query, probes);
  const isExact = !inPart && !query.matchCase && needed[0]?.word === query.folded;
  let bounds = limits ?? new Uint8Array(corpus.states.length).fill(YES);
  if (needed.length === 0) bounds = bounds.map((bound) => Math.min(bound, MAYBE));
  for (const probe of needed) bounds = whereHeld(bounds, corpus.mentions.get(probe)!, isExact ? YES : MAYBE);
  if (!isExact) corpus.ruleOut(query.folded, bounds);
  return bounds;
}

function whereHeld(bounds: Uint8Array, { size, ids, holds }: Mentions, most: number): Uint8Array {
  const kept = new Uint8Array(bounds.length);
  for (let index = 0; index < size; index++) {
    const id = ids[index]!;
    if (holds[index] && bounds[id]) kept[id] = Math.min(bounds[id], most);
  }
  return kept;
}
