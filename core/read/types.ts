import type { Image } from "../base/images.ts";
import type { Shown } from "../edit/truncation.ts";
import type { YamlProblem } from "../markdown/types.ts";
import type { Note } from "../vault/types.ts";
import type { OutlineEntry } from "./note.ts";
import type { Position, WindowRequest } from "./window.ts";

export interface ReadOptions extends WindowRequest {
  readonly section?: string;
  readonly block?: string;
  readonly raw?: boolean;
  readonly expandEmbeds?: boolean;
}

/** How much one reading may take of a reply. */
export interface Budget {
  readonly textBytes: number;
  readonly imageBytes: number;
}

/** What Obsidian shows in the place of some text. It is sent beside that text, which can then be written back. */
export interface Expansion {
  /** As it is written, such as `![[Plan#Budget]]`. Of a block, only its fence and language. */
  readonly source: string;
  /** The note where it is written, if that is not the one being read. */
  readonly in?: string;
  readonly line: number;
  /** The file that `text` comes from. */
  readonly path?: string;
  readonly text?: string;
  /** Why a query has no `text`. */
  readonly error?: string;
}

/** What is said of one file. Which fields appear depends on its kind and on how much of it was read. */
export interface Reading {
  readonly path: string;
  readonly filename?: string;
  readonly title?: string;
  readonly prefix?: string;
  readonly datetime?: string;
  readonly tags?: readonly string[];
  readonly frontmatter?: Readonly<Record<string, unknown>>;
  readonly hash?: string;
  /** A note's text below its frontmatter and tag line, or the part that was asked for. */
  readonly body?: string;
  /** The text of a note read `raw`, or of another text file. */
  readonly content?: string;
  readonly yamlProblem?: YamlProblem;
  readonly ambiguous?: readonly string[];
  readonly warning?: string;
  /** The fields that were too large to send whole. */
  readonly omitted?: readonly string[];

  readonly startLine?: number;
  readonly endLine?: number;
  readonly totalLines?: number;
  readonly outline?: readonly OutlineEntry[];
  readonly totalHeadings?: number;
  /** Says that the text has queries, when their results were not asked for. */
  readonly queries?: string;
  readonly expansions?: readonly Expansion[];
  readonly embedded?: readonly string[];
  readonly unexpanded?: readonly { readonly link: string; readonly reason: string }[];
  /** Given when `unexpanded` could not list them all. */
  readonly totalUnexpanded?: number;

  readonly kind?: "image" | "pdf" | "document" | "canvas" | "drawing" | "base" | "text" | "binary";
  readonly mimeType?: string;
  readonly size?: number;
  readonly modified?: string;
  readonly width?: number;
  readonly height?: number;
  readonly scaledTo?: { readonly width: number; readonly height: number };
  readonly pages?: readonly { readonly page: number; readonly text: string }[];
  readonly totalPages?: number;
  readonly nodes?: readonly object[];
  readonly edges?: readonly object[];
  readonly totalNodes?: number;
  readonly totalEdges?: number;

  readonly truncated?: true;
  /** The arguments that, added to the same call, ask for the rest. */
  readonly next?: Position;
}

export interface Opened {
  readonly reading: Reading;
  readonly image?: Image;
  /** How much of a note the reading holds. */
  readonly shown?: Shown & { readonly note: Note };
}
