import { isDeepStrictEqual } from "node:util";
import {
  Document,
  isCollection,
  isMap,
  isNode,
  isPair,
  isScalar,
  isSeq,
  type Pair,
  type ScalarTag,
  visit,
  type YAMLMap,
  type YAMLSeq,
} from "yaml";
import { isRecord } from "../base/json.ts";
import { filledLines, lineEnd, lineStart, nextLine } from "../markdown/lines.ts";
import { holdsPlaceholder } from "../markdown/placeholder.ts";
import type { Span, Splice } from "../markdown/types.ts";
import { scalarValue, shield, unshield } from "../markdown/yaml-full.ts";
import { isLongInteger } from "../markdown/yaml-plain.ts";
import { type Plan, planItems, rejoinItems, spliceItemLines } from "./items.ts";

/** Frontmatter's YAML, with the nodes and the values that it parses to. */
export interface YamlSource {
  readonly text: string;
  readonly eol: string;
  readonly map: YAMLMap | undefined;
  readonly values: Readonly<Record<string, unknown>>;
}

/** A number or date with its spelling, such as `00123`, `1.10` or `"2027-01-04"`, on its way to another note. */
export class WrittenScalar {
  readonly #value: unknown;
  readonly #source: string;

  constructor(value: unknown, source: string) {
    this.#value = value;
    this.#source = source;
  }

  toJSON(): unknown {
    return this.#value;
  }

  toString(): string {
    return this.#source;
  }
}

const WRITTEN_SCALAR: ScalarTag = {
  tag: "!written",
  default: true,
  identify: (value) => value instanceof WrittenScalar,
  resolve: (source) => source,
  stringify: ({ value }) => String(value),
};

/** The smallest splices that set and remove the keys of a mapping. New ones go at `end`. */
export function spliceKeys(
  source: YamlSource,
  set: ReadonlyMap<string, unknown>,
  remove: ReadonlySet<string>,
  end = endOfKeys(source),
): Splice[] {
  const pairs = pairsByName(source);
  const changed = [...set].filter(
    ([key, value]) => pairs.has(key) && !isDeepStrictEqual(source.values[key], asRead(value)),
  );
  const added = [...set].filter(([key]) => !pairs.has(key));
  if (source.map?.flow) return spliceFlowMap(source, source.map, new Map(changed), added, remove);

  const { text } = source;
  const indent = source.map ? indentAt(text, startOf(source.map)) : "";
  return [
    ...changed.flatMap(([key, value]) => spliceValue(source, pairs.get(key)!, key, value)),
    ...[...pairs]
      .filter(([key]) => remove.has(key))
      .map(([, pair]) => ({ ...linesOf(text, startOf(pair), pair), text: "" })),
    ...added.map(([key, value]) => {
      const lines = isFilledCollection(value)
        ? `${blockYaml(key)}:\n${indented(blockYaml(value), nestingOf(source, value))}`
        : blockYaml(new Map([[key, value]]));
      return { start: end, end, text: asLines(source, lines, indent) };
    }),
  ];
}

export function spliceKeyName(source: YamlSource, name: string, newName: string): Splice {
  const key = pairsByName(source).get(name)?.key;
  return { start: startOf(key), end: endOf(source.text, key), text: flowYaml(newName, quoteOf(key)) };
}

function endOfKeys({ text, map }: YamlSource): number {
  const filled = filledLines(text, { start: 0, end: text.length });
  return Math.max(filled ? nextLine(text, filled.end) : text.length, map?.range?.[1] ?? 0);
}

function isFilledMapping(value: unknown): value is Record<string, unknown> {
  return isFilledCollection(value) && !Array.isArray(value);
}

function spliceValue(source: YamlSource, pair: Pair, key: string, value: unknown): Splice[] {
  const { text, eol } = source;
  const old = pair.value;
  const oldValue = source.values[key];
  if (isMap(old) && !old.flow && isFilledMapping(oldValue) && isFilledMapping(value)) {
    const gone = Object.keys(oldValue).filter((name) => !Object.hasOwn(value, name));
    const inner = { ...source, map: old, values: oldValue };
    return spliceKeys(inner, new Map(Object.entries(value)), new Set(gone), nextLine(text, endOf(text, old)));
  }
  if (isSeq(old) && Array.isArray(oldValue) && Array.isArray(value) && value.length > 0) {
    const quote = quoteOf(old.items.at(-1));
    if (old.flow)
      return [
        spliceFlowItems(
          text,
          old,
          planItems(oldValue, value, (item) => flowYaml(item, quote)),
        ),
      ];
    const dashes = dashesOf(old);
    const indent = indentAt(text, dashes[0]!);
    return spliceItemLines(
      old.items.map((item, index) => linesOf(text, dashes[index]!, item)),
      planItems(oldValue, value, (item) => asLines(source, blockYaml([item], quote), indent)),
    );
  }

  const start = text.indexOf(":", endOf(text, pair.key)) + 1;
  const valueEnd = Math.max(endOf(text, old), start);
  const isBlock = isCollection(old) ? !old.flow : isScalar(old) && old.type?.startsWith("BLOCK") === true;
  const commentFrom = isBlock || startOf(old) >= valueEnd ? start : valueEnd;
  const comment = /(?<![ \t])[ \t]+#.*/.exec(text.slice(commentFrom, lineEnd(text, commentFrom)))?.[0] ?? "";
  const end = lineEnd(text, valueEnd);
  if (isFilledCollection(value) && !(isMap(old) && old.flow)) {
    const indent =
      isBlock && isMap(old)
        ? indentAt(text, startOf(old))
        : indentAt(text, start - 1) + nestingOf(source, value);
    return [
      { start, end, text: comment + eol + asLines(source, blockYaml(value), indent).slice(0, -eol.length) },
    ];
  }
  const gap = /^[ \t]+(?=[^\s#])/.exec(text.slice(start, end))?.[0] ?? " ";
  // A secret must keep its quoting, though its placeholder's bracket would call for quotes.
  const hasBareSecret = !quoteOf(old) && typeof oldValue === "string" && holdsPlaceholder(oldValue);
  // A long id is read as text, yet stays a bare number where it was one.
  const isBareId =
    isScalar(old) && typeof old.value === "number" && typeof value === "string" && isLongInteger(value);
  const spelled = isBareId
    ? value
    : isFilledCollection(value)
      ? flowYaml(value)
      : hasBareSecret && typeof value === "string"
        ? unshield(blockYaml(shield(value)))
        : blockYaml(value, quoteOf(old));
  return [{ start, end, text: gap + spelled + comment }];
}

/** Frontmatter between braces is JSON as a rule, and what is added keeps it so. */
function spliceFlowMap(
  source: YamlSource,
  map: YAMLMap,
  changed: ReadonlyMap<string, unknown>,
  added: readonly [string, unknown][],
  remove: ReadonlySet<string>,
): Splice[] {
  const { text } = source;
  const first = map.items[0];
  const colon = first && text[endOf(text, first.key) + 1] !== " " && quoteOf(first.key) ? ":" : ": ";
  const kept = [...pairsByName(source)].flatMap(([key, pair], index): Plan => {
    if (remove.has(key)) return [];
    if (!changed.has(key)) return [index];
    const keyText = text.slice(startOf(pair), endOf(text, pair.key));
    return [keyText + (quoteOf(pair.key) ? colon : ": ") + JSON.stringify(asRead(changed.get(key)))];
  });
  const fresh = added.map(([key, value]) => JSON.stringify(key) + colon + JSON.stringify(asRead(value)));
  return [spliceFlowItems(text, map, [...kept, ...fresh])];
}

function spliceFlowItems(text: string, collection: YAMLMap | YAMLSeq, plan: Plan): Splice {
  const inside = startOf(collection) + 1;
  const items = collection.items.map((item) => ({ start: startOf(item), end: endOf(text, item) }));
  const [first, second] = items;
  if (!first) return { start: inside, end: inside, text: plan.join(", ") };
  if (plan.length === 0) return { start: inside, end: endOf(text, collection) - 1, text: "" };
  const gap = second && text.slice(first.end, second.start);
  const lineBreak = /\r?\n[ \t]*$/.exec(text.slice(inside, first.start))?.[0];
  return rejoinItems(text, items, plan, gap && gap.trim() === "," ? gap : `,${lineBreak ?? " "}`);
}

function pairsByName({ map }: YamlSource): Map<string, Pair> {
  const nameOf = (key: unknown): string =>
    String(isScalar(key) ? ((scalarValue(key) as string | number | null) ?? "") : key);
  return new Map(map?.items.map((pair) => [unshield(nameOf(pair.key)), pair]));
}

function startOf(node: unknown): number {
  if (isPair(node)) return startOf(node.key);
  return isNode(node) ? node.range![0] : 0;
}

/** Where a node's own text ends. The parser's range for a block also takes in the lines that follow. */
function endOf(text: string, node: unknown): number {
  if (isPair(node)) return Math.max(endOf(text, node.key), endOf(text, node.value));
  if (isCollection(node) && !node.flow) return endOf(text, node.items.at(-1));
  if (!isNode(node)) return 0;
  const [start, end] = node.range!;
  return isScalar(node) && node.type?.startsWith("BLOCK") ? filledLines(text, { start, end })!.end : end;
}

function linesOf(text: string, start: number, node: unknown): Span {
  return { start: lineStart(text, start), end: nextLine(text, Math.max(endOf(text, node), start)) };
}

function dashesOf({ srcToken }: YAMLSeq): number[] {
  if (srcToken?.type !== "block-seq") return [];
  return srcToken.items.flatMap(({ start }) =>
    start.filter(({ type }) => type === "seq-item-ind").map(({ offset }) => offset),
  );
}

function quoteOf(node: unknown): Quote | undefined {
  return isScalar(node) && (node.type === "QUOTE_DOUBLE" || node.type === "QUOTE_SINGLE")
    ? node.type
    : undefined;
}

/** How much deeper than its key a value goes: lists follow the note's first list. */
function nestingOf({ text, map }: YamlSource, value: unknown): string {
  const list = map?.items.find((pair) => isSeq(pair.value) && !pair.value.flow);
  if (!Array.isArray(value) || !list) return "  ";
  return indentAt(text, startOf(list.value)).slice(indentAt(text, startOf(list)).length);
}

function indentAt(text: string, offset: number): string {
  return /^ */.exec(text.slice(lineStart(text, offset), offset))![0];
}

function indented(lines: string, indent: string): string {
  return indent + lines.replaceAll("\n", `\n${indent}`);
}

function asLines({ eol }: YamlSource, lines: string, indent: string): string {
  return indented(lines, indent).replaceAll("\n", eol) + eol;
}

const OPTIONS = {
  lineWidth: 0,
  blockQuote: false,
  doubleQuotedAsJSON: true,
  flowCollectionPadding: false,
} as const;

export type Quote = "QUOTE_DOUBLE" | "QUOTE_SINGLE";

/** A value as block YAML, without a last line ending. Every string stays on one line. */
function blockYaml(value: unknown, quote?: Quote): string {
  return spell(value, quote, "block");
}

/** A value as it may stand between `[]` or `{}`. */
function flowYaml(value: unknown, quote?: Quote): string {
  return spell([value], quote, "flow").slice(1, -1);
}

/** A value as it will be read back: a bigint is written as a bare number, and read as text. */
export function asRead(value: unknown): unknown {
  if (typeof value === "bigint") return String(value);
  if (value instanceof WrittenScalar) return value.toJSON();
  if (Array.isArray(value)) return value.map(asRead);
  if (!isRecord(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, field]) => [key, asRead(field)]));
}

function isFilledCollection(value: unknown): boolean {
  return typeof value === "object" && value !== null && Object.keys(value).length > 0;
}

function spell(value: unknown, quote: Quote | undefined, style: "block" | "flow"): string {
  const document = new Document(value, { aliasDuplicateObjects: false, customTags: [WRITTEN_SCALAR] });
  visit(document, {
    Scalar(role, node) {
      if (typeof node.value !== "string") return;
      const hasInvisible = /[\p{Cc}\p{Cs}\u2028\u2029\ufeff]|^\s|\s$/u.test(node.value);
      if (hasInvisible || /^(?:---|\.\.\.|%)/.test(node.value)) node.type = "QUOTE_DOUBLE";
      else if (role !== "key") node.type = quote;
    },
  });
  return document
    .toString({
      ...OPTIONS,
      singleQuote: quote === "QUOTE_SINGLE" ? null : false,
      collectionStyle: style === "flow" ? "flow" : "any",
    })
    .slice(0, -1);
}
