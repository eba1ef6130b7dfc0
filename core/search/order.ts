import { folderOf } from "../paths.ts";
import type { Document } from "./document.ts";
import { fold } from "./fold.ts";
import { hitsIn, proximityScore } from "./proximity.ts";
import type { Scores } from "./score.ts";

export const SORT_ORDERS = ["relevance", "date", "modified", "created", "name"] as const;
export type SortOrder = (typeof SORT_ORDERS)[number];

type Documents = readonly (Document | undefined)[];
type Compare = (a: number, b: number) => number;

/** Only this much of a note is read again for nearness, so that one huge note cannot slow every search. */
const REREAD_CHARS = 40_000;
const REREAD_NOTES = 15;
const FOLDER_SHARE = 0.3;

/** The first `count` ids by relevance. The best few are read again, to see how close their words stand. */
export function mostRelevant(
  ids: readonly number[],
  count: number,
  documents: Documents,
  { scores, terms }: Scores,
): number[] {
  const byScore: Compare = (a, b) => scores[b]! - scores[a]! || byPath(documents, a, b);
  const best = firstBy(ids, Math.max(count, REREAD_NOTES), byScore);
  if (terms.length > 1 && best.length > 1) {
    for (const id of best.slice(0, REREAD_NOTES)) {
      const { text, file } = documents[id]!;
      const inFolder = new Map(hitsIn(fold(folderOf(file.path)), terms).map((hit) => [hit.term, hit.weight]));
      for (const weight of inFolder.values()) scores[id]! += FOLDER_SHARE * weight;
      scores[id]! += proximityScore(
        hitsIn(fold(`${file.title}\n${text.slice(0, REREAD_CHARS)}`), terms),
        terms,
      );
    }
    best.sort(byScore);
  }
  return best.slice(0, count);
}

/** The first `count` ids by name, or newest first. */
export function firstInOrder(
  ids: readonly number[],
  count: number,
  documents: Documents,
  order: Exclude<SortOrder, "relevance">,
): number[] {
  if (order === "name") {
    const { compare } = new Intl.Collator("en", { numeric: true });
    return firstBy(
      ids,
      count,
      (a, b) => compare(documents[a]!.file.title, documents[b]!.file.title) || byPath(documents, a, b),
    );
  }
  const times = new Float64Array(documents.length);
  for (const id of ids) {
    const document = documents[id]!;
    const { mtimeMs, birthtimeMs } = document.file;
    times[id] = order === "date" ? document.dateMs : order === "created" ? birthtimeMs : mtimeMs;
  }
  return firstBy(ids, count, (a, b) => times[b]! - times[a]! || byPath(documents, a, b));
}

function byPath(documents: Documents, a: number, b: number): number {
  return documents[a]!.file.path < documents[b]!.file.path ? -1 : 1;
}

/** Sorts only as much as it takes to know the first `count`. */
function firstBy(ids: readonly number[], count: number, compare: Compare): number[] {
  const kept: number[] = [];
  let worst: number | undefined;
  for (const id of ids) {
    if (worst !== undefined && compare(id, worst) > 0) continue;
    if (kept.push(id) < count * 2) continue;
    kept.sort(compare).length = count;
    worst = kept.at(-1);
  }
  return kept.sort(compare).slice(0, count);
}
