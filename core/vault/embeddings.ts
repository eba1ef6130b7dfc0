import { z } from "zod";
import { MynoteError } from "../base/errors.ts";
import { contentHash } from "../base/hash.ts";
import type { EmbeddingSettings } from "../config/schema.ts";
import type { FileCache } from "./file-cache.ts";

const PASSAGES_PER_REQUEST = 32;
const TIMEOUT_MS = { query: 5000, passages: 120_000 };

const Reply = z.object({
  data: z.array(z.object({ index: z.int(), embedding: z.array(z.number()).min(1) })),
});

/** The direction of an embedding, at one byte for each number: a quarter of the memory, and nearly the same order. */
export type Vector = Int8Array;

/** The owner's embedding server, which speaks OpenAI's protocol, and a cache of what it has said of each note. */
export class Embeddings {
  readonly #settings: EmbeddingSettings;
  readonly #cache: FileCache;
  readonly #closing = new AbortController();

  constructor(settings: EmbeddingSettings, cache: FileCache) {
    this.#settings = settings;
    this.#cache = cache;
  }

  async ofQuery(query: string): Promise<Vector> {
    return (await this.#request([query], TIMEOUT_MS.query))[0]!;
  }

  /** The vectors of a note's passages. It sends only those that the cache lacks, or without `maySend` gives up. */
  async ofNote(path: string, passages: readonly string[], maySend: boolean): Promise<Vector[] | undefined> {
    this.#closing.signal.throwIfAborted();
    const keys = passages.map((text) => contentHash(`${this.#settings.model}\n${text}`));
    const lines = (await this.#cache.read(path))?.toString().split("\n") ?? [];
    const known = new Map(lines.map((line) => line.split(" ") as [key: string, base64: string]));
    const texts = new Map(keys.map((key, index) => [key, passages[index]!]));
    const missing = [...texts.keys()].filter((key) => !known.get(key));
    if (missing.length > 0 && !maySend) return undefined;
    for (let at = 0; at < missing.length; at += PASSAGES_PER_REQUEST) {
      const batch = missing.slice(at, at + PASSAGES_PER_REQUEST);
      const input = batch.map((key) => texts.get(key)!);
      for (const [index, vector] of (await this.#request(input, TIMEOUT_MS.passages)).entries())
        known.set(batch[index]!, Buffer.from(vector).toString("base64"));
    }
    if (missing.length > 0) this.#cache.write(path, keys.map((key) => `${key} ${known.get(key)}`).join("\n"));
    return keys.map((key) => new Int8Array(Buffer.from(known.get(key)!, "base64")));
  }

  prune(): Promise<void> {
    return this.#cache.prune();
  }

  close(): void {
    this.#closing.abort(new MynoteError("CANCELLED", "The vault was closed."));
  }

  /** An error's message is for agents. Its `said` is for the owner alone, since a server may repeat the key. */
  async #request(input: readonly string[], timeoutMs: number): Promise<Vector[]> {
    const { url, model, key } = this.#settings;
    const address = new URL(url);
    address.pathname = address.pathname.replace(/(?:\/embeddings)?\/?$/, "/embeddings");
    let [status, body] = [0, ""];
    // Node collects a timeout that only `AbortSignal.any` holds, and it then never fires. So it is read again below.
    const timeout = AbortSignal.timeout(timeoutMs);
    try {
      const response = await fetch(address, {
        method: "POST",
        headers: { "content-type": "application/json", ...(key && { authorization: `Bearer ${key}` }) },
        body: JSON.stringify({ model, input }),
        redirect: "error",
        signal: AbortSignal.any([this.#closing.signal, timeout]),
      });
      status = response.status;
      body = await response.text();
      // LM Studio answers a wrong path with an error and status 200, so the body decides.
      const { data } = Reply.parse(JSON.parse(body));
      return input.map((_, at) => directionOf(data.find(({ index }) => index === at)!.embedding));
    } catch (error) {
      this.#closing.signal.throwIfAborted();
      const waited = timeout.aborted ? ` in ${timeoutMs / 1000} seconds` : "";
      const message = status ? `gave no embeddings (status ${status})` : `did not answer${waited}`;
      const said = status ? body.slice(0, 300) : String((error as Error).cause ?? error);
      throw new MynoteError("UNAVAILABLE", `The embedding server ${message}.`, { said });
    }
  }
}

function directionOf(embedding: readonly number[]): Vector {
  const largest = embedding.reduce((most, value) => Math.max(most, Math.abs(value)), 0) || 1;
  return Int8Array.from(embedding, (value) => Math.round((127 * value) / largest));
}
