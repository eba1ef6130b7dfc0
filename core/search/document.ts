import { countWhile } from "../base/collections.ts";
import { type NoteName, parseNoteName } from "../base/stamped-names.ts";
import { parseCanvas } from "../markdown/canvas.ts";
import { withoutBom } from "../markdown/lines.ts";
import { parseNote } from "../markdown/parse.ts";
import { proseOf } from "../markdown/prose.ts";
import type { ParsedNote, Span } from "../markdown/types.ts";
import type { Extract } from "../media/extractors.ts";
import type { Note, VaultFile } from "../vault/types.ts";
import { fold } from "./fold.ts";

const lacking = (...facets: string[]): PropertyDescriptorMap =>
  Object.fromEntries(facets.map((facet) => [facet, { value: [] }]));
/** An attachment has no place among the vault's links, tags and tasks, and only Markdown has headings. */
const NOT_A_NOTE = { ...lacking("links", "tags", "tagNames", "tasks"), bodyStart: { value: 0 } };
const NOT_MARKDOWN = { ...NOT_A_NOTE, ...lacking("headings") };

/** A file as search sees it: the prose of a note, the cards of a canvas, or the text of an attachment. */
export class Document {
  readonly file: VaultFile;
  /** For an attachment whose text has been got out. */
  readonly format: Extract["format"] | undefined;
  /** Where each page is in `text`, if the file has pages. */
  readonly pages: readonly Span[] | undefined;
  /** Null for a note that is all prose, and so has its own. */
  #parsed: ParsedNote | null | undefined;
  #name: NoteName | null | undefined;
  #dateMs: number | undefined;
  #foldedName: string | undefined;
  #foldedPath: string | undefined;

  constructor(file: VaultFile, extract?: Extract) {
    this.file = file;
    if (!extract) return;
    const { format, texts } = extract;
    this.format = format;
    let end = -1;
    if (format === "pages")
      this.pages = texts.map(({ length }) => ({ start: end + 2, end: (end += 2 + length) }));
    // The first line is blank, so that nothing reads as frontmatter.
    const parsed = parseNote(`\n${texts.join("\n\n")}`);
    this.#parsed = Object.defineProperties(parsed, format === "markdown" ? NOT_A_NOTE : NOT_MARKDOWN);
  }

  get hasText(): boolean {
    return this.file.kind === "note" || this.file.kind === "canvas" || this.format !== undefined;
  }

  get text(): string {
    return (this.#ownParse() ?? (this.file as Note)).text;
  }

  get parsed(): ParsedNote {
    return this.#ownParse() ?? (this.file as Note).parsed;
  }

  /** The page, from 1, that holds an offset of `text`. */
  pageAt(offset: number): number | undefined {
    return (
      this.pages &&
      Math.max(
        countWhile(this.pages, ({ start }) => start <= offset),
        1,
      )
    );
  }

  get foldedName(): string {
    return (this.#foldedName ??= fold(this.file.name));
  }

  get foldedPath(): string {
    return (this.#foldedPath ??= fold(this.file.path));
  }

  /** The prefix and date in the file's name. */
  get name(): NoteName | undefined {
    if (this.#name === undefined) this.#name = parseNoteName(this.file.title) ?? null;
    return this.#name ?? undefined;
  }

  /** The time in the file's name or, where there is none, that of its last change. */
  get dateMs(): number {
    if (this.#dateMs !== undefined) return this.#dateMs;
    const { name } = this;
    // `-2` after a name marks a later note of the same minute.
    return (this.#dateMs = name
      ? Date.parse(`${name.date}T${name.time ?? "00:00"}`) + name.sequence
      : this.file.mtimeMs);
  }

  #ownParse(): ParsedNote | null {
    if (this.#parsed === undefined) this.#parsed = searchable(this.file);
    return this.#parsed;
  }
}

function searchable(file: VaultFile): ParsedNote | null {
  if (file.kind !== "note") return parseNote(file.kind === "canvas" ? canvasText(file.text) : "");
  const { text } = file;
  const prose = proseOf(parseNote(text));
  return prose === text ? null : parseNote(prose);
}

/** Text with the same lines, whatever the editor that saved it. */
export function plainText(text: string): string {
  const bare = withoutBom(text);
  return bare.includes("\r") ? bare.replaceAll("\r\n", "\n") : bare;
}

/** What a canvas shows, without the JSON around it. The first line is blank, so no card reads as frontmatter. */
function canvasText(json: string): string {
  const { nodes, edges } = parseCanvas(json);
  const shown = nodes.flatMap(({ text, label, file, url }) => [text, label, file, url]);
  const values = [...shown, ...edges.map(({ label }) => label)].map((string) => string?.value);
  return `\n${values.filter(Boolean).join("\n\n")}`;
}
