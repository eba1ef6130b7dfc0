import { join } from "node:path";
import { hasCode, messageOf, MynoteError } from "../base/errors.ts";
import { extensionOf } from "../base/paths.ts";
import type { Decoder } from "../media/decoder.ts";
import {
  type Extract,
  type Extractor,
  extractorTable,
  MAX_EXTRACT_CHARS,
  type PageRange,
  type TableEntry,
  tooMuchText,
} from "../media/extractors.ts";
import type { Catalogue } from "./catalogue.ts";
import { FileCache } from "./file-cache.ts";
import type { Attachment } from "./types.ts";

const DEFAULT_TIMEOUT_MS = 60_000;

/** Each has a thread of its own, so that a reader never waits in line behind the background. */
type Thread = "foreground" | "background";

/** What the cache holds for one version of a file. A file that can never be read is not tried again. */
type Outcome = Extract | { readonly code: string; readonly message: string };

/** An attachment that a client may see, and a way to get its bytes. */
export interface Source {
  readonly file: Attachment;
  readonly read: () => Promise<Buffer>;
}

/**
 * Gets the text out of a vault's attachments, and keeps it on disk for the owner alone. Each path has one entry,
 * whose first line gives the versions of the extractor and the file.
 */
export class Extracts {
  table = extractorTable([]);
  readonly #cache: FileCache;
  readonly #catalogue: Catalogue;
  readonly #decoders: Partial<Record<Thread, Promise<Decoder>>> = {};
  /** So that clients who see different files share the work on those that they both see. */
  readonly #making = new Map<Attachment, Promise<Extract>>();
  readonly #closing = new AbortController();

  constructor(cacheDir: string, root: string, catalogue: Catalogue) {
    this.#cache = new FileCache(join(cacheDir, "extracts"), root, catalogue, "attachment");
    this.#catalogue = catalogue;
  }

  /** Changes when the same files may give other texts. */
  get revision(): string {
    return [...this.table].map(([extension, { id, version }]) => `${extension} ${id} ${version}`).join();
  }

  usePlugins(extractors: readonly Extractor[]): void {
    this.table = extractorTable(extractors);
  }

  decoder(thread: Thread): Promise<Decoder> {
    this.#closing.signal.throwIfAborted();
    return (this.#decoders[thread] ??= import("../media/decoder.ts").then(({ Decoder }) => new Decoder()));
  }

  /** The text if it is in the cache. Throws what the extractor threw, if it is known to fail. */
  async saved(file: Attachment): Promise<Extract | undefined> {
    this.#closing.signal.throwIfAborted();
    const versions = this.#versionLine(file);
    const outcome = await this.#cache
      .read(file.path)
      .then((entry) => entry?.toString() ?? "")
      .then((entry) =>
        entry.startsWith(versions) ? (JSON.parse(entry.slice(versions.length)) as Outcome) : undefined,
      )
      .catch(() => undefined);
    if (outcome && "code" in outcome) throw new MynoteError(outcome.code, outcome.message);
    return outcome;
  }

  /** The whole text, from the cache or else the file. */
  async text(source: Source, thread: Thread): Promise<Extract> {
    const { file } = source;
    const saved = await this.saved(file);
    if (saved) return saved;
    const making =
      this.#making.get(file) ?? this.#make(source, thread).finally(() => this.#making.delete(file));
    this.#making.set(file, making);
    return making;
  }

  /** Like `text`, but of a long book that is not in the cache it may give only the pages in `range`. */
  async part(source: Source, range: PageRange): Promise<Extract> {
    const saved = await this.saved(source.file).catch((error: unknown) => {
      // A book that is too long to search can still be read in parts.
      if (!hasCode(error, "TOO_LARGE")) throw error;
    });
    if (saved) return saved;
    const versions = this.#versionLine(source.file);
    const extract = await this.#run(source.file, await source.read(), "foreground", range);
    if (extract.totalPages === undefined) this.#save(source.file, versions, extract);
    return extract;
  }

  prune(): Promise<void> {
    return this.#cache.prune();
  }

  async close(): Promise<void> {
    this.#closing.abort(new MynoteError("CANCELLED", "The vault was closed."));
    for (const decoder of Object.values(this.#decoders)) await (await decoder).close();
  }

  async #make({ file, read }: Source, thread: Thread): Promise<Extract> {
    const versions = this.#versionLine(file);
    const save = (outcome: Outcome): void => this.#save(file, versions, outcome);
    const bytes = await read();
    try {
      const extract = await this.#run(file, bytes, thread);
      save(extract);
      return extract;
    } catch (error) {
      if (error instanceof MynoteError && !error.details.mayPass)
        save({ code: error.code, message: error.message });
      throw error;
    }
  }

  async #run(file: Attachment, bytes: Buffer, thread: Thread, range?: PageRange): Promise<Extract> {
    const extractor = this.#extractorFor(file);
    const { id, timeoutMs = DEFAULT_TIMEOUT_MS } = extractor;
    const limit = new AbortController();
    const timer = setTimeout(
      () => limit.abort(new Error(`it took over ${timeoutMs / 1000} seconds`)),
      timeoutMs,
    );
    const cancel = (): void => limit.abort(this.#closing.signal.reason);
    this.#closing.signal.addEventListener("abort", cancel);
    try {
      const { signal } = limit;
      const job = { path: file.path, signal, decoder: await this.decoder(thread), range };
      const extract = await Promise.race([
        extractor.extract(bytes, job),
        new Promise<never>((_, reject) => signal.addEventListener("abort", () => reject(signal.reason))),
      ]);
      if (extract.texts.reduce((sum, text) => sum + text.length, 0) > MAX_EXTRACT_CHARS) throw tooMuchText();
      return extract;
    } catch (error) {
      if (error instanceof MynoteError && hasCode(error, "UNSUPPORTED", "TOO_LARGE", "CANCELLED"))
        throw error;
      throw new MynoteError("UNSUPPORTED", `The extractor "${id}" failed: ${messageOf(error)}.`, {
        mayPass: true,
      });
    } finally {
      clearTimeout(timer);
      this.#closing.signal.removeEventListener("abort", cancel);
    }
  }

  #save(file: Attachment, versions: string, outcome: Outcome): void {
    if (this.#closing.signal.aborted || this.#catalogue.known(file.path) !== file) return;
    this.#cache.write(file.path, versions + JSON.stringify(outcome));
  }

  #extractorFor({ path }: Attachment): TableEntry {
    const extractor = this.table.get(extensionOf(path));
    if (extractor) return extractor;
    throw new MynoteError("UNSUPPORTED", `No text can be got out of a file like ${path}.`, { path });
  }

  #versionLine(file: Attachment): string {
    const { id, version } = this.#extractorFor(file);
    return `${id} ${version} ${file.size} ${file.mtimeMs}\n`;
  }
}
