import { jsonBytes } from "../runtime/page.ts";

/** The leading items whose JSON fits in `maxBytes`. Unlike a page, that may be none. */
export function within<Item>(items: Iterable<Item>, maxBytes: number): Item[] {
  const taken: Item[] = [];
  let bytes = 1;
  for (const item of items) {
    bytes += jsonBytes(item) + 1;
    if (bytes > maxBytes) break;
    taken.push(item);
  }
  return taken;
}

/** A list as a reply's optional field. */
export function unlessEmpty<List extends readonly unknown[]>(list: List): List | undefined {
  return list.length > 0 ? list : undefined;
}
