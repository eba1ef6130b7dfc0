import { AsyncLocalStorage } from "node:async_hooks";
import { jsonBytes } from "./json.ts";
import { MAX_REPLY_BYTES, PAGE_BYTES } from "./limits.ts";

/** Room beside a page for a reply's small fields and hints. */
const LEAST_FRAME_BYTES = 1800;

const clientLimit = new AsyncLocalStorage<number>();

/** Runs a call for a client that takes less than the usual reply. */
export function withReplyLimit<Result>(bytes: number | undefined, call: () => Result): Result {
  return bytes === undefined ? call() : clientLimit.run(bytes, call);
}

/** The most that the reply to the present call may hold. */
export function replyBytes(): number {
  return clientLimit.getStore() ?? MAX_REPLY_BYTES;
}

/** The share of that which a tool may fill with its main list or text. */
export function pageBytes(): number {
  return Math.min(PAGE_BYTES, replyBytes() - LEAST_FRAME_BYTES);
}

/** What a reply says when it leaves the end of a list or a text for another call. */
export interface Rest {
  truncated?: true;
  /** The argument that asks for the rest. */
  next?: { offset: number };
}

export function restFrom(offset: number, total: number): Rest {
  return offset < total ? { truncated: true, next: { offset } } : {};
}

export interface Page<Item> extends Rest {
  total: number;
  items: Item[];
}

export interface PageRequest {
  readonly offset?: number;
  readonly limit?: number;
  readonly maxBytes?: number;
}

/** Takes as many items as `limit` and one reply allow. Only those are passed through `present`. */
export function page<Source, Item>(
  sources: readonly Source[],
  { offset = 0, limit = Infinity, maxBytes = pageBytes() }: PageRequest,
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
  return { total: sources.length, items, ...restFrom(offset + items.length, sources.length) };
}
