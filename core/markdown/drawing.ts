import { matchAt } from "./spans.ts";
import type { ParsedNote, Span } from "./types.ts";

// Labels are stored as they were typed and may open a fence or a comment, so only these exact lines count.
const PART =
  /^(?:%%[ \t]*\r?\n\s{0,20})?#{1,2} (Excalidraw Data|Text Elements|Element Links|Embedded [Ff]iles|Drawing)[ \t]*$/gm;
const SCENE = /\s*```(json|compressed-json)[ \t]*\r?\n([^]*?)\r?\n```/dy;

/** A heading of a drawing's data, from the `%%` that may open above it to the next part or the note's end. */
export interface DrawingPart extends Span {
  readonly name: string;
  /** What stands below the heading. */
  readonly content: Span;
}

/** A note of the Excalidraw plugin. */
export interface Drawing {
  /** All that the plugin keeps, down to the note's end. The person's own text stands above it. */
  readonly data: Span;
  readonly parts: readonly DrawingPart[];
  /** The content of the fence below `Drawing`. */
  readonly scene?: Span & { readonly compressed: boolean };
}

export function isDrawing({ properties }: ParsedNote): boolean {
  return Object.hasOwn(properties, "excalidraw-plugin");
}

export function drawingOf(parsed: ParsedNote): Drawing | undefined {
  if (!isDrawing(parsed)) return undefined;
  const { text, bodyStart } = parsed;
  const found = [...text.matchAll(PART)].filter(({ index }) => index >= bodyStart);
  // The person may have a heading called Drawing too. The plugin's is the last.
  const last = found.findLast(([, name]) => name === "Drawing");
  const starts = found.filter((match) => match[1] !== "Drawing" || match === last);
  const parts = starts.map(({ 0: line, 1: name = "", index: start }, index) => {
    const end = starts[index + 1]?.index ?? text.length;
    return { name, start, end, content: { start: start + line.length, end } };
  });
  const fence = last && matchAt(SCENE, text, last.index + last[0].length);
  const [start, end] = fence?.indices?.[2] ?? [0, 0];
  return {
    data: { start: parts[0]?.start ?? text.length, end: text.length },
    parts,
    scene: fence ? { start, end, compressed: fence[1] !== "json" } : undefined,
  };
}
