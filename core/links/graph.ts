import { parseNote } from "../markdown/parse.ts";
import { isWithin, titleOf } from "../paths.ts";
import type { VaultFile, VaultIndex } from "../vault/types.ts";
import { type FileLink, linksInCanvas, linksInNote } from "./file-links.ts";
import { byPlace, compareText, Place } from "./place.ts";
import { keyOf, LinkResolver, type Resolution, stemKey } from "./resolver.ts";

export interface OutgoingLink extends Omit<FileLink, "within" | "offset" | "wanted"> {
  /** The file that it leads to; absent when there is none. */
  readonly path?: string;
  readonly ambiguous?: readonly string[];
}

export interface UnresolvedTarget {
  readonly target: string;
  readonly links: Place[];
}

export type Backlink = Edge;

/** A link as written. Where it leads is worked out for each query, so no edge can go stale. */
class Edge extends Place {
  /** The path that the link gives. */
  readonly wanted: string;

  constructor(path: string, link: FileLink) {
    super(path, link.line, link.within, link.offset);
    this.wanted = link.wanted;
  }
}

interface Source {
  readonly file: VaultFile;
  edges: readonly Edge[];
}

const NO_EDGES: readonly Edge[] = [];
const WORK_SLICE_MS = 1;

/**
 * The links between notes, canvases and attachments. Get it with `await vault.index(LinkGraph)`.
 * Links in code and comments do not count. Excluded files can be linked to, but are in no list.
 */
export class LinkGraph implements VaultIndex {
  readonly #resolver = new LinkResolver();
  readonly #sources = new Map<string, Source>();
  readonly #edgesByStem = new Map<string, Set<Edge>>();
  readonly #unread: Source[] = [];

  set(file: VaultFile): void {
    this.delete(file.path);
    const source = { file, edges: NO_EDGES };
    this.#sources.set(file.path, source);
    this.#resolver.add(file.path);
    if (file.kind === "note" || file.kind === "canvas") this.#unread.push(source);
  }

  delete(path: string): void {
    const source = this.#sources.get(path);
    if (!source) return;
    for (const edge of source.edges) {
      const stem = stemKey(edge.wanted);
      const edges = this.#edgesByStem.get(stem);
      if (edges?.delete(edge) && edges.size === 0) this.#edgesByStem.delete(stem);
    }
    this.#sources.delete(path);
    this.#resolver.delete(path);
  }

  work(): boolean {
    const deadline = performance.now() + WORK_SLICE_MS;
    while (this.#unread.length > 0 && performance.now() < deadline) {
      const source = this.#unread.pop()!;
      if (this.#sources.get(source.file.path) === source) this.#read(source);
    }
    return this.#unread.length > 0;
  }

  /** The file that a link's path leads to when it is written in the file `from`. */
  resolve(target: string, from = ""): Resolution | undefined {
    return this.#resolver.resolve(target, from);
  }

  /** Every link in a file, in order, resolved or not. */
  outgoing(path: string): OutgoingLink[] {
    const file = this.#sources.get(path)?.file;
    const links =
      file?.kind === "note"
        ? linksInNote(file.parsed)
        : file?.kind === "canvas"
          ? linksInCanvas(file.text)
          : [];
    const resolutions = new Map<string, Resolution | undefined>();
    return links.map(({ within: _within, offset: _offset, wanted, ...link }) => {
      if (!resolutions.has(wanted)) resolutions.set(wanted, this.resolve(wanted, path));
      return { ...link, ...resolutions.get(wanted) };
    });
  }

  /** Every link to a file from another, by path and line. */
  backlinks(path: string): Backlink[] {
    this.#finish();
    const edges = [...(this.#edgesByStem.get(stemKey(path)) ?? [])];
    // Most links to a much-linked note give its bare name, which without namesakes needs resolving only once.
    const title = titleOf(path);
    const found = this.resolve(title);
    const sureTarget = found?.path === path && !found.ambiguous ? title : undefined;
    return edges
      .filter((edge) => edge.path !== path && (edge.wanted === sureTarget || this.#follow(edge) === path))
      .sort(byPlace);
  }

  /** The other files that a file links to, each once, in the order of their first links. */
  linksFrom(path: string): string[] {
    this.#finish();
    const targets = new Set(this.#sources.get(path)?.edges.map((edge) => this.#follow(edge)));
    return [...targets].filter(
      (target): target is string =>
        target !== undefined && target !== path && !this.#sources.get(target)?.file.excluded,
    );
  }

  /** The other files that link to a file, each once, by path. */
  linksTo(path: string): string[] {
    return [...new Set(this.backlinks(path).map((link) => link.path))];
  }

  /** The links below a folder that lead nowhere, by target, the most wanted first. */
  unresolved(folder = ""): UnresolvedTarget[] {
    const dangling = [...this.#allEdges()].filter(
      (edge) => isWithin(edge.path, folder) && !this.#follow(edge),
    );
    const byTarget = new Map<string, UnresolvedTarget>();
    for (const edge of dangling.sort((a, b) => byPlace(a, b) || compareText(a.wanted, b.wanted))) {
      const target = edge.wanted.replace(/^\/|\.md$/gi, "");
      const group = byTarget.get(keyOf(target));
      if (group) group.links.push(edge);
      else byTarget.set(keyOf(target), { target, links: [edge] });
    }
    return [...byTarget.values()].sort(
      (a, b) => b.links.length - a.links.length || compareText(a.target, b.target),
    );
  }

  /** The notes below a folder that no other file links to, by path. */
  orphans(folder = ""): string[] {
    const linked = new Set<string | undefined>();
    for (const edge of this.#allEdges()) {
      const target = this.#follow(edge);
      if (target !== edge.path) linked.add(target);
    }
    return [...this.#sources.values()]
      .filter(({ file }) => file.kind === "note" && !file.excluded)
      .map(({ file }) => file.path)
      .filter((path) => isWithin(path, folder) && !linked.has(path))
      .sort();
  }

  #read(source: Source): void {
    const { file } = source;
    if (file.kind === "attachment") return;
    // A parse of its own is dropped at once, where `file.parsed` would keep every span of every note.
    const links = file.kind === "note" ? linksInNote(parseNote(file.text)) : linksInCanvas(file.text);
    source.edges = links.filter((link) => link.wanted !== "").map((link) => new Edge(file.path, link));
    if (file.excluded) return;
    for (const edge of source.edges) {
      const stem = stemKey(edge.wanted);
      const edges = this.#edgesByStem.get(stem);
      if (edges) edges.add(edge);
      else this.#edgesByStem.set(stem, new Set([edge]));
    }
  }

  #finish(): void {
    while (this.#unread.length > 0) this.work();
  }

  #follow(edge: Edge): string | undefined {
    return this.#resolver.pathOf(edge.wanted, edge.path);
  }

  *#allEdges(): Iterable<Edge> {
    this.#finish();
    for (const edges of this.#edgesByStem.values()) yield* edges;
  }
}
