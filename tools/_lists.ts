import { page } from "mynote-mcp";
import { PAGE_BYTES } from "mynote-mcp/unstable";

const NAMESAKES_SHOWN = 20;

/** The start of a list that reports on a change, which cannot be asked for again. Undefined when it is empty. */
export function brief<Item>(list: readonly Item[], maxBytes = PAGE_BYTES / 4) {
  if (list.length === 0) return undefined;
  const { total, items, truncated } = page(list, { maxBytes }, (item) => item);
  return { total, items, truncated };
}

export function namesakes(paths: readonly string[] | undefined) {
  return paths?.slice(0, NAMESAKES_SHOWN);
}
