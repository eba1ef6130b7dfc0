import { MynoteError } from "../base/errors.ts";
import { MAX_ATTACHMENT_BYTES } from "../base/limits.ts";
import { extensionOf } from "../base/paths.ts";
import type { Extract, PageRange } from "../media/extractors.ts";
import type { FittedImage } from "../media/image.ts";
import { withDownloads } from "../store/disk/evicted.ts";
import type { Source } from "./extracts.ts";
import { missingFile, WITHHELD } from "./files.ts";
import type { Gate } from "./gate.ts";

/** What can be got out of the attachments that one client may see. */
export interface Attachments {
  /** Whether an extractor takes files with this path's extension. */
  hasExtractor(path: string): boolean;
  /**
   * An attachment's text, from the cache or else the file. With `range`, it may be only those pages of a book, and
   * then has `totalPages`. Throws UNSUPPORTED or TOO_LARGE for a file that cannot be read.
   */
  text(path: string, range?: PageRange): Promise<Extract>;
  /** A picture in a format and size that any client accepts. */
  image(path: string, maxBytes: number): Promise<FittedImage>;
  /** For the search index. These download nothing, and never hold up `text` or `image`. */
  readonly background: {
    /** Changes when the same files may give other texts. */
    revision(): string;
    saved(path: string): Promise<Extract | undefined>;
    text(path: string): Promise<Extract>;
    isPicture(path: string): boolean;
    /** Whether the owner has asked for the text in pictures. */
    readsPictures(): boolean;
    /** Gives `known` with at least one fewer of its `unread`. */
    recognise(path: string, known: Extract): Promise<Extract>;
  };
}

export function attachmentsOf(gate: Gate): Attachments {
  const { extracts, config } = gate.shared;

  function open(request: string, mayDownload: boolean): Source {
    const { path, kind } = gate.locate(request);
    const file = kind === "file" || kind === "placeholder" ? gate.catalogue.current(path) : undefined;
    if (file?.kind !== "attachment") throw missingFile(path);
    const read = (): Buffer => gate.catalogue.read(path, MAX_ATTACHMENT_BYTES).bytes;
    return { file, read: async () => (mayDownload ? withDownloads(read) : read()) };
  }

  function openForText(request: string, isBackground: boolean): Source {
    const source = open(request, !isBackground);
    const { path } = source.file;
    // Secret mode shows pictures, and the index decides which of them it may search.
    if (config.hideSecrets && !(isBackground && extracts.isPicture(path)))
      throw new MynoteError("FORBIDDEN", WITHHELD, { path });
    return source;
  }

  return {
    hasExtractor: (path) => extracts.table.has(extensionOf(path)),
    async text(path, range) {
      const source = openForText(path, false);
      // Those who ask at the same time share one result.
      return structuredClone(
        await (range ? extracts.part(source, range) : extracts.text(source, "foreground")),
      );
    },
    async image(path, maxBytes) {
      const bytes = await open(path, true).read();
      return (await extracts.decoder("foreground")).run("fitImage", bytes, maxBytes);
    },
    background: {
      revision: () => extracts.revision,
      saved: async (path) => extracts.saved(openForText(path, true).file),
      text: async (path) => extracts.text(openForText(path, true), "background"),
      isPicture: (path) => extracts.isPicture(path),
      readsPictures: () => extracts.pictures.isOn,
      recognise: async (path, known) => extracts.recognise(openForText(path, true), known),
    },
  };
}
