/** The usual 60 suits long runs. A reader takes only the first few results, so the first places must count more. */
const RANK_CONSTANT = 5;
/** Only this many of each list earn a score, so the order is the same for every page. */
export const FUSION_DEPTH = 50;

export interface Fused<Item> {
  readonly item: Item;
  /** The index of the list that ranks it best, and its place there. */
  readonly list: number;
  readonly rank: number;
  readonly score: number;
}

/** Joins several rankings into one by reciprocal rank, so their own scores need not be comparable. */
export function fuse<Item>(
  lists: readonly (readonly Item[])[],
  keyOf: (item: Item) => string,
): Fused<Item>[] {
  const fused = new Map<string, Fused<Item>>();
  lists.forEach((items, list) =>
    items.forEach((item, rank) => {
      const key = keyOf(item);
      const known = fused.get(key);
      const score = (known?.score ?? 0) + (rank < FUSION_DEPTH ? 1 / (RANK_CONSTANT + rank) : 0);
      fused.set(key, known && known.rank <= rank ? { ...known, score } : { item, list, rank, score });
    }),
  );
  return [...fused.values()].sort((a, b) => b.score - a.score || a.rank - b.rank || a.list - b.list);
}
