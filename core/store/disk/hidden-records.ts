// What each entry of `hiddenPaths` has hidden, kept in the state folder, and the checks of it against the disk.
import fs from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { hasCode, messageOf, MynoteError, orNothing } from "../../base/errors.ts";
import { contentHash } from "../../base/hash.ts";
import { joinPath } from "../../base/paths.ts";
import { Containment } from "./containment.ts";
import { behindPlaceholder } from "./names.ts";
import { isFresh, probe, stampOf } from "./probe.ts";
import { replaceFile } from "./replace-file.ts";
import { Spellings } from "./spellings.ts";

/** A file or folder that an entry names, or named before a rename. */
export interface Place {
  readonly path: string;
  /** Survives a rename on this disk. Empty where the disk gives nothing that does. */
  readonly id: string;
  /** The path and id of each hidden file there. */
  readonly files: readonly (readonly [path: string, id: string])[];
}

export interface HiddenRecord {
  readonly entry: string;
  readonly places: readonly Place[];
  /** A time at which all of the files were there. */
  readonly sinceMs: number;
}

/** How some files and folders looked, by their absolute paths. */
export type Stamps = Map<string, string | undefined>;

export class HiddenRecords {
  readonly vault: Containment;
  readonly #folder: string;

  constructor(root: string, stateDir: string) {
    this.vault = new Containment(root, new Spellings(() => false));
    this.#folder = join(stateDir, "hidden", contentHash(this.vault.root));
  }

  /** The real paths of what a name leads to, in any letter case, with or without `.md`. */
  find(name: string): string[] {
    return [...new Set([name, name.trim(), `${name.trim()}.md`])].flatMap((request) => {
      try {
        const { path, kind } = this.vault.locate(request);
        return kind === "missing" ? [] : [path];
      } catch (error) {
        if (hasCode(error, "AMBIGUOUS")) return (error as MynoteError).details.candidates as string[];
        // A dot-name, or a link that leads outside.
        return this.idOf(request) === undefined ? [] : [request];
      }
    });
  }

  /** Undefined when nothing is there. */
  idOf(path: string): string | undefined {
    return orNothing(() => idAt(this.#placeOf(path)));
  }

  /** Zero when nothing is there, or the disk does not say. */
  bornMs(path: string): number {
    return orNothing(() => probe(this.#placeOf(path)))?.birthtimeMs ?? 0;
  }

  /** All that is at and below a path, but for dot-names. `stamps` gets what a file's coming or going would change. */
  list(path: string, stamps?: Stamps): { path: string; id: string; isFolder: boolean }[] {
    const found = [];
    const ahead = [{ path, place: this.#placeOf(path), isFolder: undefined as boolean | undefined }];
    for (const { path, place, isFolder = orNothing(() => probe(place))?.isDirectory() } of ahead) {
      if (isFolder || found.length === 0) stamps?.set(place, stampAt(place));
      const id = orNothing(() => idAt(place));
      if (id !== undefined) found.push({ path, id, isFolder: isFolder === true });
      if (!isFolder) continue;
      for (const child of orNothing(() => fs.readdirSync(place, { withFileTypes: true })) ?? []) {
        const name = (behindPlaceholder(child.name) ?? child.name).normalize("NFC");
        const next = { path: joinPath(path, name), place: `${place}/${child.name}` };
        if (!name.startsWith(".")) ahead.push({ ...next, isFolder: child.isDirectory() });
      }
    }
    return found;
  }

  /** Every entry that has been used with this vault, by any client. */
  entries(): string[] {
    const names = orNothing(() => fs.readdirSync(this.#folder)) ?? [];
    return names.flatMap((name) => orNothing(() => parse(join(this.#folder, name)).entry) ?? []);
  }

  /** Undefined for an entry that has never matched. */
  load(entry: string, stamps?: Stamps): HiddenRecord | undefined {
    const file = this.#fileOf(entry);
    stamps?.set(file, stampAt(file));
    if (!fs.existsSync(file)) return undefined;
    try {
      return parse(file);
    } catch (error) {
      const cause = error instanceof z.ZodError ? "it is not in format 1 or 2" : messageOf(error);
      throw new MynoteError(
        "INVALID_CONFIG",
        `${file} records where hidden "${entry}" has moved, and cannot be read: ${cause}. ` +
          "Check that hiddenPaths names the place as it is now, and then delete that file.",
      );
    }
  }

  save(record: HiddenRecord): void {
    replaceFile(this.#fileOf(record.entry), JSON.stringify({ version: 2, ...record }));
  }

  #fileOf(entry: string): string {
    return join(this.#folder, `${contentHash(entry)}.json`);
  }

  #placeOf(path: string): string {
    return this.vault.placeOf(orNothing(() => this.vault.spell(path)) ?? path);
  }
}

export function isAsStamped(stamps: Stamps): boolean {
  for (const [place, stamp] of stamps) if (stamp === undefined || stamp !== stampAt(place)) return false;
  return true;
}

/** Undefined while a further change might not show. */
function stampAt(place: string): string | undefined {
  const stats = orNothing(() => probe(place));
  if (!stats) return "";
  return isFresh(stats) ? undefined : stampOf(stats);
}

/** The time of birth tells a reused inode from its former owner. */
function idAt(place: string): string | undefined {
  const stats = fs.lstatSync(place, { bigint: true, throwIfNoEntry: false });
  return stats && (stats.ino && stats.birthtimeNs ? `${stats.ino}:${stats.birthtimeNs}` : "");
}

function parse(file: string): HiddenRecord {
  const [entry, path, id, sinceMs] = [z.string(), z.string(), z.string(), z.number()];
  const places = z.array(z.object({ path, id, files: z.array(z.tuple([path, id])) }));
  const marks = z.array(z.object({ path, id, prints: z.array(z.string()), sinceMs }));
  const stored = z
    .union([
      z.object({ version: z.literal(2), entry, places, sinceMs }),
      z.object({ version: z.literal(1), entry, marks }),
    ])
    .parse(JSON.parse(fs.readFileSync(file, "utf8")));
  if (stored.version === 2) return stored;
  return {
    entry: stored.entry,
    sinceMs: Math.min(Date.now(), ...stored.marks.map((mark) => mark.sinceMs)),
    // Format 1 has `/name:size` for each of a folder's first files, and `size:hash` for a file.
    places: stored.marks.map(({ path, id, prints }) => ({
      path,
      id,
      files: prints.map((each) => (each[0] === "/" ? [path + each.replace(/:\d+$/, ""), ""] : [path, id])),
    })),
  };
}
