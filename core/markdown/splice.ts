import type { Splice } from "./types.ts";

/** Applies splices that do not overlap, given in any order, and keeps every other character. */
export function applySplices(text: string, splices: readonly Splice[]): string {
  let result = "";
  let copied = 0;
  for (const splice of splices.toSorted((a, b) => a.start - b.start || a.end - b.end)) {
    if (splice.start < copied) throw new RangeError(`Splices overlap at offset ${splice.start}`);
    result += text.slice(copied, splice.start) + splice.text;
    copied = splice.end;
  }
  return result + text.slice(copied);
}
