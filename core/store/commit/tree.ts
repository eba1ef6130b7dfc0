import fs from "node:fs";
import { folderOf, joinPath, nameKey, nameOf } from "../../base/paths.ts";
import { preferredForm } from "../disk/containment.ts";
import { probe } from "../disk/probe.ts";
import type { Spellings } from "../disk/spellings.ts";
import { invalidPath } from "../errors.ts";

/** A file or folder as it will be once the operations planned so far are done. */
export class Entry {
  parent: Entry | undefined;
  name = "";
  readonly kind: "file" | "folder" | "other";
  /** Where it is and how it looks before the commit; absent for something new. */
  readonly origin: { readonly place: string; readonly stats: fs.Stats } | undefined;
  bytes: Buffer | undefined;
  /** The children looked at so far. Null marks one that has left. */
  readonly children = new Map<string, Entry | null>();
  /** The names that have arrived, by `nameKey`. */
  readonly arrivals = new Map<string, string[]>();

  constructor(kind: Entry["kind"], origin?: Entry["origin"]) {
    this.kind = kind;
    this.origin = origin;
  }

  get diskPath(): string {
    return this.parent ? joinPath(this.parent.diskPath, this.name) : this.name;
  }
}

/** The vault with planned changes laid over it, so that a whole commit is checked before any of it is done. */
export class Tree {
  readonly #root: Entry;
  readonly #spellings: Spellings;

  constructor(root: string, spellings: Spellings) {
    this.#root = new Entry("folder", { place: root, stats: fs.lstatSync(root) });
    this.#spellings = spellings;
  }

  /** Takes any Unicode form of a path, and follows no link. */
  find(path: string): Entry | undefined {
    if (path === "") return this.#root;
    const folder = this.find(folderOf(path));
    if (folder?.kind !== "folder") return undefined;
    const name = nameOf(path);
    let entry = this.#child(folder, name);
    if (!entry) {
      const spelled = preferredForm(this.namesakes(folder, name), name.normalize("NFC"));
      entry = spelled === undefined ? undefined : this.#child(folder, spelled);
    }
    if (entry?.kind === "other") throw invalidPath(path, "it is a link or a special file");
    return entry;
  }

  /** The names in a folder that differ from `name` at most in letter case and Unicode form. */
  namesakes(folder: Entry, name: string): string[] {
    const onDisk = folder.origin ? this.#spellings.of(folder.origin.place, name) : [];
    const names = new Set([...onDisk, ...(folder.arrivals.get(nameKey(name)) ?? [])]);
    return [...names].filter((candidate) => folder.children.get(candidate) !== null);
  }

  isEmpty(folder: Entry): boolean {
    return this.#namesIn(folder).every((name) => folder.children.get(name) === null);
  }

  childrenOf(folder: Entry): Entry[] {
    return this.#namesIn(folder).flatMap((name) => this.#child(folder, name) ?? []);
  }

  #namesIn(folder: Entry): string[] {
    const onDisk = folder.origin ? fs.readdirSync(folder.origin.place) : [];
    return [...new Set([...onDisk, ...folder.children.keys()])];
  }

  attach(entry: Entry, folder: Entry, name: string): Entry {
    entry.parent = folder;
    entry.name = name;
    folder.children.set(name, entry);
    folder.arrivals.set(nameKey(name), [...(folder.arrivals.get(nameKey(name)) ?? []), name]);
    return entry;
  }

  detach(entry: Entry): void {
    entry.parent?.children.set(entry.name, null);
  }

  #child(folder: Entry, name: string): Entry | undefined {
    if (folder.children.has(name) || !folder.origin) return folder.children.get(name) ?? undefined;
    const place = `${folder.origin.place}/${name}`;
    const stats = probe(place);
    if (!stats) return undefined;
    const kind = stats.isFile() ? "file" : stats.isDirectory() ? "folder" : "other";
    return this.attach(new Entry(kind, { place, stats }), folder, name);
  }
}
