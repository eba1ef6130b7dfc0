import { messageOf } from "../base/errors.ts";
import { fittingEnd, isDeeperThan, jsonBytes, within } from "../base/json.ts";
import { page } from "../base/page.ts";
import { MAX_CANVAS_DEPTH } from "../markdown/canvas.ts";
import type { Reading } from "./types.ts";
import type { WindowRequest } from "./window.ts";

const CUT = "A card was too long to show. Read the canvas with raw to get all of its text.";

/**
 * A canvas's nodes and edges with all their keys, since only positions tell which group holds a card.
 * `offset` and `limit` count the nodes and then the edges, from 1. A broken canvas gives a warning alone.
 */
export function readCanvas(text: string, request: WindowRequest, maxBytes: number): Omit<Reading, "path"> {
  let canvas: Record<string, unknown>;
  try {
    canvas = Object(JSON.parse(text.trim() || "{}"));
  } catch (error) {
    return { warning: `This canvas is not valid JSON: ${messageOf(error).slice(0, 200).toWellFormed()}` };
  }
  if (isDeeperThan(canvas, MAX_CANVAS_DEPTH))
    return { warning: `This canvas nests more than ${MAX_CANVAS_DEPTH} levels deep.` };
  const [nodes = [], edges = []] = [canvas.nodes, canvas.edges].map((list): object[] =>
    Array.isArray(list) ? list.map(Object) : [],
  );
  const offset = Math.max((request.offset ?? 1) - 1, 0);
  const { items, next } = page(
    [...nodes, ...edges],
    { offset, limit: request.limit, maxBytes },
    (item) => item,
  );
  // A page always holds its first item, however long.
  const isCut = items.length > 0 && jsonBytes(items[0]) > maxBytes;
  if (isCut) items[0] = shortened(items[0]!, maxBytes);
  const nodeCount = Math.max(nodes.length - offset, 0);
  return {
    totalNodes: nodes.length,
    totalEdges: edges.length,
    nodes: items.slice(0, nodeCount),
    edges: items.slice(nodeCount),
    warning: isCut ? CUT : undefined,
    truncated: next || isCut ? true : undefined,
    next: next && { offset: next.offset + 1 },
  };
}

function shortened(item: object, maxBytes: number): object {
  const entries = Object.entries(item);
  const share = maxBytes / 2;
  const cut = (value: unknown): unknown =>
    typeof value === "string"
      ? value.slice(0, fittingEnd(value, { start: 0, end: value.length }, share))
      : value;
  return Object.fromEntries(
    within(
      entries.map(([key, value]) => [key, cut(value)]),
      maxBytes,
    ),
  );
}
