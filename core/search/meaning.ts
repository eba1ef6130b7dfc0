// Search by meaning. Each view has its own index, so only text that a client may see is sent, and it is masked.
import { hasCode, messageOf, type MynoteError } from "../base/errors.ts";
import { awaitEachInSlices, forEachInSlices } from "../base/slices.ts";
import { counted, fitBytes } from "../base/text.ts";
import type { Span } from "../markdown/types.ts";
import type { Embeddings, Vector } from "../vault/embeddings.ts";
import type { Note, VaultFile, VaultIndex } from "../vault/types.ts";
import type { VaultFiles } from "../vault/vault.ts";
import { Document } from "./document.ts";
import { passagesOf } from "./passages.ts";
import { findMatches } from "./query/find.ts";
import { IDENTIFIER, readingsOf } from "./query/readings.ts";
import type { SearchOptions } from "./search-notes.ts";

/** llama.cpp refuses an input of over 512 tokens by default, and a token is at least a byte. */
const BYTES = { input: 500, title: 50, passage: 360 };
/** Of one note. The rest of it is found by its words alone. */
const MAX_PASSAGES = 500;
const NOTES_AT_ONCE = 4;
/** Every note is near to some degree, so only the nearest few are results. */
const NEAREST = 20;
/** Lets a note that is being typed settle, and a server that is down start. */
const DELAY_MS = { afterChange: 3000, afterFailure: 30_000 };

interface Embedded {
  readonly spans: readonly Span[];
  readonly vectors: readonly Vector[];
}

export interface Near {
  readonly path: string;
  /** The passage that is nearest. */
  readonly passage: Span;
}

/** Embeds the passages of a view's notes in the background. Excluded files are never sent. */
export class MeaningIndex implements VaultIndex {
  /** Why the last attempt stopped, if it failed. */
  failure: MynoteError | undefined;
  readonly #embedded = new Map<string, Embedded>();
  readonly #waiting = new Map<string, Note>();
  /** The waiting notes that have not been looked for in the cache yet. */
  readonly #unchecked = new Set<string>();
  #server: Embeddings | undefined;
  #timer: NodeJS.Timeout | undefined;
  #loading: Promise<void> | undefined;
  #embedding: Promise<void> | undefined;

  get progress(): { done: number; total: number } {
    return { done: this.#embedded.size, total: this.#embedded.size + this.#waiting.size };
  }

  set(file: VaultFile): void {
    this.delete(file.path);
    if (file.kind !== "note" || file.excluded) return;
    this.#waiting.set(file.path, file);
    this.#unchecked.add(file.path);
    if (this.#server) this.embedSoon(this.#server);
  }

  delete(path: string): void {
    for (const holder of [this.#embedded, this.#waiting, this.#unchecked]) holder.delete(path);
  }

  embedSoon(server: Embeddings, delayMs = DELAY_MS.afterChange): void {
    this.#server = server;
    if (this.#timer) return;
    this.#timer = setTimeout(() => {
      this.#timer = undefined;
      void this.embedAll(server);
    }, delayMs).unref();
  }

  /** Resolves once every note has its vectors, or else `failure` is set. */
  embedAll(server: Embeddings): Promise<void> {
    this.#server = server;
    return (this.#embedding ??= this.#embedWaiting(server).finally(() => (this.#embedding = undefined)));
  }

  /** Takes in the vectors that the cache has. */
  load(server: Embeddings): Promise<void> {
    return (this.#loading ??= awaitEachInSlices([...this.#unchecked], async (path) => {
      this.#unchecked.delete(path);
      const note = this.#waiting.get(path);
      if (note) await this.#admit(note, server, false);
    }).finally(() => (this.#loading = undefined)));
  }

  /** Takes in all that is cached, sets about the rest, and gives what a reply should say of that. */
  async catchUp(server: Embeddings): Promise<string | undefined> {
    await this.load(server);
    if (this.#waiting.size === 0) return undefined;
    const cause = this.failure?.message ?? "They are being embedded.";
    if (!this.failure) void this.embedAll(server);
    return `${counted(this.#waiting.size, "note")} could be found only by words. ${cause}`;
  }

  /** The nearest first. */
  async nearest(to: Vector, accepts: (path: string) => boolean): Promise<Near[]> {
    const found: (Near & { closeness: number })[] = [];
    await forEachInSlices(this.#embedded, ([path, { spans, vectors }]) => {
      if (!accepts(path)) return;
      const scores = vectors.map((vector) => cosine(vector, to));
      const closeness = Math.max(...scores);
      if (closeness > 0) found.push({ path, passage: spans[scores.indexOf(closeness)]!, closeness });
    });
    return found.sort((a, b) => b.closeness - a.closeness || (a.path < b.path ? -1 : 1)).slice(0, NEAREST);
  }

  /** The middle of a note's passages. */
  vectorOf(path: string): Vector | undefined {
    const vectors = this.#embedded.get(path)?.vectors;
    return vectors?.[0]?.map(
      (_, at) => vectors.reduce((sum, vector) => sum + vector[at]!, 0) / vectors.length,
    );
  }

  async #embedWaiting(server: Embeddings): Promise<void> {
    this.failure = undefined;
    const fail = (error: unknown): void => void (this.failure ??= error as MynoteError);
    await this.load(server).catch(fail);
    const notes = this.#waiting.values();
    const work = async (): Promise<void> => {
      for (let note; !this.failure && (note = notes.next().value);) {
        const { path } = note;
        await this.#admit(note, server, true).catch((error: unknown) => {
          fail(error);
          // To the back, so that a note which the server always refuses does not hold up the others.
          const current = this.#waiting.get(path);
          if (current && this.#waiting.delete(path)) this.#waiting.set(path, current);
        });
      }
    };
    await Promise.all(Array.from({ length: NOTES_AT_ONCE }, work));
    if (this.#waiting.size > 0 && !hasCode(this.failure, "CANCELLED"))
      this.embedSoon(server, DELAY_MS.afterFailure);
  }

  async #admit(note: Note, server: Embeddings, maySend: boolean): Promise<void> {
    const { parsed, text } = new Document(note);
    const most = Math.floor((BYTES.passage * text.length) / Buffer.byteLength(text)) || 1;
    const spans = passagesOf(parsed, most * 0.6, most).slice(0, MAX_PASSAGES);
    // A note with no text has its title.
    if (spans.length === 0) spans.push({ start: text.length, end: text.length });
    const title = fitBytes(note.title, BYTES.title);
    const texts = spans.map(({ start, end }) => fitBytes(`${title}\n${text.slice(start, end)}`, BYTES.input));
    const vectors = await server.ofNote(note.path, texts, maySend);
    if (!vectors || this.#waiting.get(note.path) !== note) return;
    this.delete(note.path);
    this.#embedded.set(note.path, { spans, vectors });
  }
}

function cosine(a: Vector, b: Vector): number {
  if (a.length !== b.length) return 0;
  let [product, aSquared, bSquared] = [0, 0, 0];
  for (let at = 0; at < a.length; at++) {
    product += a[at]! * b[at]!;
    aSquared += a[at]! * a[at]!;
    bSquared += b[at]! * b[at]!;
  }
  return product / Math.sqrt(aSquared * bSquared) || 0;
}

/** Undefined for a search that is meant exactly. Filters, operators and quoted phrases hold as they do for words. */
export async function nearToQuery(
  vault: VaultFiles,
  query: string,
  options: SearchOptions,
): Promise<{ found: { document: Document; passage: Span }[]; notice?: string } | undefined> {
  const { match = "ranked", sort = "relevance" } = options;
  const server = vault.embeddings;
  if (!server || match !== "ranked" || sort !== "relevance") return undefined;
  const { wanted, required } = readingsOf(query, options.match).at(-1)!;
  const words = wanted.map(({ text }) => text);
  if (words.every((word) => IDENTIFIER.test(word)) || words.some((word) => word.startsWith("#")))
    return undefined;
  const index = await vault.index(MeaningIndex);
  const notice = await index.catchUp(server);
  try {
    const vector = await server.ofQuery(fitBytes(words.join(" "), BYTES.input));
    const { ids, documents } = await findMatches(vault, [{ match: "all", required, wanted: [] }], options);
    const allowed = new Map(ids.map((id) => [documents[id]!.file.path, documents[id]!]));
    const nearest = await index.nearest(vector, (path) => allowed.has(path));
    return { found: nearest.map(({ path, passage }) => ({ document: allowed.get(path)!, passage })), notice };
  } catch (error) {
    if (!hasCode(error, "UNAVAILABLE")) throw error;
    return { found: [], notice: `${messageOf(error)} These results come from words alone.` };
  }
}

/** The paths of the notes nearest to one, the nearest first. It needs no server once they are embedded. */
export async function nearToNote(
  vault: VaultFiles,
  path: string,
): Promise<{ paths: string[]; notice?: string }> {
  if (!vault.embeddings) return { paths: [] };
  const index = await vault.index(MeaningIndex);
  const notice = await index.catchUp(vault.embeddings);
  const vector = index.vectorOf(path);
  const nearest = vector ? await index.nearest(vector, (other) => other !== path) : [];
  return { paths: nearest.map((near) => near.path), notice };
}
