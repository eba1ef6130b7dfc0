import { addItem, getOrAdd, MultiMap } from "../base/collections.ts";
import { isWithin } from "../base/paths.ts";
import { forEachInSlices, inSlices, sortInSlices } from "../base/slices.ts";
import { compareText } from "../base/text.ts";
import { parseNote } from "../markdown/parse.ts";
import { NONE } from "../markdown/spans.ts";
import type { VaultFile, VaultIndex } from "../vault/types.ts";
import type { View } from "../vault/view.ts";
import { byPlace, type FileLink, linksInCanvas, linksInNote, Place } from "./file-links.ts";
import { mayLinkTo } from "./may-link.ts";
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

/** What a base shows of a link. */
export interface ShownLink {
  /** As written, with any subpath. */
  readonly target: string;
  readonly label?: string | undefined;
  readonly embed?: true | undefined;
}

export type Backlink = Edge;

/** A link as written. Where it leads is worked out from the files of the moment, so no edge can go stale. */
class Edge extends Place {
  /** The path that the link gives. */
  readonly wanted: string;
  readonly subpath: string | undefined;
  readonly #label: string | undefined;
  readonly #form: "link" | "embed" | "card";

  constructor(
    file: VaultFile,
    wanted: string,
    { line, within, offset, subpath, label, embed, type }: FileLink,
  ) {
    super(file.path, line, file.kind === "note" ? file : within, offset);
    this.wanted = wanted;
    this.subpath = subpath;
    this.#label = label;
    this.#form = type === "canvas" ? "card" : embed ? "embed" : "link";
    // Every client is given this same object.
    Object.freeze(this);
  }

  /** Made when asked for, since a large vault has a million links. */
  get shown(): ShownLink {
    const target = (this.#form === "card" ? this.wanted.slice(1) : this.wanted) + (this.subpath ?? "");
    return { target, label: this.#label, embed: this.#form === "embed" || undefined };
  }
}

/** The links of one version of a file. */
interface Reading {
  readonly edges: readonly Edge[];
  readonly isPastLimit: boolean;
}

interface Source {
  readonly file: VaultFile;
  /** Absent until the file has been read. */
  edges: readonly Edge[] | undefined;
  /** Where each edge leads; absent until asked, and once a file that one may lead to has come or gone. */
  targets: readonly (string | undefined)[] | undefined;
}

/** Each set of hidden paths and each change under way has its own graph, and they all read a file once. */
const readings = new WeakMap<VaultFile, Reading>();
const NO_LINKS: Reading = { edges: NONE, isPastLimit: false };

const WORK_SLICE_MS = 1;
const MAX_NAMED = 3;

/**
 * The links between notes, canvases and attachments. Get it with `await vault.index(LinkGraph)`.
 * Links in code and comments do not count. As in Obsidian, excluded files give backlinks but are in other lists only when asked for.
 */
export class LinkGraph implements VaultIndex {
  readonly #resolver = new LinkResolver();
  readonly #sources = new Map<string, Source>();
  readonly #edgesByStem = new MultiMap<string, Edge>();
  readonly #pastLimit = new Set<string>();
  readonly #unread: Source[] = [];
  /** For each stem that was asked about, its links by the file that they lead to. */
  readonly #incoming = new Map<string, Map<string | undefined, Edge[]>>();
  /** The stems of files that came or went. Only links with such a stem can lead elsewhere now. */
  readonly #redirected = new Set<string>();

  set(file: VaultFile): void {
    if (!this.#unlink(file.path)) {
      this.#resolver.add(file.path);
      this.#redirect(file.path);
    }
    const source = { file, edges: undefined, targets: undefined };
    this.#sources.set(file.path, source);
    this.#unread.push(source);
  }

  delete(path: string): void {
    if (!this.#unlink(path)) return;
    this.#sources.delete(path);
    this.#resolver.delete(path);
    this.#redirect(path);
  }

  work(): boolean {
    const deadline = performance.now() + WORK_SLICE_MS;
    while (this.#unread.length > 0 && performance.now() < deadline) {
      const source = this.#unread.pop()!;
      if (this.#sources.get(source.file.path) === source) this.#edgesOf(source);
    }
    return this.#unread.length > 0;
  }

  /** The file that a link's path leads to when it is written in the file `from`. */
  resolve(target: string, from = ""): Resolution | undefined {
    return this.#resolver.resolve(target, from);
  }

  /** The `path` of `resolve`, without the cost of listing namesakes. */
  pathOf(target: string, from = ""): string | undefined {
    return this.#resolver.pathOf(target, from);
  }

  /** Whether `resolve` would list namesakes. */
  isAmbiguous(target: string, from = ""): boolean {
    return this.#resolver.isAmbiguous(target, from);
  }

  /** Every link in a file, in order, resolved or not. */
  outgoing(path: string): OutgoingLink[] {
    const file = this.#sources.get(path)?.file;
    const links = file ? linksIn(file).links : [];
    const resolutions = new Map<string, Resolution | undefined>();
    return links.map(({ within: _within, offset: _offset, wanted, ...link }) => {
      if (!resolutions.has(wanted)) resolutions.set(wanted, this.resolve(wanted, path));
      return { ...link, ...resolutions.get(wanted) };
    });
  }

  /** Like `outgoing`, with fewer details, and quick enough to ask of every file. */
  forEachOutgoing(path: string, visit: (link: ShownLink, leadsTo: string | undefined) => void): void {
    const source = this.#sources.get(path);
    if (!source) return;
    const targets = this.#targetsOf(source);
    this.#edgesOf(source).forEach(({ shown }, index) => visit(shown, targets[index]));
  }

  /** Every link to a file from another, by path and line. */
  backlinks(path: string): Backlink[] {
    this.#finish();
    const incoming = getOrAdd(this.#incoming, stemKey(path), (stem) => {
      const byTarget = new Map<string, Edge[]>();
      for (const edge of this.#edgesByStem.get(stem)) {
        const target = this.#follow(edge);
        if (target !== edge.path) addItem(byTarget, target, edge);
      }
      return byTarget;
    });
    return incoming.get(path)?.sort(byPlace).slice() ?? [];
  }

  /** The other files that a file links to, each once, in the order of their first links. */
  linksFrom(path: string, withExcluded = false): string[] {
    const source = this.#sources.get(path);
    return [...new Set(source && this.#targetsOf(source))].filter(
      (target): target is string =>
        target !== undefined && target !== path && (withExcluded || !this.#isExcluded(target)),
    );
  }

  /** The other files that link to a file, each once, by path. */
  linksTo(path: string, withExcluded = false): string[] {
    const sources = new Set(this.backlinks(path).map((link) => link.path));
    return [...sources].filter((source) => withExcluded || !this.#isExcluded(source));
  }

  /** The links below a folder that lead nowhere, by target, the most wanted first. */
  async unresolved(folder = "", withExcluded = false): Promise<UnresolvedTarget[]> {
    const byTarget = new Map<string, Edge[]>();
    const targetOf = ({ wanted }: Edge): string => wanted.replace(/^\/|\.md$/gi, "");
    await this.#forEachSource(folder, withExcluded, (source) => {
      for (const [index, path] of this.#targetsOf(source).entries()) {
        if (path !== undefined) continue;
        const edge = this.#edgesOf(source)[index]!;
        const key = keyOf(targetOf(edge));
        addItem(byTarget, key, edge);
      }
    });
    const groups: UnresolvedTarget[] = [];
    await forEachInSlices(byTarget.values(), (links) => {
      links.sort((a, b) => byPlace(a, b) || compareText(a.wanted, b.wanted));
      groups.push({ target: targetOf(links[0]!), links });
    });
    return sortInSlices(groups, (a, b) => b.links.length - a.links.length || compareText(a.target, b.target));
  }

  /** The notes below a folder that no other file links to, by path. */
  async orphans(folder = "", withExcluded = false): Promise<string[]> {
    const linked = new Set<string | undefined>();
    await this.#forEachSource("", true, (source) => {
      for (const target of this.#targetsOf(source)) if (target !== source.file.path) linked.add(target);
    });
    const orphans: string[] = [];
    await this.#forEachSource(folder, withExcluded, ({ file: { kind, path } }) => {
      if (kind === "note" && !linked.has(path)) orphans.push(path);
    });
    return sortInSlices(orphans, compareText);
  }

  /** Names the notes whose links could not all be read, among all notes or `only` one. */
  warning(only?: string): string | undefined {
    this.#finish();
    const paths = [...this.#pastLimit].filter((path) => path === (only ?? path)).sort(compareText);
    if (paths.length === 0) return undefined;
    const more = paths.length > MAX_NAMED ? ` and ${paths.length - MAX_NAMED} more` : "";
    return `Links may be missing: there is more unusual link syntax than is read in ${paths.slice(0, MAX_NAMED).join(", ")}${more}. Split such a note.`;
  }

  #isExcluded(path: string): boolean {
    return this.#sources.get(path)?.file.excluded ?? false;
  }

  /** A file that changes meanwhile keeps its place in the map, and so is met once. */
  #forEachSource(folder: string, withExcluded: boolean, visit: (source: Source) => void): Promise<void> {
    return forEachInSlices(this.#sources.values(), (source) => {
      if ((withExcluded || !source.file.excluded) && isWithin(source.file.path, folder)) visit(source);
    });
  }

  /** Takes a file's links out of the graph. False for an unknown file. */
  #unlink(path: string): boolean {
    const source = this.#sources.get(path);
    this.#pastLimit.delete(path);
    for (const edge of source?.edges ?? NONE) {
      const stem = stemKey(edge.wanted);
      this.#edgesByStem.delete(stem, edge);
      this.#incoming.delete(stem);
    }
    return source !== undefined;
  }

  #redirect(path: string): void {
    const stem = stemKey(path);
    this.#incoming.delete(stem);
    if (this.#edgesByStem.has(stem)) this.#redirected.add(stem);
  }

  #edgesOf(source: Source): readonly Edge[] {
    if (source.edges) return source.edges;
    const { edges, isPastLimit } = readingOf(source.file, this.#spelling);
    if (isPastLimit) this.#pastLimit.add(source.file.path);
    for (const edge of edges) {
      if (edge.wanted === "") continue;
      const stem = stemKey(edge.wanted);
      this.#edgesByStem.add(stem, edge);
      this.#incoming.delete(stem);
    }
    return (source.edges = edges);
  }

  /** Links to one file are mostly spelled alike, and can share the string. */
  readonly #spelling = (wanted: string): string => {
    const [other] = this.#edgesByStem.get(stemKey(wanted));
    return other?.wanted === wanted ? other.wanted : wanted;
  };

  #targetsOf(source: Source): readonly (string | undefined)[] {
    for (const stem of this.#redirected) {
      for (const { path } of this.#edgesByStem.get(stem)) this.#sources.get(path)!.targets = undefined;
      this.#redirected.delete(stem);
    }
    return (source.targets ??= this.#edgesOf(source).map((edge) => this.#follow(edge)));
  }

  #finish(): void {
    while (this.#unread.length > 0) this.work();
  }

  #follow(edge: Edge): string | undefined {
    return this.#resolver.pathOf(edge.wanted, edge.path);
  }
}

/**
 * A graph that knows every link to some files. It is the view's own if that has been built. Otherwise it holds only
 * their namesakes and the files that may name them, which spares parsing the vault for the sake of one note.
 */
export async function graphAround(view: View, paths: Iterable<string>): Promise<LinkGraph> {
  if (view.has(LinkGraph)) return view.index(LinkGraph);
  const stems = new Set(Array.from(paths, stemKey));
  const mayLink = mayLinkTo(stems);
  const graph = new LinkGraph();
  await forEachInSlices(view.files(), (file) => {
    if (stems.has(stemKey(file.path)) || (file.kind !== "attachment" && mayLink(file.text))) graph.set(file);
  });
  await inSlices(() => graph.work());
  return graph;
}

function readingOf(file: VaultFile, shared: (wanted: string) => string): Reading {
  let reading = readings.get(file);
  if (reading) return reading;
  const { links, isPastLimit } = linksIn(file);
  if (links.length === 0 && !isPastLimit) return NO_LINKS;
  readings.set(
    file,
    (reading = { edges: links.map((link) => new Edge(file, shared(link.wanted), link)), isPastLimit }),
  );
  return reading;
}

/** A parse of its own is dropped at once, where `file.parsed` would keep every span of every note. */
function linksIn(file: VaultFile): { links: FileLink[]; isPastLimit: boolean } {
  if (file.kind !== "note")
    return { links: file.kind === "canvas" ? linksInCanvas(file.text) : [], isPastLimit: false };
  const parsed = parseNote(file.text);
  return { links: linksInNote(parsed), isPastLimit: parsed.isPastLinkLimit };
}
