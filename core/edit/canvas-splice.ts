import { type Node, parseTree } from "jsonc-parser";
import type { CanvasItem } from "../markdown/canvas.ts";
import { lineEndingOf } from "../markdown/lines.ts";

/** A node or edge as it should be, with its place in the file's list unless it is new. */
export interface Entry {
  readonly data: CanvasItem;
  readonly index?: number;
}

interface Part {
  readonly text: string;
  readonly index?: number | undefined;
}

const endOf = (node: Node): number => node.offset + node.length;
const keyOf = (property: Node): string => property.children![0]!.value;
const valueOf = (property: Node): Node => property.children![1]!;

/** Writes the lists into a canvas's valid JSON. What did not change keeps its bytes, and new items look like the old. */
export function spliceCanvas(original: string, lists: Record<"nodes" | "edges", readonly Entry[]>): string {
  const text = original.trim() === "" ? '{\n\t"nodes":[],\n\t"edges":[]\n}' : original;
  const root = parseTree(text.replace(/^\uFEFF/, " "))!;
  const eol = lineEndingOf(text);
  const indent = /\n([ \t]+)"/.exec(text)?.[1] ?? "\t";
  const colon = /^[^:]*: /.test(text) ? ": " : ":";
  const source = (node: Node): string => text.slice(node.offset, endOf(node));
  const property = (key: string, value: string): Part => ({ text: JSON.stringify(key) + colon + value });

  /** A list or an object with other parts, and the white space that it had. */
  function rejoin(container: Node, parts: readonly Part[]): string {
    const children = container.children!;
    const gap = (index: number): string =>
      text.slice(
        index === 0 ? container.offset + 1 : endOf(children[index - 1]!),
        children[index]?.offset ?? endOf(container) - 1,
      );
    const [open, close] = container.type === "array" ? "[]" : "{}";
    if (parts.length === 0) return children.length === 0 ? source(container) : open! + close!;
    const outer = eol + (container === root ? "" : indent);
    const [lead, tail] = children.length > 0 ? [gap(0), gap(children.length)] : [outer + indent, outer];
    const usual = children.length > 1 ? gap(children.length - 1) : `,${lead}`;
    const joined = parts.map(({ text, index }, at) => (at === 0 ? lead : index ? gap(index) : usual) + text);
    return open + joined.join("") + tail + close;
  }

  /** `values` holds the JSON of each key to set, and undefined for each to drop. */
  function withValues(object: Node, values: ReadonlyMap<string, string | undefined>): string {
    const properties = object.children!;
    const parts = properties.flatMap((each, index): Part | [] => {
      if (!values.has(keyOf(each))) return { text: source(each), index };
      const value = values.get(keyOf(each));
      return value === undefined
        ? []
        : { text: text.slice(each.offset, valueOf(each).offset) + value, index };
    });
    const own = new Set(properties.map(keyOf));
    const added = [...values].flatMap(([key, value]) => (value && !own.has(key) ? property(key, value) : []));
    return rejoin(object, [...parts, ...added]);
  }

  function updated(object: Node, data: CanvasItem): string {
    const old = JSON.parse(source(object)) as CanvasItem;
    const values = new Map<string, string | undefined>();
    for (const key of Object.keys(data)) {
      const value: string | undefined = JSON.stringify(data[key]);
      if (value !== JSON.stringify(old[key])) values.set(key, value);
    }
    return values.size > 0 ? withValues(object, values) : source(object);
  }

  const listNamed = (name: string): Node | undefined => {
    const found = root.children!.findLast((each) => keyOf(each) === name);
    return found && valueOf(found).type === "array" ? valueOf(found) : undefined;
  };
  const model = listNamed("nodes")?.children!.findLast((item) => item.children!.length > 1);
  function created(data: CanvasItem): string {
    const fields = Object.entries(data).filter(([, value]) => value !== undefined);
    const parts = fields.map(([key, value]) => property(key, JSON.stringify(value)));
    return model ? rejoin(model, parts) : JSON.stringify(data);
  }

  const values = new Map<string, string>();
  for (const [name, entries] of Object.entries(lists)) {
    const list = listNamed(name);
    const parts = entries.map(({ data, index }) => ({
      text: index === undefined ? created(data) : updated(list!.children![index]!, data),
      index,
    }));
    if (list || parts.length > 0)
      values.set(name, rejoin(list ?? { type: "array", offset: 0, length: 0, children: [] }, parts));
  }
  return text.slice(0, root.offset) + withValues(root, values) + text.slice(endOf(root));
}
