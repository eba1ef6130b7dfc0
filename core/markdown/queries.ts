import { fencesOf, withoutMargin } from "./block-text.ts";
import { lineStart } from "./lines.ts";
import { parseNote } from "./parse.ts";
import { spanAt } from "./spans.ts";
import type { ParsedNote, Region, Span } from "./types.ts";

const LANGUAGES = ["dataview", "dataviewjs", "tasks", "base", "query"] as const;
const MAX_ADMONITION_DEPTH = 8;
const MAYBE_QUERY = /[`~][ \t]*(?:dataview|tasks|base|query|\$?=)/;

/** A code block or a piece of inline code in whose place Obsidian shows results. */
export interface WrittenQuery extends Span {
  readonly language: (typeof LANGUAGES)[number] | "inline" | "inlinejs";
  readonly text: string;
}

/** What marks inline code as a query, and as JavaScript. An empty prefix marks nothing. */
export interface QueryPrefixes {
  readonly inline: string;
  readonly inlinejs: string;
}

/** A quick test that spares parsing. It knows only the usual prefixes. */
export function mayHoldQuery(text: string): boolean {
  return (text.includes("`") || text.includes("~~~")) && MAYBE_QUERY.test(text);
}

/** The queries that start in a span, in order. Those in comments are not shown, and so are left out. */
export function queriesIn(
  parsed: ParsedNote,
  span: Span,
  prefixes: QueryPrefixes,
  depth = 0,
): WrittenQuery[] {
  const { text, regions } = parsed;
  const queries = LANGUAGES.flatMap((language) =>
    fencesOf(parsed, language).map((fence): WrittenQuery => ({
      language,
      start: lineStart(text, fence.start - 1),
      end: spanAt(regions, fence.start - 1)?.end ?? fence.start,
      text: fence.text,
    })),
  );
  for (const { kind, fence, start, end } of regions) {
    if (fence && /^ad-/i.test(fence.info) && depth < MAX_ADMONITION_DEPTH)
      queries.push(...inAdmonition(text, { start, end }, fence.content, prefixes, depth + 1));
    if (kind !== "code" || fence || text[start] !== "`") continue;
    const code = /^(`+)(?!`)([^]*)\1$/.exec(text.slice(start, end))?.[2]!.trim() ?? "";
    const language = (["inlinejs", "inline"] as const).find(
      (it) => prefixes[it] && code.startsWith(prefixes[it]),
    );
    const rest = language ? code.slice(prefixes[language].length) : "";
    // `==` and `=>` are code that is talked about.
    if (language && /^[^=>]/.test(rest)) queries.push({ language, start, end, text: rest.trim() });
  }
  const comments = regions.filter(({ kind }) => kind === "comment");
  return queries
    .filter(({ start }) => span.start <= start && start < span.end && !spanAt(comments, start))
    .sort((a, b) => a.start - b.start);
}

/** The Admonition plugin renders its fences as Markdown. */
function inAdmonition(
  text: string,
  fence: Span,
  content: Span,
  prefixes: QueryPrefixes,
  depth: number,
): WrittenQuery[] {
  const inner = withoutMargin(text, fence.start, content);
  const whole = { start: 0, end: inner.text.length };
  return queriesIn(parseNote(inner.text), whole, prefixes, depth).map((query) => ({
    ...query,
    ...inner.placed(query),
  }));
}

/** Plugins name their blocks freely, so every fence is taken for one but those that plainly show code. */
const SHOWS_CODE =
  /^(?:$|(?:(?:compressed-)?json|bash|c|cpp|cs|csharp|css|diff|go|html|ini|java|javascript|js|jsx|kotlin|latex|lua|markdown|md|php|plaintext|powershell|py|python|r|ruby|rust|scss|sh|shell|sql|swift|text|toml|ts|tsx|txt|typescript|vue|xml|yaml|yml|zsh)(?![\w-]))/i;
/** Dataview's `= …` and `$= …`, and the `dice: …` or `INPUT[…]` of other plugins. */
const INLINE_QUERY = /^`+\s*(?:\$?=|[a-z][\w-]*:\s|[A-Z]+\[)/;

/** Whether the app or any plugin may act on a region's text, and not just show it. */
export function mayBeRun(text: string, { kind, fence, start, end }: Region): boolean {
  if (fence) return !SHOWS_CODE.test(fence.info);
  const written = text.slice(start, end);
  return kind === "html" ? written.includes("=") : kind === "code" && INLINE_QUERY.test(written);
}
