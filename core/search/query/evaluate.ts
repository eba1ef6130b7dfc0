import { setImmediate as nextTurn } from "node:timers/promises";
import { getOrAdd } from "../../base/collections.ts";
import { guardRegexBatch, guardRegexOver } from "../../base/regex.ts";
import { inSlices } from "../../base/slices.ts";
import { blocksOf } from "../../markdown/structure.ts";
import { isTagWithin } from "../../markdown/tag-names.ts";
import type { Span } from "../../markdown/types.ts";
import { type Document, plainText } from "../document.ts";
import { fold, plainlyHolds } from "../fold.ts";
import { sectionsOf } from "../passages.ts";
import { type Field, isInText, type Leaf, type Query } from "./parse.ts";
import { phraseOf } from "./phrases.ts";

/** Bounds the memory that waiting verdicts and their texts take. */
const DOCUMENTS_PER_ROUND = 200;
const BYTES_PER_STEP = 20_000;

/** A verdict that waits for regular expressions is a function; those run later, together, under a guard. */
type Verdict = boolean | (() => boolean);
type Judge = (leaf: Leaf) => Verdict;

interface Scope {
  readonly judge: Judge;
  /** The part of the note to which `line:` and the like are confined. */
  readonly span?: Span;
}

/** The items whose documents match a query, found by reading them. */
export async function matching<Item>(
  query: Query,
  items: readonly Item[],
  documentOf: (item: Item) => Document,
  signal?: AbortSignal,
): Promise<Item[]> {
  const found: Item[] = [];
  for (let start = 0; start < items.length; start += DOCUMENTS_PER_ROUND) {
    const round = items.slice(start, start + DOCUMENTS_PER_ROUND);
    const evaluator = new Evaluator();
    const verdicts: Verdict[] = [];
    if (start > 0) await nextTurn();
    await inSlices(() => {
      signal?.throwIfAborted();
      // Reading the clock after every small note would cost as much as judging it.
      for (let bytes = 0; bytes < BYTES_PER_STEP && verdicts.length < round.length;) {
        const document = documentOf(round[verdicts.length]!);
        verdicts.push(evaluator.judge(query, document));
        bytes += document.file.size;
      }
      return verdicts.length < round.length;
    });
    for (const [regex, batch] of evaluator.batches) {
      batch.found = await guardRegexOver(regex, batch.texts, (text) => regex.test(text), signal);
    }
    found.push(...round.filter((_, index) => settle(verdicts[index]!)));
  }
  return found;
}

/** The first line, block, section or task that satisfies such an operator of the query. */
export function matchingPart(query: Query, document: Document): Span | undefined {
  if ("parts" in query) {
    return query.parts.reduce<Span | undefined>(
      (span, part) => span ?? matchingPart(part, document),
      undefined,
    );
  }
  if (query.type !== "field" || query.field === "content" || !isInText(query.field)) return undefined;
  const evaluator = new Evaluator();
  const parts = evaluator.judgeParts(query.field, query.part, document);
  for (const [regex, batch] of evaluator.batches) {
    batch.found = guardRegexBatch(regex, batch.texts, (text) => regex.test(text));
  }
  return parts.find(({ verdict }) => settle(verdict))?.span;
}

class Evaluator {
  readonly batches = new Map<RegExp, { texts: string[]; found: boolean[] }>();

  judge(query: Query, document: Document): Verdict {
    let judge: Judge | undefined;
    return this.#evaluate(query, document, {
      judge: (leaf) => (judge ??= this.#inTexts([document.file.title, document.text]))(leaf),
    });
  }

  /** The parts that may satisfy the query, up to the first that surely does. */
  judgeParts(field: Field, query: Query, document: Document): { span?: Span; verdict: Verdict }[] {
    const parts = [];
    for (const scope of this.#scopes(field, document, undefined)) {
      const verdict = this.#evaluate(query, document, scope);
      if (verdict !== false) parts.push({ span: scope.span, verdict });
      if (verdict === true) break;
    }
    return parts;
  }

  #evaluate(query: Query, document: Document, scope: Scope): Verdict {
    switch (query.type) {
      case "and":
      case "or":
        return combine(query.parts, (part) => this.#evaluate(part, document, scope), query.type === "or");
      case "not": {
        const verdict = this.#evaluate(query.part, document, scope);
        return typeof verdict === "boolean" ? !verdict : () => !verdict();
      }
      case "field":
        return some(this.#scopes(query.field, document, scope.span), (inner) =>
          this.#evaluate(query.part, document, inner),
        );
      case "property":
        return some(Object.entries(document.parsed.properties), ([key, value]) => {
          const named = this.#evaluate(query.key, document, { judge: this.#inValue(key, true) });
          if (named === false || !query.value) return named;
          const valued = this.#evaluate(query.value, document, { judge: this.#inValue(value, false) });
          return combine([named, valued], (verdict) => verdict, false);
        });
      default:
        return scope.judge(query);
    }
  }

  #scopes(field: Field, document: Document, outer: Span | undefined): Iterable<Scope> {
    if (isInText(field)) return this.#parts(field, document, outer);
    return [
      { judge: field === "tag" ? this.#inTags(document, outer) : this.#inName(field, document), span: outer },
    ];
  }

  *#parts(field: Field, document: Document, outer: Span | undefined): Generator<Scope> {
    for (const span of spansOf(field, document, outer)) {
      if (outer && (span.start >= outer.end || span.end <= outer.start)) continue;
      const start = Math.max(span.start, outer?.start ?? 0);
      const end = Math.min(span.end, outer?.end ?? Infinity);
      yield { judge: this.#inTexts([document.text.slice(start, end)]), span: { start, end } };
    }
  }

  #inName(field: Field, document: Document): Judge {
    const isPath = field === "path";
    return (leaf) =>
      leaf.type === "text" && !leaf.matchCase
        ? (isPath ? document.foldedPath : document.foldedName).includes(leaf.folded)
        : this.#inTexts([isPath ? document.file.path : document.file.name])(leaf);
  }

  #inTexts(texts: readonly string[]): Judge {
    let folded: string[] | undefined;
    return (leaf) => {
      if (leaf.type === "compare") return false;
      if (leaf.type === "regex") return some(texts, (text) => this.#test(leaf.regex, text));
      if (leaf.matchCase) return texts.some((text) => plainText(text).normalize().includes(leaf.text));
      if (!folded && texts.some((text) => plainlyHolds(text, leaf.folded))) return true;
      const pattern = phraseOf(leaf)?.pattern;
      return (folded ??= texts.map(fold)).some((text) => pattern?.test(text) ?? text.includes(leaf.folded));
    };
  }

  #inTags({ parsed }: Document, span: Span | undefined): Judge {
    const names = span
      ? parsed.tags
          .filter((tag) => !tag.commented && tag.start >= span.start && tag.end <= span.end)
          .map((tag) => tag.name)
      : parsed.tagNames;
    return (leaf) => {
      if (leaf.type === "text") return names.some((name) => leaf.text === "" || isTagWithin(name, leaf.text));
      return this.#inTexts(names.flatMap((name) => [name, `#${name}`]))(leaf);
    };
  }

  /** A list matches where any of its items does. Quotes ask for the whole of a value, as `isName` always does. */
  #inValue(value: unknown, isName: boolean): Judge {
    const texts = scalarsOf(value);
    return (leaf) => {
      if (leaf.type === "compare") return texts.some((text) => compares(text, leaf.operator, leaf.operand));
      if (leaf.type === "regex") return this.#inTexts(texts)(leaf);
      if (isName || leaf.quoted) {
        return texts.some((text) =>
          leaf.matchCase ? text.normalize() === leaf.text : fold(text) === leaf.folded,
        );
      }
      if (leaf.text === "null") return value === null;
      if (leaf.text === "EMPTY") return texts.every((text) => text === "");
      if (leaf.text === "TRUE" || leaf.text === "FALSE") return value === (leaf.text === "TRUE");
      return this.#inTexts(texts)(leaf);
    };
  }

  #test(regex: RegExp, text: string): Verdict {
    const batch = getOrAdd(this.batches, regex, () => ({ texts: [], found: [] }));
    const index = batch.texts.push(plainText(text).normalize()) - 1;
    return () => batch.found[index]!;
  }
}

function spansOf(field: Field, document: Document, outer: Span | undefined): readonly Span[] {
  if (field === "content") return [{ start: 0, end: document.text.length }];
  const { parsed } = document;
  if (field === "section") return sectionsOf(parsed);
  if (field === "block") return blocksOf(parsed);
  if (field === "line") {
    const [first, last] = outer
      ? [parsed.lineAt(outer.start), parsed.lineAt(outer.end)]
      : [1, parsed.lineCount];
    return Array.from({ length: last - first + 1 }, (_, index) => parsed.lineSpan(first + index));
  }
  return parsed.tasks
    .filter((task) => field === "task" || (task.mark === " ") === (field === "task-todo"))
    .map((task) => ({ start: Math.min(task.markSpan.end + 2, task.end), end: task.end }));
}

function scalarsOf(value: unknown, seen = new Set<unknown>()): string[] {
  if (value === null || value === undefined || seen.has(value)) return [];
  if (typeof value !== "object") return [String(value as string)];
  seen.add(value);
  return Object.values(value).flatMap((item) => scalarsOf(item, seen));
}

/** Numbers compare as numbers, and other text, such as ISO dates, by its characters. */
function compares(text: string, operator: string, operand: string): boolean {
  if (text.trim() === "") return false;
  const isNumeric = !Number.isNaN(Number(operand));
  const [left, right] = isNumeric ? [Number(text), Number(operand)] : [fold(text), fold(operand)];
  return (
    (operator.endsWith("=") && left === right) || (operator.startsWith("<") ? left < right : left > right)
  );
}

function some<Item>(items: Iterable<Item>, judge: (item: Item) => Verdict): Verdict {
  return combine(items, judge, true);
}

/** OR when one `true` is decisive, AND when one `false` is. */
function combine<Item>(items: Iterable<Item>, judge: (item: Item) => Verdict, decisive: boolean): Verdict {
  const waiting: (() => boolean)[] = [];
  for (const item of items) {
    const verdict = judge(item);
    if (verdict === decisive) return decisive;
    if (typeof verdict !== "boolean") waiting.push(verdict);
  }
  if (waiting.length === 0) return !decisive;
  return () => waiting.some((verdict) => verdict() === decisive) === decisive;
}

function settle(verdict: Verdict): boolean {
  return typeof verdict === "boolean" ? verdict : verdict();
}
