import { matching } from "./evaluate.ts";
import type { Probe, Probes } from "./probes.ts";
import type { Query, TextQuery } from "./query.ts";
import { type Corpus, NAME_ONLY, WITH_TEXT } from "./search-index.ts";

// What the index can tell of a document. AND takes the least, OR the greatest, and NOT the mirror image.
const [NO, MAYBE, YES] = [0, 1, 2];

/** The probes that `select` needs looked up. */
export function probesFor(query: Query, probes: Probes): Probe[] {
  if (query.type === "text") return probes.within(query.folded);
  if ("parts" in query) return query.parts.flatMap((part) => probesFor(part, probes));
  return query.type === "not" || (query.type === "field" && isInText(query.field))
    ? probesFor(query.part, probes)
    : [];
}

/** The ids of the documents that match. Only those that the index leaves in doubt are read. */
export async function select(
  query: Query,
  corpus: Corpus,
  probes: Probes,
  { accepts, signal }: { accepts?: (id: number) => boolean; signal?: AbortSignal },
): Promise<number[]> {
  const { states, documents } = corpus;
  const bounds = boundsOf(query, corpus, probes, false);
  const byName = nameQuery(query);
  const sure: number[] = [];
  const unsure: number[] = [];
  const attachments: number[] = [];
  for (let id = 0; id < states.length; id++) {
    const isCandidate = states[id] === WITH_TEXT ? bounds[id] !== NO : byName && states[id] === NAME_ONLY;
    if (!isCandidate || (accepts && !accepts(id))) continue;
    (states[id] === NAME_ONLY ? attachments : bounds[id] === YES ? sure : unsure).push(id);
  }
  if (unsure.length === 0 && !byName) return sure;
  return sure.concat(
    await matching(query, unsure, (id) => documents[id]!, signal),
    byName ? await matching(byName, attachments, (id) => documents[id]!, signal) : [],
  );
}

function isInText(field: string): boolean {
  return field !== "file" && field !== "path" && field !== "tag";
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
  if (!("parts" in query)) return new Uint8Array(size).fill(MAYBE);
  const [first, ...rest] = query.parts;
  const bounds = first ? boundsOf(first, corpus, probes, inPart) : new Uint8Array(size).fill(YES);
  for (const part of rest) {
    const other = boundsOf(part, corpus, probes, inPart);
    if (query.type === "and")
      for (let id = 0; id < size; id++) bounds[id] = Math.min(bounds[id]!, other[id]!);
    else for (let id = 0; id < size; id++) bounds[id] = Math.max(bounds[id]!, other[id]!);
  }
  return bounds;
}

function textBounds(query: TextQuery, corpus: Corpus, probes: Probes, inPart: boolean): Uint8Array {
  const size = corpus.states.length;
  const needed = probes.within(query.folded);
  const isExact = !inPart && !query.matchCase && needed[0]?.word === query.folded;
  let bounds = new Uint8Array(size).fill(isExact ? YES : MAYBE);
  for (const probe of needed) {
    const { ids, holds, size: count } = corpus.mentions.get(probe)!;
    const kept = new Uint8Array(size);
    for (let index = 0; index < count; index++) if (holds[index]) kept[ids[index]!] = bounds[ids[index]!]!;
    bounds = kept;
  }
  return bounds;
}
