import { addItem } from "../base/collections.ts";
import type { Span, Splice } from "../markdown/types.ts";

/** The items that a list should end up with: the index of one that stays, or a new one's text. */
export type Plan = readonly (number | string)[];

/** Keeps as many of `old` as can stay in their order, and spells out the other `wanted` ones. */
export function planItems<Item>(
  old: readonly Item[],
  wanted: readonly Item[],
  spell: (item: Item) => string,
): Plan {
  const places = new Map<string, number[]>();
  for (let index = old.length - 1; index >= 0; index--) {
    const key = JSON.stringify(old[index]);
    addItem(places, key, index);
  }
  let last = -1;
  return wanted.map((item) => {
    const left = places.get(JSON.stringify(item)) ?? [];
    while (left.length > 0) {
      const index = left.pop()!;
      if (index > last) return (last = index);
    }
    return spell(item);
  });
}

/** Carries out a plan on items that stand between separators. Those that stay keep what followed them. */
export function rejoinItems(text: string, items: readonly Span[], plan: Plan, separator: string): Splice {
  const parts = plan.map((step, position) => {
    const isLast = position === plan.length - 1;
    if (typeof step === "string") return isLast ? step : step + separator;
    const { start, end } = items[step]!;
    const next = items[step + 1];
    const gap = next ? text.slice(end, next.start) : separator;
    // A gap that holds a comment stays even at the end.
    return text.slice(start, end) + (isLast && !gap.includes("#") ? "" : gap);
  });
  return { start: items[0]!.start, end: items.at(-1)!.end, text: parts.join("") };
}

/** Carries out a plan on items that are whole lines, with their endings. Lines between them stay. */
export function spliceItemLines(items: readonly Span[], plan: Plan): Splice[] {
  const kept = new Set(plan);
  const splices = items.filter((_, index) => !kept.has(index)).map((item) => ({ ...item, text: "" }));
  let at = items[0]!.start;
  for (const step of plan) {
    if (typeof step === "number") at = items[step]!.end;
    else splices.push({ start: at, end: at, text: step });
  }
  return splices;
}
