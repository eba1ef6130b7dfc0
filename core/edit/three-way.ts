// Joins two edits of one file, but only where they are plainly apart: the result holds no sentence, value or
// nesting that neither side wrote.
import { isDeepStrictEqual as isEqual } from "node:util";
import { diffIndices } from "node-diff3";
import { addCount } from "../base/collections.ts";
import { isRecord } from "../base/json.ts";
import { canvasData, type CanvasItem } from "../markdown/canvas.ts";
import { type LinePlace, linePlaces } from "../markdown/line-places.ts";
import { lineEndingOf, textStart, withoutBom } from "../markdown/lines.ts";
import { parseNote } from "../markdown/parse.ts";
import { stillCited } from "../markdown/structure.ts";
import type { TextKind } from "../markdown/types.ts";
import { type Entry, spliceCanvas } from "./canvas-splice.ts";

/** Comparing takes no breaks, so it stops at a size that it gets through quickly. */
const MAX_LINES = 50_000;
/** Each way to pair a line with an equal one costs time, except among blank ones. */
const MAX_PAIRS = 2_000_000;
/** A full stop counts only after a whole word and before a capital, so not in "31. Januar" or "Dr. Ito". */
const SENTENCE_END = /(?<=[。！？])(?![」』）])|(?=\p{Lu})(?<= \p{Ll}{3,30}[.!?] )/u;

type Three<T> = readonly [ours: T, base: T, theirs: T];

/** One side puts `items`, which start at `at` in its own list, in the place of the base's `start` to `end`. */
interface Hunk {
  readonly start: number;
  readonly end: number;
  readonly side: 0 | 2;
  readonly at: number;
  readonly items: readonly string[];
}

class Overlap extends Error {}

/**
 * `current` with the edits that lead from `base` to `other`. Undefined unless they are plainly apart from its own.
 * Its BOM and line endings stay as they are.
 */
export function mergeTexts(
  current: string,
  base: string,
  other: string,
  kind: TextKind = "note",
): string | undefined {
  if (current === base) return other;
  try {
    const texts = [current, base, other] as const;
    return kind === "canvas" ? mergeCanvas(texts) : mergeLines(texts, kind);
  } catch (error) {
    if (error instanceof Overlap) return undefined;
    throw error;
  }
}

function each<From, To>(sides: Three<From>, convert: (side: From) => To): Three<To> {
  return [convert(sides[0]), convert(sides[1]), convert(sides[2])];
}

function mergeLines(texts: Three<string>, kind: "note" | "base"): string {
  const [current, base, other] = texts;
  const isMixed = current.includes("\r\n") && /(?<!\r)\n/.test(current);
  const [eol, separator] = isMixed ? ["\n", "\n"] : [lineEndingOf(current), /\r?\n/];
  const sides = each(texts, (text) => {
    const lines = withoutBom(text).split(separator);
    return lines.at(-1) === "" ? lines.slice(0, -1) : lines;
  });
  const lines = kind === "note" ? mergeMarkdown(sides) : mergeLists(sides);
  // The merged lines must also read as the merged values.
  const valuesIn = (list: readonly string[]): unknown => {
    const { text, frontmatter, yamlProblem, properties } = parseNote(
      (kind === "base" ? ["---", ...list, "---"] : list).join("\n"),
    );
    return yamlProblem ? text.slice(0, frontmatter!.end).trimEnd() : { ...properties };
  };
  if (!isEqual(valuesIn(lines), mergeValues(each(sides, valuesIn)))) throw new Overlap();
  // One side may have removed a footnote or link definition that the other has come to cite.
  const undefinedIn = (text: string): string[] => stillCited(base, text).map(({ label }) => label);
  const known = new Set([current, other].flatMap(undefinedIn));
  if (undefinedIn(lines.join("\n")).some((label) => !known.has(label))) throw new Overlap();
  const endsAsBase = current === "" || current.endsWith("\n") === base.endsWith("\n");
  const end = lines.length > 0 && (endsAsBase ? other : current).endsWith("\n") ? eol : "";
  return current.slice(0, textStart(current)) + lines.join(eol) + end;
}

function countsOf(items: readonly string[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const item of items) if (item.trim() !== "") addCount(counts, item, 1);
  return counts;
}

function hunksOf(sides: Three<readonly string[]>): Hunk[] {
  for (const items of sides) {
    const pairs = [...countsOf(items).values()].reduce((sum, count) => sum + count * count, 0);
    if (items.length > MAX_LINES || pairs > MAX_PAIRS) throw new Overlap();
  }
  return ([0, 2] as const)
    .flatMap((side) =>
      diffIndices([...sides[1]], [...sides[side]]).map(
        ({ buffer1: [start, length], buffer2: [at], buffer2Content: items }) => {
          return { start, end: start + length, side, at, items };
        },
      ),
    )
    .sort((a, b) => a.start - b.start || a.end - b.end);
}

/** The hunks to apply. `join` may combine two that replace the same items. */
function apart(hunks: readonly Hunk[], join?: (first: Hunk, second: Hunk) => string[]): Hunk[] {
  const kept: Hunk[] = [];
  for (const hunk of hunks) {
    const last = kept.at(-1);
    if (last?.start === hunk.start && last.end === hunk.end) {
      if (isEqual(last.items, hunk.items)) continue;
      if (!join) throw new Overlap();
      kept[kept.length - 1] = { ...last, items: join(last, hunk) };
    } else if (last && hunk.start < last.end) throw new Overlap();
    else kept.push(hunk);
  }
  return kept;
}

function applied<T>(base: readonly T[], hunks: readonly Hunk[], itemsOf: (hunk: Hunk) => readonly T[]): T[] {
  const parts = hunks.flatMap((hunk, at) => [base.slice(hunks[at - 1]?.end ?? 0, hunk.start), itemsOf(hunk)]);
  return [...parts, base.slice(hunks.at(-1)?.end ?? 0)].flat() as T[];
}

function mergeLists(sides: Three<readonly string[]>, hunks = apart(hunksOf(sides))): string[] {
  const merged = applied(sides[1], hunks, ({ items }) => items);
  // An item that one side moved, and the other moved or deleted, would be doubled or come back.
  const [[ours, base, theirs], result] = [each(sides, countsOf), countsOf(merged)];
  for (const [item, before] of base) {
    const [left = 0, right = 0, count = 0] = [ours.get(item), theirs.get(item), result.get(item)];
    if (count !== left + right - before && (left !== right || count !== left)) throw new Overlap();
  }
  return merged;
}

/** Merges by lines, and by sentences within a line of prose. Every line must keep the parent that its writer gave it. */
function mergeMarkdown(sides: Three<readonly string[]>): string[] {
  const placesIn = (lines: readonly string[]): LinePlace[] => linePlaces(parseNote(`${lines.join("\n")}\n`));
  const places = each(sides, placesIn);
  const all = hunksOf(sides);
  for (const [at, { start, side }] of all.entries()) {
    const last = all[at - 1];
    const isInOnePiece = last && last.end <= start && start <= (places[1][last.end - 1]?.joinedUntil ?? -1);
    if (isInOnePiece && last.side !== side) throw new Overlap();
  }
  const hunks = apart(all, (first, second) => {
    const isOneLine = [first.end - first.start, first.items.length, second.items.length].every(
      (n) => n === 1,
    );
    if (!isOneLine || places[1][first.start]!.kind !== "paragraph") throw new Overlap();
    const line = [first.items[0]!, sides[1][first.start]!, second.items[0]!] as const;
    return [mergeLists(each(line, (text) => text.split(SENTENCE_END))).join("")];
  });
  const merged = mergeLists(sides, hunks);

  // A line has the same name in every version. A new line that both sides wrote has too.
  const baseNames = sides[1].map((_, index) => String(index));
  const namesOf = ({ start, end, side, at }: Hunk, items: readonly string[]): string[] =>
    items.map((line, offset) => {
      const { role } = places[side][at + offset]!;
      const isSame = role && items.length === end - start && role === places[1][start + offset]!.role;
      return isSame ? String(start + offset) : `${start} ${offset} ${line}`;
    });
  const standing = (own: readonly Hunk[], where: LinePlace[]): Map<string, string> => {
    const names = applied(baseNames, own, (hunk) => namesOf(hunk, hunk.items));
    return new Map(
      names.map((name, at) => [name, `${where[at]!.kind} in ${names[where[at]!.parent ?? -1]}`]),
    );
  };
  const [ours, base, theirs] = ([0, 1, 2] as const).map((side) =>
    standing(
      all.filter((hunk) => hunk.side === side),
      places[side],
    ),
  );
  [...standing(hunks, placesIn(merged))].forEach(([name, place], index) => {
    const given = [ours!.get(name), theirs!.get(name)].filter((one) => one !== undefined);
    const changed = given.filter((one) => one !== base!.get(name));
    if (merged[index]!.trim() !== "" && (changed.length > 0 ? changed : given).some((one) => one !== place))
      throw new Overlap();
  });
  return merged;
}

/** The one side's value that differs from the base. */
function either<T>([ours, base, theirs]: Three<T>): T {
  if (isEqual(ours, base)) return theirs;
  if (isEqual(theirs, base) || isEqual(ours, theirs)) return ours;
  throw new Overlap();
}

/** Maps merge key by key and lists item by item. Anything else belongs to one side. */
function mergeValues(sides: Three<unknown>): unknown {
  const [ours, base, theirs] = sides;
  if (isEqual(ours, base) || isEqual(theirs, base)) return either(sides);
  if (Array.isArray(ours) && Array.isArray(base) && Array.isArray(theirs)) {
    const lists = each<unknown[], string[]>([ours, base, theirs], (list) =>
      list.map((x) => JSON.stringify(x)),
    );
    return mergeLists(lists).map((item): unknown => JSON.parse(item));
  }
  if (!isRecord(ours) || !isRecord(base) || !isRecord(theirs)) return either(sides);
  const entries = Object.keys({ ...ours, ...theirs }).map((key) => [
    key,
    mergeValues([ours[key], base[key], theirs[key]]),
  ]);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

/** Merges by cards and arrows. A card's place and its content may come from different sides. */
function mergeCanvas(texts: Three<string>): string {
  const sides = each(texts, (text) => {
    try {
      return { rest: { ...JSON.parse(text.trim() || "{}"), nodes: 0, edges: 0 }, ...canvasData(text) };
    } catch {
      throw new Overlap();
    }
  });
  // Only the two lists are written.
  if (!isEqual(either(each(sides, ({ rest }): unknown => rest)), sides[0].rest)) throw new Overlap();
  const [nodes, edges] = [mergeItems(each(sides, (s) => s.nodes)), mergeItems(each(sides, (s) => s.edges))];
  const cards = new Set(nodes.map(({ data }) => data.id));
  const lost = new Set(
    sides.flatMap((side) => side.nodes.map(({ id }) => id)).filter((id) => !cards.has(id)),
  );
  if (edges.some(({ data }) => lost.has(data.fromNode) || lost.has(data.toNode))) throw new Overlap();
  return spliceCanvas(texts[0], { nodes, edges });
}

function mergeItems(lists: Three<readonly CanvasItem[]>): Entry[] {
  const byId = each(lists, (list) => {
    const items = new Map(list.map((item) => [item.id, item]));
    if (items.size < list.length) throw new Overlap();
    return items;
  });
  const merged = (id: unknown): CanvasItem | undefined => {
    const versions = each(byId, (items) => items.get(id));
    const [ours, base, theirs] = versions;
    if (!ours || !base || !theirs) return either(versions);
    const parts = each([ours, base, theirs], ({ x, y, width, height, ...content }) => {
      return { box: { x, y, width, height }, content };
    });
    // A key that is undefined is dropped from the file.
    const cleared = Object.fromEntries(Object.keys(ours).map((key) => [key, undefined]));
    return { ...cleared, ...either(each(parts, (p) => p.content)), ...either(each(parts, (p) => p.box)) };
  };
  const entries = lists[0].flatMap(({ id }, index): Entry | [] => {
    const data = merged(id);
    return data ? { data, index } : [];
  });
  lists[2].forEach(({ id }, at) => {
    const data = byId[0].has(id) ? undefined : merged(id);
    if (data) entries.splice(at, 0, { data });
  });
  return entries;
}
