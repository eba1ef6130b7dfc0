import { countWhile, getOrAdd } from "../base/collections.ts";
import { folderOf, nameKey, nameOf } from "../base/paths.ts";
import { compareText } from "../base/text.ts";
import type { VaultFile, VaultIndex } from "../vault/types.ts";

export interface Resolution {
  readonly path: string;
  /** The other files that the link fits, shortest first. */
  readonly ambiguous?: string[];
}

/** Gives the paths of the files whose name has this `keyOf`. */
export type Namesakes = (name: string) => readonly string[];

interface Entry {
  readonly path: string;
  readonly key: string;
}

interface Lookup {
  readonly best: Entry;
  /** Every file that the link fits, `best` too. */
  readonly fitting: readonly Entry[];
}

/** Up to this many files are quicker to go through than to remember anything about. */
const FEW = 4;
const NOT_ASCII = /[^\0-\x7f]/;

/** Finds the file that a link leads to, as Obsidian does. The result never depends on the order of `add`. */
export class LinkResolver {
  /** Files by their name's key. Each list is sorted by key, so that a folder's files lie together. */
  readonly #byName = new Map<string, Entry[]>();
  /** For the names that many files have, from the first link to one until one comes or goes. */
  readonly #crowds = new Map<string, Crowd>();
  #last = { from: "", folder: "" };

  readonly #named: Namesakes | undefined;
  readonly #asked = new Set<string>();

  /** With `named`, it learns of the files of a name when a link first asks for one, and need not be given them all. */
  constructor(paths: Iterable<string> = [], named?: Namesakes) {
    this.#named = named;
    for (const path of paths) this.add(path);
  }

  add(path: string): void {
    const key = keyOf(path);
    const name = nameOf(key);
    const namesakes = this.#byName.get(name);
    if (!namesakes) {
      this.#byName.set(name, [{ path, key }]);
      return;
    }
    const position = positionOf(namesakes, key, path);
    if (namesakes[position]?.path === path) return;
    namesakes.splice(position, 0, { path, key });
    this.#crowds.delete(name);
  }

  delete(path: string): void {
    const key = keyOf(path);
    const name = nameOf(key);
    const namesakes = this.#byName.get(name) ?? [];
    const position = positionOf(namesakes, key, path);
    if (namesakes[position]?.path === path) namesakes.splice(position, 1);
    if (namesakes.length === 0) this.#byName.delete(name);
    this.#crowds.delete(name);
  }

  /** `target` is a link's path, without subpath or label. `from` is the path of the file that holds it. */
  resolve(target: string, from: string): Resolution | undefined {
    if (target === "") return { path: from };
    const lookup = this.#lookUp(target, from);
    if (!lookup) return undefined;
    const { best, fitting } = lookup;
    if (fitting.length === 1) return { path: best.path };
    const others = fitting.filter((entry) => entry !== best);
    return { path: best.path, ambiguous: others.sort(byLength).map(({ path }) => path) };
  }

  /** Like `resolve`, without the cost of listing namesakes. */
  pathOf(target: string, from: string): string | undefined {
    return target === "" ? from : this.#lookUp(target, from)?.best.path;
  }

  /** Whether `resolve` would list namesakes. */
  isAmbiguous(target: string, from: string): boolean {
    return target !== "" && (this.#lookUp(target, from)?.fitting.length ?? 0) > 1;
  }

  #entriesNamed(name: string): Entry[] | undefined {
    if (this.#named && !this.#asked.has(name)) {
      this.#asked.add(name);
      for (const path of this.#named(name)) this.add(path);
    }
    return this.#byName.get(name);
  }

  #lookUp(target: string, from: string): Lookup | undefined {
    let wanted = keyOf(target);
    if (!nameOf(wanted).includes(".") || !this.#entriesNamed(nameOf(wanted))) wanted += ".md";
    const name = nameOf(wanted);
    const namesakes = this.#entriesNamed(name);
    if (!namesakes) return undefined;
    if (namesakes.length === 1 && wanted === name) return { best: namesakes[0]!, fitting: namesakes };

    // Links mostly come file by file.
    if (from !== this.#last.from) this.#last = { from, folder: keyOf(folderOf(from)) };
    const { folder } = this.#last;
    if (isRelative(wanted)) wanted = expand(wanted, folder);
    const isRooted = wanted.startsWith("/");
    if (isRooted) wanted = wanted.slice(1);

    const exact = startingWith(namesakes, wanted).filter(({ key }) => key === wanted);
    // Where the disk keeps names apart that differ only in letter case, the link's own spelling decides.
    const spelled = exact.length > 1 && target.replace(/^\//, "");
    const named = exact.find(({ path }) => path === spelled || path === `${spelled}.md`) ?? exact[0];
    if (isRooted || (named && target.includes("/"))) return named && { best: named, fitting: exact };

    let crowd = this.#crowds.get(name);
    if (!crowd && namesakes.length > FEW) this.#crowds.set(name, (crowd = new Crowd(namesakes)));
    const choice =
      crowd?.endingWith(wanted) ?? new Choice(namesakes.filter(({ key }) => key.endsWith(wanted)));
    const best = named ?? choice.nearest(folder) ?? choice.nearest("");
    return best && { best, fitting: choice.entries };
  }
}

/** The many files of one name, arranged so that no link has to be compared with them all. */
class Crowd {
  readonly #entries: readonly Entry[];
  /** Sorted by the reversed key, so that paths that end alike lie together. */
  #backwards: (Entry & { readonly place: number })[] | undefined;
  readonly #choices = new Map<string, Choice>();

  constructor(entries: readonly Entry[]) {
    this.#entries = entries;
  }

  endingWith(suffix: string): Choice {
    let choice = this.#choices.get(suffix);
    if (choice) return choice;
    choice = new Choice(suffix.includes("/") ? this.#find(suffix) : this.#entries);
    if (choice.entries.length > FEW) this.#choices.set(suffix, choice);
    return choice;
  }

  #find(suffix: string): Entry[] {
    const reversed = (text: string): string => text.split("").reverse().join("");
    this.#backwards ??= this.#entries
      .map(({ path, key }, place) => ({ path, key: reversed(key), place }))
      .sort((a, b) => compareText(a.key, b.key));
    return startingWith(this.#backwards, reversed(suffix))
      .sort((a, b) => a.place - b.place)
      .map(({ place }) => this.#entries[place]!);
  }
}

/** The files that one link's path fits, sorted by key. */
class Choice {
  readonly entries: readonly Entry[];
  #byFolder: Map<string, Entry> | undefined;

  constructor(entries: readonly Entry[]) {
    this.entries = entries;
  }

  /** The shortest path among those that begin with a folder's key. */
  nearest(folder: string): Entry | undefined {
    let best = this.#byFolder?.get(folder);
    if (best) return best;
    const inside = startingWith(this.entries, folder);
    for (const entry of inside) if (!best || byLength(entry, best) < 0) best = entry;
    if (inside.length > FEW) (this.#byFolder ??= new Map()).set(folder, best!);
    return best;
  }
}

/** The namesakes once some files have gone, and others have come. Those that this touches are settled now. */
export function changedNames(named: Namesakes, gone: Iterable<string>, come: Iterable<string>): Namesakes {
  const changed = new Map<string, Set<string>>();
  const namesakesOf = (path: string): Set<string> =>
    getOrAdd(changed, keyOf(nameOf(path)), (name) => new Set(named(name)));
  for (const path of gone) namesakesOf(path).delete(path);
  for (const path of come) namesakesOf(path).add(path);
  return (name) => (changed.has(name) ? [...changed.get(name)!] : named(name));
}

export function isRelative(target: string): boolean {
  return target.startsWith("./") || target.startsWith("../");
}

/** What a link's target and every file that it could lead to have in common. */
export function stemKey(pathOrTarget: string): string {
  let stem = keyOf(nameOf(pathOrTarget));
  while (stem.endsWith(".md")) stem = stem.slice(0, -3);
  return stem;
}

/** Σ has two lower cases, chosen by what follows it, so a name would differ with and without `.md`. */
export function keyOf(text: string): string {
  return NOT_ASCII.test(text) ? nameKey(text).replaceAll("ς", "σ") : text.toLowerCase();
}

function positionOf(entries: readonly Entry[], key: string, path: string): number {
  return countWhile(entries, (other) => (other.key === key ? other.path < path : other.key < key));
}

function startingWith<Each extends Entry>(entries: readonly Each[], prefix: string): Each[] {
  const start = positionOf(entries, prefix, "");
  let end = start;
  while (entries[end]?.key.startsWith(prefix)) end++;
  return entries.slice(start, end);
}

function byLength(a: Entry, b: Entry): number {
  return a.path.length - b.path.length;
}

function expand(target: string, folder: string): string {
  const segments = folder ? folder.split("/") : [];
  for (const segment of target.split("/")) {
    if (segment === "..") segments.pop();
    else if (segment !== ".") segments.push(segment);
  }
  return segments.join("/");
}

/** Resolves links without the wait for a link graph, which has to parse every note. */
export class FileNames extends LinkResolver implements VaultIndex {
  set({ path }: VaultFile): void {
    this.add(path);
  }
}
