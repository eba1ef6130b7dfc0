import { countWhile } from "../base/collections.ts";
import { MynoteError } from "../base/errors.ts";
import { textOf, type TextSource } from "../base/text.ts";
import { afterTagLine, findFrontmatter, findTagLine, markdownStart } from "./head.ts";
import { bodyLinks, bodyRegions, bodyTags, numberLines } from "./inline.ts";
import { scanLayout } from "./layout.ts";
import { lineCounter, lineEnd, lineEndingOf, lineStarts, textStart } from "./lines.ts";
import type { Layout } from "./nodes.ts";
import { findBlocks, findHeadings, findTasks } from "./outline.ts";
import { aliasesIn, propertyLinks, propertyTags, readYaml, tagNamesIn } from "./properties.ts";
import { compact, NONE } from "./spans.ts";
import { distinctTags } from "./tag-names.ts";
import type {
  Block,
  Frontmatter,
  Heading,
  Link,
  ParsedNote,
  Region,
  Span,
  Tag,
  Task,
  YamlProblem,
} from "./types.ts";

const NO_PROPERTIES = Object.freeze({});

/** Costs nothing until a facet is read, and never throws. */
export function parseNote(source: TextSource): ParsedNote {
  return new LazyNote(source);
}

/**
 * A whole vault of these stays in memory, so each keeps only the facets that were read. The layout that they
 * come from is several times their size, and is scanned again instead. Their strings are `detached` from the
 * text, which need not stay. Null is "looked for, and absent".
 */
class LazyNote implements ParsedNote {
  readonly #source: TextSource;
  #frontmatter?: Frontmatter | null;
  #properties?: Readonly<Record<string, unknown>>;
  #yamlProblem?: YamlProblem;
  #aliases?: readonly string[];
  #tagLine?: Span | null;
  #headings?: readonly Heading[];
  #blocks?: readonly Block[];
  #links?: readonly Link[];
  #isPastLinkLimit = false;
  #tags?: readonly Tag[];
  #tagNames?: readonly string[];
  #tasks?: readonly Task[];
  #regions?: readonly Region[];
  #lineStarts?: Uint32Array;

  constructor(source: TextSource) {
    this.#source = source;
  }

  get text(): string {
    return textOf(this.#source);
  }

  get eol(): "\n" | "\r\n" {
    return lineEndingOf(this.text);
  }

  get frontmatter(): Frontmatter | undefined {
    if (this.#frontmatter === undefined) this.#frontmatter = findFrontmatter(this.text) ?? null;
    return this.#frontmatter ?? undefined;
  }

  get properties(): Readonly<Record<string, unknown>> {
    return this.#properties ?? this.#readProperties();
  }

  get yamlProblem(): YamlProblem | undefined {
    if (!this.#properties) this.#readProperties();
    return this.#yamlProblem;
  }

  get aliases(): readonly string[] {
    return (this.#aliases ??= compact(aliasesIn(this.properties)));
  }

  get tagLine(): Span | undefined {
    if (this.#tagLine === undefined) this.#tagLine = findTagLine(this.text, this.frontmatter) ?? null;
    return this.#tagLine ?? undefined;
  }

  get bodyStart(): number {
    return this.tagLine ? afterTagLine(this.text, this.tagLine) : this.#markdownStart();
  }

  get headings(): readonly Heading[] {
    return (this.#headings ??= compact(findHeadings(this.text, this.#layout(), this.bodyStart)));
  }

  get blocks(): readonly Block[] {
    return (this.#blocks ??= this.text.includes("^")
      ? compact(findBlocks(this.text, this.#layout(), (offset) => this.lineAt(offset)))
      : NONE);
  }

  get links(): readonly Link[] {
    if (this.#links) return this.#links;
    const { text, frontmatter } = this;
    const body = bodyLinks(text, this.#markdownStart());
    this.#isPastLinkLimit = body.isPartial;
    const links = (frontmatter ? propertyLinks(text, frontmatter) : []).concat(body.links);
    numberLines(text, links);
    return (this.#links = links.length > 0 ? links : NONE);
  }

  get isPastLinkLimit(): boolean {
    // Reading the links is what finds it out.
    return this.links !== undefined && this.#isPastLinkLimit;
  }

  get tags(): readonly Tag[] {
    if (this.#tags) return this.#tags;
    const { text, frontmatter, bodyStart } = this;
    const below = bodyTags(text, this.#markdownStart()).map((tag): Tag =>
      tag.start < bodyStart ? { ...tag, place: "line" } : tag,
    );
    return (this.#tags = compact((frontmatter ? propertyTags(text, frontmatter) : []).concat(below)));
  }

  get tagNames(): readonly string[] {
    if (this.#tagNames) return this.#tagNames;
    const names = tagNamesIn(this.properties);
    for (const tag of bodyTags(this.text, this.#markdownStart())) if (!tag.commented) names.push(tag.name);
    return (this.#tagNames = compact(names.length > 1 ? distinctTags(names) : names));
  }

  get tasks(): readonly Task[] {
    return (this.#tasks ??= /[ \t]\[[^\n]{1,2}\]/.test(this.text)
      ? compact(findTasks(this.text, this.#layout()))
      : NONE);
  }

  get regions(): readonly Region[] {
    return (this.#regions ??= compact(bodyRegions(this.text, this.#markdownStart())));
  }

  /** A final line ending starts no further line, and an empty text has one line. */
  get lineCount(): number {
    return this.#lines().length - (this.text.endsWith("\n") ? 1 : 0);
  }

  lineAt(offset: number): number {
    return countWhile(this.#lines(), (start) => start <= offset) || 1;
  }

  lineSpan(line: number): Span {
    const start = line <= 1 ? textStart(this.text) : (this.#lines()[line - 1] ?? this.text.length);
    return { start, end: lineEnd(this.text, start) };
  }

  #lines(): Uint32Array {
    return (this.#lineStarts ??= lineStarts(this.text));
  }

  #markdownStart(): number {
    return markdownStart(this.text, this.frontmatter);
  }

  #layout(): Layout {
    return scanLayout(this.text, this.#markdownStart());
  }

  #readProperties(): Readonly<Record<string, unknown>> {
    const { text, frontmatter } = this;
    if (!frontmatter) return (this.#properties = NO_PROPERTIES);
    const { properties, problem } = readYaml(text, frontmatter);
    if (problem) {
      const offset = Math.min(frontmatter.yaml.start + problem.offset, frontmatter.yaml.end - 1);
      this.#yamlProblem = { line: lineCounter(text)(offset), message: problem.message };
    }
    return (this.#properties = properties);
  }
}

/** Each mark can become a block, link, tag or secret that is kept in memory, at a few hundred bytes. */
export const MAX_MARKS = 1_500_000;

const MARK = /[\n>#]|\[\[|\]\(|==|%%|[`$]+|[-+*.)][ \t]/g;

/** True for a text with more lines and Markdown marks than should be parsed. Only a huge text is looked at. */
export function isTooDense(text: string): boolean {
  if (text.length <= MAX_MARKS) return false;
  let marks = 0;
  for (MARK.lastIndex = 0; MARK.test(text);) if (++marks > MAX_MARKS) return true;
  return false;
}

export function refuseTooDense(path: string, text: string): void {
  if (!isTooDense(text)) return;
  const message = `${path} has more than ${MAX_MARKS} lines and Markdown marks. Split it into smaller notes.`;
  throw new MynoteError("TOO_LARGE", message, { path });
}
