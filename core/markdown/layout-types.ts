import type { Micromark } from "./micromark.ts";
import type { Span } from "./types.ts";

export type NodeKind =
  | "quote"
  | "item"
  | "footnote"
  | "paragraph"
  | "atx"
  | "setext"
  | "rule"
  | "fenced"
  | "indented"
  | "html"
  | "math"
  | "secret";

/** A block, from its first mark to the end of its last line that is not blank. */
export interface Node {
  kind: NodeKind;
  readonly start: number;
  end: number;
  readonly parent: Node | undefined;
  /** A heading's level, a fence's length, or the columns by which an item's or a footnote's content is indented. */
  size: number;
  /** Where a fence's content, or the text above an underline, ends. */
  contentEnd: number;
}

/** A note's blocks in order, each container before its content. */
export interface Layout {
  readonly nodes: readonly Node[];
  /** The `%%` comments that span lines. */
  readonly comments: readonly Span[];
  readonly micromark: Micromark;
}
