import fs from "node:fs";
import { contentHash } from "../../base/hash.ts";
import { extensionOf } from "../../base/paths.ts";
import { forEachInSlices } from "../../base/slices.ts";
import { findSecrets } from "../../markdown/secrets.ts";
import { removeIfPresent } from "../disk/write.ts";
import { type Content, matches, type Operation } from "./operations.ts";

export const TEXT_EXTENSIONS = ["md", "canvas", "base"];

/** An entry's time and change, which together tell it from every other. */
export interface EntryKey {
  readonly microseconds: string;
  readonly change: string;
}

/** Where a secret was blanked out, and its hash. */
type Hole = readonly [offset: number, length: number, hash: string];

/**
 * The whole text that each commit left in each file, or moved. An entry's delta applies to it once the file has
 * changed again, and a deleted note comes back from it once the trash is emptied. These are checked when read, and an exact undo needs none, so they are never flushed.
 */
export class Texts {
  readonly #folder: string;
  readonly #hidesSecrets: boolean;

  constructor(folder: string, hidesSecrets: boolean) {
    this.#folder = folder;
    this.#hidesSecrets = hidesSecrets;
  }

  /** Returns how many bytes it stored. */
  async keep(
    key: EntryKey,
    plan: readonly { operation: Operation; after?: Buffer; copies?: readonly Buffer[] }[],
  ): Promise<number> {
    const parts: Buffer[] = [];
    const holes: Hole[] = [];
    let size = 0;
    const texts = plan.flatMap(({ operation, after, copies }) =>
      keptOf(operation).map(({ path }, index) => ({ path, after: copies?.[index] ?? after! })),
    );
    await forEachInSlices(texts, ({ path, after }) => {
      const secrets = this.#hidesSecrets ? secretsIn(path, after) : [];
      const text = secrets.length > 0 ? Buffer.from(after) : after;
      for (const [offset, length, hash] of secrets) {
        text.fill(0, offset, offset + length);
        holes.push([size + offset, length, hash]);
      }
      parts.push(text);
      size += text.length;
    });
    if (size === 0) return 0;
    const bytes = Buffer.concat([...parts, Buffer.from(JSON.stringify(holes))]);
    try {
      fs.mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
      fs.writeFileSync(this.#placeOf(key, size), bytes, { mode: 0o600 });
    } catch {
      // The change stands, and can be undone for as long as its files stay as they are.
    }
    return size;
  }

  /** Gives a text that one entry's operations name. Its secrets are taken from the file as it is now. */
  reader(
    key: EntryKey,
    operations: readonly Operation[],
  ): (content: Content, current: Buffer | undefined) => Buffer | undefined {
    let size = 0;
    const kept = new Map(
      operations
        .flatMap(keptOf)
        .map(({ path, content }) => [content, { path, offset: (size += content.size) - content.size }]),
    );
    let holes: Hole[] | undefined;
    return (after, current) => {
      // A file that has only grown still starts with it.
      const start = (current ?? Buffer.alloc(0)).subarray(0, after.size);
      if (matches(start, after)) return start;
      if (!kept.has(after)) return undefined;
      try {
        const [place, { path, offset }] = [this.#placeOf(key, size), kept.get(after)!];
        const text = readAt(place, offset, after.size);
        holes ??= JSON.parse(readAt(place, size).toString()) as Hole[];
        const own = holes.filter(([at]) => at >= offset && at < offset + after.size);
        const known = current && own.length > 0 ? secretsIn(path, current) : [];
        const sources = new Map(known.map(([from, , hash]) => [hash, from]));
        for (const [at, length, hash] of own) {
          const from = sources.get(hash);
          if (from !== undefined) current!.copy(text, at - offset, from, from + length);
        }
        return matches(text, after) ? text : undefined;
      } catch {
        return undefined;
      }
    };
  }

  /** Drops the texts of entries that are gone and then, to fit, the largest and oldest. */
  prune(entries: readonly EntryKey[], maxBytes: number): void {
    if (!fs.existsSync(this.#folder)) return;
    const live = new Set(entries.map(({ microseconds, change }) => `${microseconds}-${change}`));
    const files = fs.readdirSync(this.#folder).map((name) => {
      const [microseconds, size, change] = name.split("-");
      const weight = Number(size) * (Date.now() - Number(microseconds) / 1000) || 0;
      return { name, size: Number(size), weight, isLive: live.has(`${microseconds}-${change}`) };
    });
    let bytes = 0;
    for (const { name, size, isLive } of files.sort((a, b) => a.weight - b.weight)) {
      if (isLive && bytes + size <= maxBytes) bytes += size;
      else removeIfPresent(`${this.#folder}/${name}`);
    }
  }

  #placeOf({ microseconds, change }: EntryKey, size: number): string {
    return `${this.#folder}/${microseconds}-${size}-${change}`;
  }
}

function keptOf(operation: Operation): { path: string; content: Content }[] {
  const { path } = operation;
  if (operation.kind === "move")
    return (operation.copies ?? []).map((content) => ({ path: path + content.inner, content }));
  const isText = "after" in operation && TEXT_EXTENSIONS.includes(extensionOf(path));
  return isText ? [{ path, content: operation.after }] : [];
}

function secretsIn(path: string, bytes: Buffer): Hole[] {
  const [text, extension] = [bytes.toString(), extensionOf(path)];
  let [done, offset] = [0, 0];
  return findSecrets(text, extension === "canvas" || extension === "base" ? extension : "note").map(
    ({ start, end }) => {
      offset += Buffer.byteLength(text.slice(done, (done = start)));
      const secret = Buffer.from(text.slice(start, end));
      return [offset, secret.length, contentHash(secret)];
    },
  );
}

function readAt(place: string, offset: number, length = fs.statSync(place).size - offset): Buffer {
  const bytes = Buffer.alloc(length);
  const descriptor = fs.openSync(place, "r");
  try {
    fs.readSync(descriptor, bytes, 0, length, offset);
    return bytes;
  } finally {
    fs.closeSync(descriptor);
  }
}
