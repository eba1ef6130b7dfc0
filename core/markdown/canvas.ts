import { messageOf, MynoteError } from "../base/errors.ts";
import { isDeeperThan, isRecord } from "../base/json.ts";
import type { QuotedString } from "./escapes.ts";
import { withoutBom } from "./lines.ts";
import { matchAt } from "./spans.ts";

/** A JSON string. Its span lies inside the quotes, so splice in `JSON.stringify(text).slice(1, -1)`. */
export type CanvasString = QuotedString;

/** Those fields of a node or an edge that are strings, such as `text`, `file` and `label`. */
export type CanvasFields = Record<string, CanvasString | undefined>;

export interface Canvas {
  readonly nodes: readonly CanvasFields[];
  readonly edges: readonly CanvasFields[];
  /** Why the text is not valid JSON. Such a canvas has no nodes or edges. */
  readonly problem?: string;
}

const STRING_END = /["\\\n]/g;

export const MAX_CANVAS_DEPTH = 64;

/** A node or an edge with all its keys. */
export type CanvasItem = Record<string, unknown>;

/** The nodes and edges of a canvas that is to be written. Throws unless they are lists of objects. */
export function canvasData(text: string): Record<"nodes" | "edges", CanvasItem[]> {
  const refusal = (why: string): MynoteError => new MynoteError("INVALID_ARGUMENT", `The canvas ${why}`);
  let canvas: unknown;
  try {
    canvas = JSON.parse(text.trim() === "" ? "{}" : withoutBom(text));
  } catch (error) {
    throw refusal(`is not valid JSON: ${messageOf(error).slice(0, 200).toWellFormed()}`);
  }
  if (isDeeperThan(canvas, MAX_CANVAS_DEPTH))
    throw refusal(`nests more than ${MAX_CANVAS_DEPTH} levels deep.`);
  const [nodes, edges] = isRecord(canvas) ? [canvas.nodes ?? [], canvas.edges ?? []] : [];
  const isList = (list: unknown): list is CanvasItem[] => Array.isArray(list) && list.every(isRecord);
  if (isList(nodes) && isList(edges)) return { nodes, edges };
  throw refusal('must be an object whose "nodes" and "edges" are lists of objects.');
}

/** Reads a JSON Canvas file. Never throws. */
export function parseCanvas(text: string): Canvas {
  try {
    if (text.trim() !== "") JSON.parse(withoutBom(text));
  } catch (error) {
    return { nodes: [], edges: [], problem: messageOf(error) };
  }
  const lists = listsOf(text);
  return { nodes: lists.get("nodes") ?? [], edges: lists.get("edges") ?? [] };
}

/** Every string of a JSON text, in order. In broken JSON, a string may end with its line and stay undecoded. */
export function* jsonStrings(text: string): Generator<CanvasString> {
  for (let start = text.indexOf('"') + 1; start > 0;) {
    let stop = matchAt(STRING_END, text, start);
    while (stop?.[0] === "\\") stop = matchAt(STRING_END, text, stop.index + 2);
    const end = stop?.index ?? text.length;
    yield { start, end, ...decode(text.slice(start, end)) };
    start = text.indexOf('"', end + 1) + 1;
  }
}

function decode(written: string): Pick<CanvasString, "value" | "quote"> {
  try {
    return { value: written.includes("\\") ? (JSON.parse(`"${written}"`) as string) : written, quote: '"' };
  } catch {
    return { value: written, quote: "" };
  }
}

/** The string fields of the objects in each top-level list of valid JSON. `JSON.parse` gives no offsets. */
function listsOf(text: string): Map<string, CanvasFields[]> {
  const lists = new Map<string, CanvasFields[]>();
  const open: string[] = [];
  const isAt = (path: string): boolean => open.length === path.length && open.join("") === path;
  let list: CanvasFields[] = [];
  let key = "";
  let at = 0;
  for (const string of jsonStrings(text)) {
    let isValue = false;
    for (; at < string.start - 1; at++) {
      const char = text[at]!;
      if (char === ":" || char === ",") isValue = char === ":";
      if (char === "}" || char === "]") open.pop();
      if (char !== "{" && char !== "[") continue;
      open.push(char);
      isValue = false;
      if (isAt("{[")) lists.set(key, (list = []));
      if (isAt("{[{")) list.push(Object.create(null));
    }
    if (!isValue) key = string.value;
    else if (isAt("{[{")) list.at(-1)![key] = string;
    at = string.end + 1;
  }
  return lists;
}
