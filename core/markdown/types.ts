/** UTF-16 offsets into the note's whole text, BOM included. `end` is exclusive. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

/** Replaces a span with text. */
export interface Splice extends Span {
  readonly text: string;
}

/** From the opening `---` through the closing one's line ending. */
export interface Frontmatter extends Span {
  /** The YAML between the two fences, with its last line ending. */
  readonly yaml: Span;
}

export interface YamlProblem {
  readonly line: number;
  readonly message: string;
}

/** The heading's line or lines, without the last line ending. */
export interface Heading extends Span {
  readonly level: number;
  /** Raw Markdown, without the markers. */
  readonly text: string;
  readonly textSpan: Span;
  readonly line: number;
  /** Where the next heading of the same or a shallower level starts, or the text's end. */
  readonly sectionEnd: number;
}

/** The paragraph, list item, list, quote or table that a `^id` names. */
export interface Block extends Span {
  readonly id: string;
  /** The `^id` itself. */
  readonly idSpan: Span;
  readonly line: number;
}

/** The whole link, with an embed's `!`. Only links into the vault are listed. */
export interface Link extends Span {
  readonly syntax: "wiki" | "markdown";
  readonly embed: boolean;
  /** The path as Obsidian reads it: trimmed, decoded and NFC. Empty means this note. */
  readonly target: string;
  /** The path as written, without subpath or angle brackets. */
  readonly targetSpan: Span;
  /** Decoded, with its leading `#`. */
  readonly subpath?: string;
  readonly subpathSpan?: Span;
  readonly label?: string;
  readonly line: number;
  /** The top-level property that holds it. */
  readonly property?: string;
  /** Inside `%% %%`: left out of the graph, but rewritten by moves. */
  readonly commented: boolean;
}

/** The span covers the name, without `#` or quotes. */
export interface Tag extends Span {
  readonly name: string;
  readonly place: "frontmatter" | "line" | "body";
  readonly commented: boolean;
}

/** From the start of the task's line to its end, without the line ending. */
export interface Task extends Span {
  /** The character between the brackets. */
  readonly mark: string;
  readonly markSpan: Span;
  readonly text: string;
  readonly line: number;
}

/** A stretch whose content is not ordinary Markdown. `comment` is `%% %%`; `html` includes `<!-- -->`. */
export interface Region extends Span {
  readonly kind: "code" | "math" | "html" | "comment";
  /** A fenced block's info string and content. */
  readonly fence?: { readonly info: string; readonly content: Span };
}

/** A note's structure. Each part is worked out when first read, and then kept. */
export interface ParsedNote {
  readonly text: string;
  /** The line ending that new lines should use. */
  readonly eol: "\n" | "\r\n";
  readonly frontmatter: Frontmatter | undefined;
  /** Empty when there is no frontmatter or it is invalid. */
  readonly properties: Readonly<Record<string, unknown>>;
  readonly yamlProblem: YamlProblem | undefined;
  readonly aliases: readonly string[];
  /** A first line, below any frontmatter, that holds only tags; without its line ending. */
  readonly tagLine: Span | undefined;
  /** After the BOM, the frontmatter, and the tag line with the blank line below it. */
  readonly bodyStart: number;
  readonly headings: readonly Heading[];
  readonly blocks: readonly Block[];
  readonly links: readonly Link[];
  /** The note has more unusual syntax than is parsed, so `links` may lack some. */
  readonly isPastLinkLimit: boolean;
  /** Every occurrence, in order. */
  readonly tags: readonly Tag[];
  /** Distinct names outside comments, compared without case, as first spelled. */
  readonly tagNames: readonly string[];
  readonly tasks: readonly Task[];
  readonly regions: readonly Region[];
  readonly lineCount: number;
  /** The line, from 1, that holds an offset. */
  lineAt(offset: number): number;
  /** A line's span, without BOM or line ending. */
  lineSpan(line: number): Span;
}

/** A text with its secrets replaced by `[SECRET:N]`. */
export interface Masked {
  readonly text: string;
  /** The real text behind each placeholder, in order, markers included. */
  readonly secrets: readonly string[];
  /** Puts the secrets back into an edited text. Throws SECRET_CHANGED if one is lost or would show. */
  restore(edited: string): string;
}

/** The kinds of file whose text can hold links, tags and secrets. */
export type TextKind = "note" | "canvas" | "base";
