import { countWhile } from "../base/collections.ts";
import { folderOf, nameKey, nameOf } from "../base/paths.ts";
import { forEachInSlices } from "../base/slices.ts";
import type { VaultFile, VaultIndex } from "../vault/types.ts";

export interface Resolution {
  readonly path: string;
  /** The other files that the link fits, shortest first. */
  readonly ambiguous?: string[];
}

interface Entry {
  readonly path: string;
  readonly key: string;
}

interface Lookup {
  /** The files that have the name asked for. */
  readonly namesakes: readonly Entry[];
  /** The key that a path must end with. */
  readonly wanted: string;
  readonly best: Entry;
}

/** Finds the file that a link leads to, as Obsidian does. The result never depends on the order of `add`. */
export class LinkResolver {
  /** Files by their name's key. Each list is sorted by key, so that a folder's files lie together. */
  readonly #byName = new Map<string, Entry[]>();

  constructor(paths: Iterable<string> = []) {
    for (const path of paths) this.add(path);
  }

  add(path: string): void {
    const key = keyOf(path);
    const namesakes = this.#byName.get(nameOf(key));
    if (!namesakes) {
      this.#byName.set(nameOf(key), [{ path, key }]);
      return;
    }
    const position = positionOf(namesakes, key, path);
    if (namesakes[position]?.path !== path) namesakes.splice(position, 0, { path, key });
  }

  delete(path: string): void {
    const key = keyOf(path);
    const namesakes = this.#byName.get(nameOf(key)) ?? [];
    const position = positionOf(namesakes, key, path);
    if (namesakes[position]?.path === path) namesakes.splice(position, 1);
    if (namesakes.length === 0) this.#byName.delete(nameOf(key));
  }

  /** `target` is a link's path, without subpath or label. `from` is the path of the file that holds it. */
  resolve(target: string, from: string): Resolution | undefined {
    if (target === "") return { path: from };
    const lookup = this.#lookUp(target, from);
    if (!lookup) return undefined;
    const { namesakes, wanted, best } = lookup;
    const isFullPath = target.includes("/") && best.key === wanted;
    const others = namesakes.filter(
      (entry) => entry !== best && (isFullPath ? entry.key === wanted : entry.key.endsWith(wanted)),
    );
    if (others.length === 0) return { path: best.path };
    return { path: best.path, ambiguous: others.sort(byLength).map(({ path }) => path) };
  }

  /** Like `resolve`, without the cost of listing namesakes. */
  pathOf(target: string, from: string): string | undefined {
    return target === "" ? from : this.#lookUp(target, from)?.best.path;
  }

  #lookUp(target: string, from: string): Lookup | undefined {
    let wanted = keyOf(target);
    if (!nameOf(wanted).includes(".") || !this.#byName.has(nameOf(wanted))) wanted += ".md";
    const namesakes = this.#byName.get(nameOf(wanted));
    if (!namesakes) return undefined;
    if (namesakes.length === 1 && !wanted.includes("/")) return { namesakes, wanted, best: namesakes[0]! };

    const folder = keyOf(folderOf(from));
    if (isRelative(wanted)) wanted = expand(wanted, folder);
    const isRooted = wanted.startsWith("/");
    if (isRooted) wanted = wanted.slice(1);

    const exact = startingWith(namesakes, wanted).filter(({ key }) => key === wanted);
    // Where the disk keeps names apart that differ only in letter case, the link's own spelling decides.
    const spelled = target.replace(/^\//, "");
    let best = exact.find(({ path }) => path === spelled || path === `${spelled}.md`) ?? exact[0];
    if (!isRooted) best ??= shortest(startingWith(namesakes, folder), wanted) ?? shortest(namesakes, wanted);
    return best && { namesakes, wanted, best };
  }
}

/** A resolver of many paths, built while other requests go on. */
export async function resolverOf(paths: Iterable<string>): Promise<LinkResolver> {
  const resolver = new LinkResolver();
  await forEachInSlices(paths, (path) => resolver.add(path));
  return resolver;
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
  return nameKey(text).replaceAll("ς", "σ");
}

function positionOf(entries: readonly Entry[], key: string, path: string): number {
  return countWhile(entries, (other) => (other.key === key ? other.path < path : other.key < key));
}

function startingWith(entries: readonly Entry[], prefix: string): Entry[] {
  const start = positionOf(entries, prefix, "");
  let end = start;
  while (entries[end]?.key.startsWith(prefix)) end++;
  return entries.slice(start, end);
}

function byLength(a: Entry, b: Entry): number {
  return a.path.length - b.path.length;
}

function shortest(entries: readonly Entry[], suffix: string): Entry | undefined {
  let best: Entry | undefined;
  for (const entry of entries) {
    if ((!best || byLength(entry, best) < 0) && entry.key.endsWith(suffix)) best = entry;
  }
  return best;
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
