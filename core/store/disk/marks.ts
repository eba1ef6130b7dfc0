// Recognises a file or folder under another name, and keeps what that takes in the state folder.
import { createHash } from "node:crypto";
import fs from "node:fs";
import { dirname, join } from "node:path";
import { z } from "zod";
import { hasCode, messageOf, MynoteError } from "../../base/errors.ts";
import { contentHash } from "../../base/hash.ts";
import { MAX_NOTE_BYTES } from "../../base/limits.ts";
import { joinPath } from "../../base/paths.ts";
import { Containment } from "./containment.ts";
import { probe } from "./probe.ts";
import { bytesAt } from "./read.ts";
import { Spellings } from "./spellings.ts";

const FORMAT_VERSION = 1;
const SAMPLED_FILES = 64;

const recordSchema = z.object({
  version: z.literal(FORMAT_VERSION),
  entry: z.string(),
  marks: z.array(
    z.object({ path: z.string(), id: z.string(), prints: z.array(z.string()), sinceMs: z.number() }),
  ),
});

export interface Mark {
  readonly path: string;
  /** Survives a rename on this disk. Empty where the disk gives nothing that does. */
  readonly id: string;
  /** Survive a rename that a sync tool or git carries out by making the files anew. */
  readonly prints: readonly string[];
  /** When it was first seen at this path. */
  readonly sinceMs: number;
}

export class Marks {
  readonly #vault: Containment;
  readonly #folder: string;

  constructor(root: string, stateDir: string) {
    this.#vault = new Containment(root, new Spellings(() => false));
    this.#folder = join(stateDir, "hidden", contentHash(this.#vault.root));
  }

  /** The real paths of what a name leads to, in any letter case, with or without `.md`. */
  find(name: string): string[] {
    return [...new Set([name, name.trim(), `${name.trim()}.md`])].flatMap((request) => {
      try {
        const { path, kind } = this.#vault.locate(request);
        return kind === "missing" ? [] : [path];
      } catch (error) {
        if (hasCode(error, "AMBIGUOUS")) return (error as MynoteError).details.candidates as string[];
        // A dot-name, or a link that leads outside.
        return this.idOf(request) === undefined ? [] : [request];
      }
    });
  }

  /** Undefined when nothing is there. The time of birth tells a reused inode from its former owner. */
  idOf(path: string): string | undefined {
    const stats = this.#at(path, (place) => fs.lstatSync(place, { bigint: true, throwIfNoEntry: false }));
    return stats && (stats.ino && stats.birthtimeNs ? `${stats.ino}:${stats.birthtimeNs}` : "");
  }

  markOf(path: string): Mark | undefined {
    const id = this.idOf(path);
    return id === undefined ? undefined : { path, id, prints: this.printsOf(path), sinceMs: Date.now() };
  }

  /** A file's size and hash, or the names and sizes of a folder's first files. Given `among`, reads only what could be one. */
  printsOf(path: string, among?: readonly string[]): string[] {
    const prints = this.#at(path, (place) => {
      const stats = probe(place);
      if (stats?.isDirectory()) return among?.every((print) => print[0] !== "/") ? [] : sample(place);
      if (!stats?.isFile() || stats.size === 0 || stats.size > MAX_NOTE_BYTES) return [];
      if (among?.every((print) => !print.startsWith(`${stats.size}:`))) return [];
      return [`${stats.size}:${createHash("sha256").update(bytesAt(place)).digest("hex")}`];
    });
    return prints ?? [];
  }

  /** Undefined for an entry that has never matched. */
  load(entry: string): Mark[] | undefined {
    const file = this.#fileOf(entry);
    if (!fs.existsSync(file)) return undefined;
    try {
      return recordSchema.parse(JSON.parse(fs.readFileSync(file, "utf8"))).marks;
    } catch (error) {
      const cause = error instanceof z.ZodError ? `it is not in format ${FORMAT_VERSION}` : messageOf(error);
      throw new MynoteError(
        "INVALID_CONFIG",
        `${file} records where hidden "${entry}" has moved, and cannot be read: ${cause}. ` +
          "Check that hiddenPaths names the place as it is now, and then delete that file.",
      );
    }
  }

  save(entry: string, marks: readonly Mark[]): void {
    const file = this.#fileOf(entry);
    const draft = `${file}.${process.pid}.tmp`;
    fs.mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    const text = JSON.stringify({ version: FORMAT_VERSION, entry, marks });
    fs.writeFileSync(draft, text, { mode: 0o600, flush: true });
    fs.renameSync(draft, file);
  }

  #fileOf(entry: string): string {
    return join(this.#folder, `${contentHash(entry)}.json`);
  }

  /** What cannot be looked at cannot be read by a tool either. */
  #at<Result>(path: string, look: (place: string) => Result): Result | undefined {
    try {
      const diskPath = this.#vault.spell(path);
      return diskPath === undefined ? undefined : look(this.#vault.placeOf(diskPath));
    } catch {
      return undefined;
    }
  }
}

function sample(place: string): string[] {
  const prints: string[] = [];
  const folders = [""];
  for (const folder of folders) {
    for (const name of fs.readdirSync(join(place, folder)).sort()) {
      const path = joinPath(folder, name);
      const stats = name.startsWith(".") ? undefined : probe(join(place, path));
      if (stats?.isDirectory()) folders.push(path);
      else if (stats?.size && prints.push(`/${path.normalize("NFC")}:${stats.size}`) === SAMPLED_FILES)
        return prints;
    }
  }
  return prints;
}
