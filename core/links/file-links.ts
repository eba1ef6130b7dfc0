import { compareText, textOf, type TextSource } from "../base/text.ts";
import { type CanvasFields, parseCanvas } from "../markdown/canvas.ts";
import type { QuotedString } from "../markdown/escapes.ts";
import { lineCounter } from "../markdown/lines.ts";
import { parseNote } from "../markdown/parse.ts";
import { drawingOf } from "../markdown/plugin-notes.ts";
import type { ParsedNote } from "../markdown/types.ts";

/** A link of a note or a canvas, as the graph counts it. */
export interface FileLink {
  /** The path as written. Empty means the file itself. */
  readonly target: string;
  readonly subpath?: string | undefined;
  readonly label?: string | undefined;
  /** `canvas` is a canvas's file card or a group's background. */
  readonly type: "wiki" | "markdown" | "canvas";
  readonly embed?: true | undefined;
  /** The property that holds it. */
  readonly property?: string | undefined;
  readonly line: number;
  /** What to ask the resolver for. */
  readonly wanted: string;
  /** The text that shows the link, and where in it. */
  readonly within: string;
  readonly offset: number;
}

export function linksInNote(parsed: ParsedNote): FileLink[] {
  const { links, text } = parsed;
  // The comment around a drawing's data hides links that the drawing shows.
  const dataStart = (links.some((link) => link.commented) && drawingOf(parsed)?.data.start) || Infinity;
  return links
    .filter((link) => !link.commented || link.start >= dataStart)
    .map(({ target, subpath, label, syntax, embed, property, line, start }) => ({
      target,
      subpath,
      label,
      type: syntax,
      embed: embed || undefined,
      property,
      line,
      wanted: target,
      within: text,
      offset: start,
    }));
}

export function linksInCanvas(text: string): FileLink[] {
  const lineAt = lineCounter(text);
  return parseCanvas(text).nodes.flatMap((node): FileLink[] => {
    if (node.text) {
      const line = lineAt(node.text.start);
      return linksInNote(parseNote(node.text.value)).map((link) => ({ ...link, line }));
    }
    const file = fileOf(node);
    if (!file) return [];
    const target = file.value;
    const line = lineAt(file.start);
    return [
      {
        target,
        subpath: node.subpath?.value,
        type: "canvas",
        line,
        wanted: `/${target}`,
        within: target,
        offset: 0,
      },
    ];
  });
}

/** The full vault path that a file card or a group's background holds. */
export function fileOf({ file, background }: CanvasFields): QuotedString | undefined {
  return file?.value ? file : background?.value ? background : undefined;
}

const BEFORE = 80;
const AFTER = 140;

/** The line that holds `offset`, or the part of a long line around it. */
function excerptAt(text: string, offset: number): string {
  const from = Math.max(offset - BEFORE, 0);
  const before = text.slice(from, offset).split(/[\r\n]/);
  const after = text.slice(offset, offset + AFTER).split(/[\r\n]/, 2);
  const lead = before.length === 1 && from > 0 ? "…" : "";
  const tail = after.length === 1 && offset + AFTER < text.length ? "…" : "";
  const whole = `${before.at(-1)}${after[0]}`.replace(/^[\uDC00-\uDFFF]|[\uD800-\uDBFF]$/g, "");
  return lead + whole.trim() + tail;
}

/** Where a link or a mention stands. */
export class Place {
  readonly path: string;
  readonly line: number;
  readonly #within: TextSource;
  readonly #offset: number;

  constructor(path: string, line: number, within: TextSource, offset: number) {
    this.path = path;
    this.line = line;
    this.#within = within;
    this.#offset = offset;
  }

  /** The line, shortened if it is long. */
  get text(): string {
    return excerptAt(textOf(this.#within), this.#offset);
  }

  toJSON(): { path: string; line: number; text: string } {
    return { path: this.path, line: this.line, text: this.text };
  }
}

export function byPlace(a: Place, b: Place): number {
  return compareText(a.path, b.path) || a.line - b.line;
}
