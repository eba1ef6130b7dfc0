import { setImmediate as nextTurn } from "node:timers/promises";

const SLICE_MS = 4;

/** Calls `step` until it returns false or the slice is used up. Returns whether more is left. */
export function runSlice(step: () => boolean): boolean {
  const deadline = performance.now() + SLICE_MS;
  while (step()) if (performance.now() > deadline) return true;
  return false;
}

/** Calls `step` until it returns false, letting other requests in every few milliseconds. */
export async function inSlices(step: () => boolean): Promise<void> {
  while (runSlice(step)) await nextTurn();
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
