import { jsonBytes } from "./json.ts";
import { PAGE_BYTES } from "./limits.ts";

export interface Page<Item> {
  total: number;
  items: Item[];
  truncated?: true;
  /** The argument that asks for the rest. */
  next?: { offset: number };
}

export interface PageRequest {
  readonly offset?: number;
  readonly limit?: number;
  readonly maxBytes?: number;
}

/** Takes as many items as `limit` and one reply allow. Only those are passed through `present`. */
export function page<Source, Item>(
  sources: readonly Source[],
  { offset = 0, limit = Infinity, maxBytes = PAGE_BYTES }: PageRequest,
  present: (source: Source) => Item,
): Page<Item> {
  const items: Item[] = [];
  let bytes = 0;
  for (let index = offset; index < sources.length && items.length < limit; index++) {
    const item = present(sources[index]!);
    bytes += jsonBytes(item) + 1;
    if (bytes > maxBytes && items.length > 0) break;
    items.push(item);
  }
  const end = offset + items.length;
  const rest = end < sources.length ? { truncated: true as const, next: { offset: end } } : {};
  return { total: sources.length, items, ...rest };
}
