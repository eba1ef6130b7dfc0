import { parseCanvas } from "../markdown/canvas.ts";
import { intoSource } from "../markdown/quoted.ts";
import type { Splice } from "../markdown/types.ts";
import { baseBlockSplices, baseSplices, type LiteralRewriter } from "./rewrite-base.ts";

export type TextKind = "note" | "canvas" | "base";

/** Gathers splices from a file's Markdown, which in a canvas is its text cards, and from its bases. */
export function fileSplices(
  kind: TextKind,
  text: string,
  inLiteral: LiteralRewriter,
  inMarkdown: (markdown: string) => Splice[] = () => [],
): Splice[] {
  if (kind === "base") return baseSplices(text, inLiteral);
  if (kind === "note") return [...inMarkdown(text), ...baseBlockSplices(text, inLiteral)];
  return parseCanvas(text).nodes.flatMap(({ text: card }) =>
    card ? intoSource(text, card, fileSplices("note", card.value, inLiteral, inMarkdown)) : [],
  );
}
