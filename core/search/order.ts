import type { Document } from "./document.ts";
import type { Matches } from "./find.ts";
import { reread } from "./reread.ts";

export const SORT_ORDERS = ["relevance", "date", "modified", "created", "name"] as const;
export type SortOrder = (typeof SORT_ORDERS)[number];

type Documents = readonly (Document | undefined)[];
type Compare = (a: number, b: number) => number;

/** Only this many of the best can gain from being read again, so the order is the same for every page. */
const SHORTLIST = { ranked: 40, exact: 15 };

/** The first `count` ids by relevance. */
export function mostRelevant(matches: Matches, count: number): number[] {
  const { ids, documents, scores, terms, plan } = matches;
  const isRanked = plan.match === "ranked";
  const shortlist = isRanked ? SHORTLIST.ranked : SHORTLIST.exact;
  const byScore: Compare = (a, b) => scores[b]! - scores[a]! || byPath(documents, a, b);
  const best = firstBy(ids, Math.max(count, shortlist), byScore);
  if (terms.length > 1 && best.length > 1) {
    reread(best.slice(0, shortlist), documents, matches, isRanked);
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
