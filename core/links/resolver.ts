import { folderOf, nameKey, nameOf } from "../paths.ts";

export interface Resolution {
  readonly path: string;
  /** The other files that the link fits, best first. */
  readonly ambiguous?: string[];
}

interface Entry {
  readonly path: string;
  readonly key: string;
}

/** Finds the file that a link leads to, as Obsidian does. The result never depends on the order of `add`. */
export class LinkResolver {
  /** Files by their name's key, each list in order of preference. */
  readonly #byName = new Map<string, Entry[]>();

  constructor(paths: Iterable<string> = []) {
    for (const path of paths) this.add(path);
  }

  add(path: string): void {
    const key = nameKey(path);
    const namesakes = this.#byName.get(nameOf(key));
    if (!namesakes) {
      this.#byName.set(nameOf(key), [{ path, key }]);
      return;
    }
    const position = positionOf(namesakes, path);
    if (namesakes[position]?.path !== path) namesakes.splice(position, 0, { path, key });
  }

  delete(path: string): void {
    const name = nameKey(nameOf(path));
    const namesakes = this.#byName.get(name) ?? [];
    const position = positionOf(namesakes, path);
    if (namesakes[position]?.path === path) namesakes.splice(position, 1);
    if (namesakes.length === 0) this.#byName.delete(name);
  }

  /** `target` is a link's path, without subpath or label. `from` is the path of the file that holds it. */
  resolve(target: string, from: string): Resolution | undefined {
    if (target === "") return { path: from };
    let wanted = nameKey(target);
    if (!nameOf(wanted).includes(".") || !this.#byName.has(nameOf(wanted))) wanted += ".md";
    const namesakes = this.#byName.get(nameOf(wanted));
    if (!namesakes) return undefined;
    const isBare = !wanted.includes("/");
    if (isBare && namesakes.length === 1) return { path: namesakes[0]!.path };

    const folder = nameKey(folderOf(from));
    if (isRelative(wanted)) wanted = expand(wanted, folder);
    const isRooted = wanted.startsWith("/");
    if (isRooted) wanted = wanted.slice(1);

    let fits = namesakes.filter(({ key }) => key.endsWith(wanted));
    const exact = fits.filter(({ key }) => key === wanted);
    if (isRooted || (exact.length > 0 && !isBare)) fits = exact;
    // Where the disk tells letter cases apart, twins that Obsidian confuses are told apart by spelling.
    const twin = exact.find(({ path }) => path === target || path === `${target}.md`);
    const best = twin ?? exact[0] ?? fits.find(({ key }) => key.startsWith(folder)) ?? fits[0];
    if (!best) return undefined;
    if (fits.length === 1) return { path: best.path };
    return { path: best.path, ambiguous: fits.filter((fit) => fit !== best).map(({ path }) => path) };
  }
}

export function isRelative(target: string): boolean {
  return target.startsWith("./") || target.startsWith("../");
}

/** What a link's target and every file that it could lead to have in common. */
export function stemKey(pathOrTarget: string): string {
  let stem = nameKey(nameOf(pathOrTarget));
  while (stem.endsWith(".md")) stem = stem.slice(0, -3);
  return stem;
}

/** Shorter paths come first, and equal lengths go by code unit. */
function positionOf(entries: readonly Entry[], path: string): number {
  let low = 0;
  let high = entries.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    const other = entries[middle]!.path;
    if (other.length === path.length ? other < path : other.length < path.length) low = middle + 1;
    else high = middle;
  }
  return low;
}

function expand(target: string, folder: string): string {
  const segments = folder ? folder.split("/") : [];
  for (const segment of target.split("/")) {
    if (segment === "..") segments.pop();
    else if (segment !== ".") segments.push(segment);
  }
  return segments.join("/");
}
