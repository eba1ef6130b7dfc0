import { inSlices } from "./slices.ts";

/** About a millisecond's work. */
const ITEMS_PER_STEP = 1024;

/** `toSorted`, letting other requests in every few milliseconds. */
export async function sortInSlices<Item>(
  items: readonly Item[],
  compare: (a: Item, b: Item) => number,
): Promise<Item[]> {
  const steps = mergeSort(items, compare);
  let step = steps.next();
  await inSlices(() => !step.done && !(step = steps.next()).done);
  return step.value!;
}

function* mergeSort<Item>(
  items: readonly Item[],
  compare: (a: Item, b: Item) => number,
): Generator<undefined, Item[]> {
  if (items.length <= ITEMS_PER_STEP) return items.toSorted(compare);
  const left = yield* mergeSort(items.slice(0, items.length >> 1), compare);
  const right = yield* mergeSort(items.slice(items.length >> 1), compare);
  const merged: Item[] = [];
  let [l, r] = [0, 0];
  while (l < left.length && r < right.length) {
    if (merged.length % ITEMS_PER_STEP === 0) yield;
    merged.push(compare(left[l]!, right[r]!) <= 0 ? left[l++]! : right[r++]!);
  }
  return merged.concat(left.slice(l), right.slice(r));
}
