import { type CanvasNode, parseCanvas } from "../markdown/canvas.ts";
import { lineCounter } from "../markdown/lines.ts";
import { parseNote } from "../markdown/parse.ts";
import type { QuotedString } from "../markdown/quoted.ts";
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

export function linksInNote({ links, text }: ParsedNote): FileLink[] {
  return links
    .filter((link) => !link.commented)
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
export function fileOf({ file, background }: CanvasNode): QuotedString | undefined {
  return file?.value ? file : background?.value ? background : undefined;
}
