// The table of the ways to get text out of a file. Reading and search both go by it.
import { MynoteError } from "../base/errors.ts";
import type { Decoder } from "./decoder.ts";
import type { DocumentKind } from "./documents.ts";

/** The most text that is taken from one file: about 2,500 full pages. */
export const MAX_EXTRACT_CHARS = 8_000_000;

/** Gets the text out of one kind of file, so that it can be read and searched. */
export interface Extractor {
  readonly id: string;
  /** Change it when the same file would give another text, so that cached texts are made again. */
  readonly version: number;
  /** Without the dot, such as `["epub"]`. */
  readonly extensions: readonly string[];
  /** How long one file may take; 60 seconds by default. */
  readonly timeoutMs?: number;
  /** Gives Markdown, or a list with the text of each page. `signal` fires at the time limit. */
  extract(
    bytes: Buffer,
    context: { readonly path: string; readonly signal: AbortSignal },
  ): string | string[] | Promise<string | string[]>;
}

/** The text of an attachment. */
export interface Extract {
  /** Only `pages` can have more than one text. */
  readonly format: "markdown" | "plain" | "pages" | "picture";
  readonly texts: readonly string[];
  /** Given when `texts` are only some of the pages. */
  readonly totalPages?: number;
  /** Says what was left out. */
  readonly warning?: string;
  /** Where in `texts` there is a picture or a scanned page that has not been read yet. */
  readonly unread?: readonly number[];
  /** The added languages with which the others were read. */
  readonly readWith?: string;
  /** Identifies the bytes from which they were read. */
  readonly readFrom?: string;
}

export interface PageRange {
  /** Pages count from 1. */
  readonly first: number;
  readonly count: number;
  /** No further page is needed once the texts are this long. */
  readonly enough: number;
}

export interface Job {
  readonly path: string;
  readonly signal: AbortSignal;
  readonly decoder: Decoder;
  /** The pages that a reader waits for. An extractor may give these alone, or else gives the whole file. */
  readonly range?: PageRange;
}

/** An extractor as the table holds it. */
export interface TableEntry extends Omit<Extractor, "extract"> {
  extract(bytes: Buffer, job: Job): Promise<Extract>;
}

/** A picture's text is read apart from all else, since that takes seconds and the owner has to ask for it. */
export const UNREAD_PICTURE: Extract = { format: "picture", texts: [""], unread: [0] };
export const PICTURE_ID = "picture";

const BUILT_IN: readonly TableEntry[] = [
  {
    id: PICTURE_ID,
    version: 1,
    extensions: "png jpg jpeg webp gif bmp tif tiff".split(" "),
    extract: async () => UNREAD_PICTURE,
  },
  {
    id: "pdf",
    version: 3,
    extensions: ["pdf"],
    timeoutMs: 600_000,
    async extract(bytes, job) {
      const extract = await (await import("./pdf-text.ts")).extractPdf(bytes, job);
      return job.range ? extract : { ...extract, unread: scannedPages(extract.texts, bytes) };
    },
  },
  document("word", 1, "docx docm dotx"),
  document("excel", 1, "xlsx xlsm xltx"),
  document("slides", 1, "pptx pptm ppsx"),
  document("html", 1, "html htm"),
  document("csv", 1, "csv tsv"),
  document("text", 1, "txt text markdown mdx org rst adoc tex srt vtt"),
];

/** A scanner's own stamp or a page number has fewer letters than this. */
const TEXT_PAGE = /^(?:[^\p{L}\p{N}]*[\p{L}\p{N}]){40}/u;

/** The pages with next to no text, if the PDF has pictures or no text at all. */
function scannedPages(pages: readonly string[], bytes: Buffer): number[] {
  // Every picture in a PDF states its height, in a part that is never compressed.
  const mayBeScanned = bytes.includes("/Height") || !pages.some((page) => /[\p{L}\p{N}]/u.test(page));
  return mayBeScanned ? [...pages.keys()].filter((index) => !TEXT_PAGE.test(pages[index]!)) : [];
}

function document(id: DocumentKind, version: number, extensions: string): TableEntry {
  return {
    id,
    version,
    extensions: extensions.split(" "),
    extract: (bytes, { decoder }) => decoder.run("documentText", bytes, id),
  };
}

/** The extractors by extension. A plugin's takes the place of a built-in one. */
export function extractorTable(plugins: readonly Extractor[]): ReadonlyMap<string, TableEntry> {
  return new Map(
    [...BUILT_IN, ...plugins.map(fromPlugin)].flatMap((entry) =>
      entry.extensions.map((extension) => [extension, entry] as const),
    ),
  );
}

function fromPlugin(plugin: Extractor): TableEntry {
  return {
    ...plugin,
    // So that its text is never taken for a built-in's in the cache.
    id: `plugin ${plugin.id}`,
    async extract(bytes, { path, signal }) {
      const result = await plugin.extract(bytes, { path, signal });
      const texts = [result].flat();
      if (texts.some((text) => typeof text !== "string")) throw new Error("it gave no text");
      return { format: Array.isArray(result) ? "pages" : "markdown", texts };
    },
  };
}

export function tooMuchText(): MynoteError {
  return new MynoteError("TOO_LARGE", `The file has over ${MAX_EXTRACT_CHARS / 1e6} million characters.`);
}
