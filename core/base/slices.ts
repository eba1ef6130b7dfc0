import { setImmediate as nextTurn } from "node:timers/promises";

const SLICE_MS = 4;
/** One step on a huge note can take far more than a slice. */
const LONG_SLICE_MS = 50;

/** Calls `step` until it returns false or the slice is used up. Returns whether more is left. */
export function runSlice(step: () => boolean): boolean {
  const deadline = performance.now() + SLICE_MS;
  while (step()) if (performance.now() > deadline) return true;
  return false;
}

/** Calls `step` until it returns false, letting other requests in every few milliseconds. */
export async function inSlices(step: () => boolean): Promise<void> {
  await takingTurns(() => runSlice(step));
}

/** Runs slices until one returns false. If that one was long, what follows it waits for the next turn too. */
export async function takingTurns(slice: () => boolean): Promise<void> {
  for (let hasMore = true; hasMore;) {
    const start = performance.now();
    hasMore = slice();
    if (hasMore || performance.now() - start > LONG_SLICE_MS) await nextTurn();
  }
}

/** Runs a step that cannot be cut into slices. If it was long, other requests get in before what follows. */
export async function inOwnTurn<Result>(step: () => Result): Promise<Result> {
  let result!: Result;
  await takingTurns(() => {
    result = step();
    return false;
  });
  return result;
}

/** Visits every item, letting other requests in every few milliseconds. */
export function forEachInSlices<Item>(items: Iterable<Item>, visit: (item: Item) => void): Promise<void> {
  const iterator = items[Symbol.iterator]();
  return inSlices(() => {
    const next = iterator.next();
    if (!next.done) visit(next.value);
    return !next.done;
  });
}

/** `forEachInSlices` for a `visit` that may have to wait. Each ends before the next begins. */
export async function awaitEachInSlices<Item>(
  items: readonly Item[],
  visit: (item: Item, index: number) => void | Promise<void>,
): Promise<void> {
  let deadline = performance.now() + SLICE_MS;
  for (const [index, item] of items.entries()) {
    await visit(item, index);
    if (performance.now() < deadline) continue;
    await nextTurn();
    deadline = performance.now() + SLICE_MS;
  }
}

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
