// Search by meaning, through an embedding server that you run. It sends that server the text of your notes.
// Set EMBEDDINGS_URL, such as http://127.0.0.1:11434/v1/embeddings for Ollama, and EMBEDDINGS_MODEL.
import { createHash } from "node:crypto";
import { mkdir, readFile, rename, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import { defineTool, MynoteError, type Note, proseOf, type SearchHit, z } from "mynote-mcp";

/** llama.cpp refuses an input of over 512 tokens by default, and a token is at least a byte. */
const PASSAGE_BYTES = 500;
const BATCH = 32;
/** A call embeds new passages for this long, then answers from those that it has. */
const EMBEDDING_MS = 20_000;
/** The constant of reciprocal rank fusion, and how many notes each ranking puts forward. */
const FUSION = { constant: 60, depth: 50 };

const Embeddings = z.object({
  data: z.array(z.object({ index: z.int(), embedding: z.array(z.number()).min(1) })),
});

interface Passage {
  readonly path: string;
  readonly line: number;
  text: string;
}

type Hit = Pick<SearchHit, "path" | "line" | "page" | "snippet">;

/** By the hash of the server, the model and the text. A note that is edited keeps most of its vectors. */
const vectors = new Map<string, Float32Array>();

function setting(name: string): string {
  const value = process.env[name];
  if (!value) throw new MynoteError("INVALID_CONFIG", `Set ${name} in the server's environment.`);
  return value;
}

/** Vectors of length 1, in the order of `input`. */
async function embed(input: string[], signal: AbortSignal): Promise<Float32Array[]> {
  const [url, model] = [setting("EMBEDDINGS_URL"), setting("EMBEDDINGS_MODEL")];
  const response = await fetch(url, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ model, input }),
    redirect: "error",
    signal,
  }).catch((error: Error) => {
    throw new MynoteError(
      "UNAVAILABLE",
      `The embedding server did not answer: ${((error.cause ?? error) as Error).message}`,
    );
  });
  // LM Studio answers a wrong path with an error and status 200, so the body decides.
  const body = await response.text();
  const { data } = Embeddings.safeParse(await new Response(body).json().catch(() => {})).data ?? {};
  if (data?.length !== input.length) {
    throw new MynoteError(
      "UNAVAILABLE",
      `The embedding server said ${response.status}: ${body.slice(0, 300)}`,
    );
  }
  return data
    .sort((a, b) => a.index - b.index)
    .map(({ embedding }) => {
      const length = Math.hypot(...embedding) || 1;
      return Float32Array.from(embedding, (value) => value / length);
    });
}

/** Whole sentences where they fit, and a new passage at each heading. */
function passagesOf({ path, parsed }: Note): Passage[] {
  const passages: Passage[] = [];
  const headingLines = new Set(parsed.headings.map((heading) => heading.line));
  const firstLine = parsed.lineAt(parsed.bodyStart);
  for (const [index, text] of proseOf(parsed).split(/\r?\n/).entries()) {
    const line = index + 1;
    if (line < firstLine || text.trim() === "") continue;
    // A character takes at most four bytes.
    for (const { 0: piece, index: at } of `${text} `.matchAll(/.{1,120}(?:[。！？]|\s)|.{1,120}/gsu)) {
      const last = at === 0 && headingLines.has(line) ? undefined : passages.at(-1);
      if (last && Buffer.byteLength(last.text + piece) <= PASSAGE_BYTES) last.text += piece;
      else passages.push({ path, line, text: piece });
    }
  }
  return passages;
}

/** The vector of each passage that has one by the deadline. New ones are kept on disk, for you alone. */
async function vectorsOf(passages: Passage[], signal: AbortSignal): Promise<Map<Passage, Float32Array>> {
  const folder = join(process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache"), "mynote-embeddings");
  await mkdir(folder, { recursive: true, mode: 0o700 });
  const source = `${setting("EMBEDDINGS_URL")}\n${setting("EMBEDDINGS_MODEL")}\n`;
  const keyOf = ({ text }: Passage): string =>
    createHash("sha256")
      .update(source + text)
      .digest("hex");
  const found = new Map<Passage, Float32Array>();
  const missing: Passage[] = [];
  for (const passage of passages) {
    const key = keyOf(passage);
    const saved = vectors.has(key) ? undefined : await readFile(join(folder, key)).catch(() => undefined);
    if (saved) vectors.set(key, new Float32Array(new Uint8Array(saved).buffer));
    if (vectors.has(key)) found.set(passage, vectors.get(key)!);
    else missing.push(passage);
  }
  for (const deadline = Date.now() + EMBEDDING_MS; missing.length > 0 && Date.now() < deadline;) {
    const batch = missing.splice(0, BATCH);
    const made = await embed(
      batch.map(({ text }) => text),
      signal,
    );
    for (const [index, vector] of made.entries()) {
      const key = keyOf(batch[index]!);
      const draft = join(folder, crypto.randomUUID());
      await writeFile(draft, vector, { mode: 0o600 });
      await rename(draft, join(folder, key));
      vectors.set(key, vector);
      found.set(batch[index]!, vector);
    }
  }
  return found;
}

export default defineTool({
  name: "search_by_meaning",
  description: "Find notes by what they mean, also where they use other words than the query.",
  effect: "read",
  timeoutMs: 120_000,
  input: { query: z.string().min(1).max(PASSAGE_BYTES), limit: z.int().min(1).max(30).default(10) },
  async run({ query, limit }, { vault, signal }) {
    const [wanted] = await embed([query], signal);
    // Only what this client may see is ranked, whatever else the cache holds.
    const passages = (await vault.notes()).flatMap(passagesOf);
    const embedded = await vectorsOf(passages, signal);
    const best = new Map<string, Passage>();
    const closest = Array.from(embedded, ([passage, vector]) => {
      let closeness = 0;
      for (let at = 0; at < vector.length; at++) closeness += vector[at]! * wanted![at]!;
      return { passage, closeness };
    }).sort((a, b) => b.closeness - a.closeness);
    for (const { passage } of closest)
      if (best.size < FUSION.depth && !best.has(passage.path)) best.set(passage.path, passage);

    const { results: byWords } = await vault.search({ query, match: "ranked", limit: FUSION.depth });
    const fused = new Map<string, Hit & { score: number }>();
    const byMeaning: Hit[] = [...best.values()].map(({ path, line, text }) => ({
      path,
      line,
      snippet: text.trim(),
    }));
    for (const ranking of [byMeaning, byWords]) {
      for (const [rank, { path, line, page, snippet }] of ranking.entries()) {
        const hit = fused.get(path) ?? { path, line, page, snippet, score: 0 };
        hit.score += 1 / (FUSION.constant + rank + 1);
        fused.set(path, hit);
      }
    }
    const results = [...fused.values()].sort((a, b) => b.score - a.score).slice(0, limit);
    // Each further call embeds more of these.
    return { results, passagesNotYetEmbedded: passages.length - embedded.size || undefined };
  },
});
