import { join } from "node:path";
import { getOrAdd } from "../base/collections.ts";
import { unlessAborted } from "../base/deadline.ts";
import { hasCode, messageOf, MynoteError, orNothing } from "../base/errors.ts";
import { contentHash } from "../base/hash.ts";
import { extensionOf } from "../base/paths.ts";
import type { Config } from "../config/schema.ts";
import type { Decoder } from "../media/decoder.ts";
import {
  type Extract,
  type Extractor,
  extractorTable,
  MAX_EXTRACT_CHARS,
  type PageRange,
  PICTURE_ID,
  type TableEntry,
  tooMuchText,
  UNREAD_PICTURE,
} from "../media/extractors.ts";
import type { Catalogue } from "./catalogue.ts";
import { FileCache } from "./file-cache.ts";
import { PictureReading } from "./pictures.ts";
import type { Attachment } from "./types.ts";

const DEFAULT_TIMEOUT_MS = 60_000;
/** For one picture or scanned page. */
const PICTURE_TIMEOUT_MS = 180_000;

/** Each has a thread of its own, so that a reader never waits in line behind the background. */
type Thread = "foreground" | "background" | "pictures";

/** What the cache holds for a path. A file that can never be read is not tried again. */
type Entry = { readonly versions: string } & (Extract | { readonly code: string; readonly message: string });

/** An attachment that a client may see, and a way to get its bytes. */
export interface Source {
  readonly file: Attachment;
  readonly read: () => Promise<Buffer>;
}

/** Gets the text out of a vault's attachments, and keeps it on disk for the owner alone. */
export class Extracts {
  table = extractorTable([]);
  readonly pictures: PictureReading;
  readonly #cache: FileCache;
  readonly #catalogue: Catalogue;
  readonly #decoders: Partial<Record<Thread, Promise<Decoder>>> = {};
  /** So that clients who see different files share the work on those that they both see. */
  readonly #making = new Map<Attachment, Promise<Extract>>();
  /** What was read from pictures that have left their paths, by `readFrom`. They may turn up at others. */
  readonly #earlier = new Map<string, Extract>();
  readonly #closing = new AbortController();
  #reloads = 0;

  constructor({ cacheDir, stateDir }: Config, root: string, catalogue: Catalogue) {
    this.pictures = new PictureReading(stateDir, root);
    this.#cache = new FileCache(join(cacheDir, "extracts"), root, catalogue, "attachment");
    this.#catalogue = catalogue;
  }

  /** Changes when the same files may give other texts. */
  get revision(): string {
    return `${this.#reloads} ${this.#readsWith}`;
  }

  /** The added languages, or false while pictures are not read. */
  get #readsWith(): string | false {
    return this.pictures.isOn && this.pictures.languages.join();
  }

  isPicture(path: string): boolean {
    return this.table.get(extensionOf(path))?.id === PICTURE_ID;
  }

  usePlugins(extractors: readonly Extractor[]): void {
    const versions = (): string => [...this.table].map(([key, { id, version }]) => [key, id, version]).join();
    const before = versions();
    this.table = extractorTable(extractors);
    if (versions() !== before) this.#reloads++;
  }

  decoder(thread: Thread): Promise<Decoder> {
    this.#closing.signal.throwIfAborted();
    const timeoutMs = thread === "pictures" ? PICTURE_TIMEOUT_MS : undefined;
    return (this.#decoders[thread] ??= import("../media/decoder.ts").then(
      ({ Decoder }) => new Decoder(timeoutMs),
    ));
  }

  /** The text if it is in the cache. Throws what the extractor threw, if it is known to fail. */
  async saved(file: Attachment): Promise<Extract | undefined> {
    this.#closing.signal.throwIfAborted();
    const entry = entryOf(await this.#cache.read(file.path));
    if (entry?.versions === this.#versionsOf(file)) {
      if ("code" in entry) throw new MynoteError(entry.code, entry.message);
      if (entry.readWith === undefined || entry.readWith === this.#readsWith) return entry;
    }
    return this.isPicture(file.path) ? UNREAD_PICTURE : undefined;
  }

  /** The whole text, from the cache or else the file. */
  async text(source: Source, thread: Thread): Promise<Extract> {
    const { file } = source;
    const saved = await this.saved(file);
    if (saved) return saved;
    return getOrAdd(this.#making, file, () =>
      this.#make(source, thread).finally(() => this.#making.delete(file)),
    );
  }

  /** Like `text`, but of a long book that is not in the cache it may give only the pages in `range`. */
  async part(source: Source, range: PageRange): Promise<Extract> {
    const saved = await this.saved(source.file).catch((error: unknown) => {
      // A book that is too long to search can still be read in parts.
      if (!hasCode(error, "TOO_LARGE")) throw error;
    });
    return saved ?? this.#make(source, "foreground", range);
  }

  /** Reads the next unread picture or page of `known`, unless another process has got further. Each is saved at once. */
  recognise({ file, read }: Source, known: Extract): Promise<Extract> {
    return this.pictures.inTurn(this.#closing.signal, async () => {
      const [versions, readWith] = [this.#versionsOf(file), this.pictures.languages.join()];
      const isFurther = (other?: Extract): other is Extract =>
        other?.readWith === readWith && other.unread!.length < known.unread!.length;
      const saved = await this.saved(file);
      if (isFurther(saved)) return saved;
      const bytes = await read();
      const readFrom = known.readFrom ?? `${this.#extractorFor(file).version} ${contentHash(bytes)}`;
      const earlier = this.#earlier.get(readFrom);
      if (isFurther(earlier)) return this.#save(file, { ...earlier, versions });
      const [index, ...unread] = known.unread as [number, ...number[]];
      const page = known.format === "pages" ? index : undefined;
      let { warning } = known;
      const text = await (
        await this.decoder("pictures")
      )
        .run("recognise", bytes, this.pictures.languageFiles, page)
        .catch((error: MynoteError) => {
          const { code, message, details } = error;
          if (details.mayPass || code === "INVALID_CONFIG") throw error;
          if (page === undefined) {
            this.#save(file, { code, message, versions });
            throw error;
          }
          warning = "Some scanned pages could not be read.";
          return "";
        });
      const texts = known.texts.map((old, at) =>
        at === index && text.length > old.trim().length ? text : old,
      );
      return this.#save(file, { ...known, texts, warning, unread, readWith, readFrom, versions });
    });
  }

  /** Throws if an added language does not load. */
  async checkLanguages(): Promise<void> {
    await (await this.decoder("pictures")).run("loadLanguages", this.pictures.languageFiles);
  }

  /** Stops reading pictures and scanned pages, and deletes what was read from them. */
  forgetPictures(): Promise<void> {
    this.pictures.turnOff();
    return this.#cache.deleteIf((bytes) => "readWith" in (entryOf(bytes) ?? {}));
  }

  prune(): Promise<void> {
    return this.#cache.prune((bytes) => {
      const entry = entryOf(bytes) as Extract | undefined;
      if (entry?.readFrom) this.#earlier.set(entry.readFrom, entry);
    });
  }

  async close(): Promise<void> {
    this.#closing.abort(new MynoteError("CANCELLED", "The vault was closed."));
    for (const decoder of Object.values(this.#decoders)) await (await decoder).close();
  }

  async #make({ file, read }: Source, thread: Thread, range?: PageRange): Promise<Extract> {
    const [extractor, versions, bytes] = [this.#extractorFor(file), this.#versionsOf(file), await read()];
    const { id, timeoutMs = DEFAULT_TIMEOUT_MS } = extractor;
    const timeout = AbortSignal.timeout(Math.ceil(timeoutMs));
    const signal = AbortSignal.any([this.#closing.signal, timeout]);
    try {
      const job = { path: file.path, signal, decoder: await this.decoder(thread), range };
      const extract = await unlessAborted(extractor.extract(bytes, job), signal);
      if (extract.texts.reduce((sum, text) => sum + text.length, 0) > MAX_EXTRACT_CHARS) throw tooMuchText();
      return extract.totalPages === undefined ? this.#save(file, { ...extract, versions }) : extract;
    } catch (error) {
      if (error instanceof MynoteError && hasCode(error, "UNSUPPORTED", "TOO_LARGE", "CANCELLED")) {
        const { code, message, details } = error;
        if (!range && !details.mayPass) this.#save(file, { code, message, versions });
        throw error;
      }
      const cause = timeout.aborted ? `it took over ${timeoutMs / 1000} seconds` : messageOf(error);
      throw new MynoteError("UNSUPPORTED", `The extractor "${id}" failed: ${cause}.`, { mayPass: true });
    }
  }

  #save<Saved extends Entry>(file: Attachment, entry: Saved): Saved {
    if ("readWith" in entry && !this.pictures.isOn) return entry;
    if (!this.#closing.signal.aborted && this.#catalogue.known(file.path) === file)
      this.#cache.write(file.path, JSON.stringify(entry));
    return entry;
  }

  #extractorFor({ path }: Attachment): TableEntry {
    const extractor = this.table.get(extensionOf(path));
    if (extractor) return extractor;
    throw new MynoteError("UNSUPPORTED", `No text can be got out of a file like ${path}.`, { path });
  }

  #versionsOf(file: Attachment): string {
    const { id, version } = this.#extractorFor(file);
    return `${id} ${version} ${file.size} ${file.mtimeMs}`;
  }
}

function entryOf(bytes: Buffer | undefined): Entry | undefined {
  return orNothing(() => bytes && (JSON.parse(bytes.toString()) as Entry));
}
