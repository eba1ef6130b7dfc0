import type { LinkGraph, OutgoingLink } from "../links/graph.ts";
import { extensionOf, folderOf, nameKey } from "../paths.ts";
import type { VaultFile } from "../vault/types.ts";
import { MAX_NESTING } from "./budget.ts";
import { numberIn } from "./compare.ts";
import { dateAt, parseDate, parseLooseDate } from "./dates.ts";
import { ValueFault } from "./faults.ts";
import { type FileValue, isUrl, type LinkValue, type ObjectValue, type Value } from "./values.ts";

const WIKILINK = /^!?\[\[((?:(?!\]\])[^|\n])+)(?:\|((?:(?!\]\]).)*))?\]\]$/;

export const FILE_FIELDS = new Map<string, (file: VaultFile, files: Files) => Value>([
  // Obsidian shows a note's name without ".md", and bases compare names on that footing.
  ["name", (file) => (extensionOf(file.path) === "md" ? file.title : file.name)],
  ["basename", (file) => file.title],
  ["fullname", (file) => file.name],
  ["path", (file) => file.path],
  ["folder", (file) => folderOf(file.path) || "/"],
  ["ext", (file) => extensionOf(file.path)],
  ["size", (file) => file.size],
  ["ctime", (file) => dateAt(file.birthtimeMs, true)],
  ["mtime", (file) => dateAt(file.mtimeMs, true)],
  ["file", (file) => fileValue(file)],
  ["tags", (file) => (file.kind === "note" ? file.tags.map(tagValue) : [])],
  ["properties", (file, files) => files.properties(file)],
  ["links", (file, files) => files.links(file).all],
  ["embeds", (file, files) => files.links(file).embeds],
  ["backlinks", (file, files) => files.backlinks(file)],
]);

export function fileValue(file: VaultFile): FileValue {
  return { type: "file", file };
}

function tagValue(name: string): Value {
  return { type: "tag", name };
}

function remember<Key, Item>(cache: Map<Key, Item>, key: Key, make: () => Item): Item {
  if (!cache.has(key)) cache.set(key, make());
  return cache.get(key)!;
}

/** The vault as one query sees it: its files, their properties and their links, as values. */
export class Files {
  readonly #byPath = new Map<string, VaultFile>();
  readonly #graph: LinkGraph;
  readonly #types: ReadonlyMap<string, unknown>;
  readonly #links = new Map<VaultFile, { all: LinkValue[]; embeds: LinkValue[] }>();
  readonly #sources = new Map<VaultFile, Set<string>>();
  readonly #nameKeys = new Map<string, string>();

  /** `types` is the `types` of Obsidian's types.json. */
  constructor(files: readonly VaultFile[], graph: LinkGraph, types: object) {
    for (const file of files) this.#byPath.set(file.path, file);
    this.#graph = graph;
    this.#types = new Map(Object.entries(types).map(([name, type]) => [nameKey(name), type]));
  }

  /** `text` is a path or a whole wikilink, read as if it were written in the file `from`. */
  link(text: string, from: string): LinkValue {
    const [, written = text, label] = (text.endsWith("]]") && WIKILINK.exec(text)) || [];
    const target = written.trim();
    if (target === "" || isUrl(target)) return { type: "link", target };
    const found = this.#graph.resolve(target.split("#", 1)[0]!.trim(), from);
    return { type: "link", target, label, file: found && this.#byPath.get(found.path) };
  }

  linkTo(file: VaultFile): LinkValue {
    return { type: "link", target: file.path.replace(/\.md$/, ""), file };
  }

  links(file: VaultFile): { all: LinkValue[]; embeds: LinkValue[] } {
    return remember(this.#links, file, () => {
      const outgoing = this.#graph.outgoing(file.path);
      const all = outgoing.map((link) => this.#valueOf(link));
      return { all, embeds: all.filter((_, index) => outgoing[index]!.embed) };
    });
  }

  #valueOf({ target, subpath = "", label, path = "" }: OutgoingLink): LinkValue {
    return { type: "link", target: target + subpath, label, file: this.#byPath.get(path) };
  }

  /** The paths of the other files that link to this one. */
  sources(file: VaultFile): ReadonlySet<string> {
    return remember(this.#sources, file, () => new Set(this.#graph.linksTo(file.path)));
  }

  backlinks(file: VaultFile): LinkValue[] {
    const sources = [...this.sources(file)].map((path) => this.#byPath.get(path));
    return sources.filter((source) => source !== undefined).map((source) => this.linkTo(source));
  }

  /** A property's name as this file spells it: names ignore letter case. */
  propertyName(file: VaultFile, name: string): string | undefined {
    if (file.kind !== "note") return undefined;
    if (Object.hasOwn(file.properties, name)) return name;
    const wanted = this.#key(name);
    return Object.keys(file.properties).find((key) => this.#key(key) === wanted);
  }

  #key(name: string): string {
    return remember(this.#nameKeys, name, () => nameKey(name));
  }

  property(file: VaultFile, wanted: string): Value {
    const name = this.propertyName(file, wanted);
    if (name === undefined || file.kind !== "note") return null;
    if (this.#key(name) === "tags") {
      return file.parsed.tags.filter((tag) => tag.place === "frontmatter").map((tag) => tagValue(tag.name));
    }
    return this.#fromYaml(file.properties[name], this.#types.get(this.#key(name)), file.path, 0);
  }

  properties(file: VaultFile): ObjectValue {
    const names = file.kind === "note" ? Object.keys(file.properties) : [];
    return { type: "object", entries: new Map(names.map((name) => [name.normalize(), this.property(file, name)])) };
  }

  #fromYaml(data: unknown, type: unknown, from: string, depth: number): Value {
    // A YAML alias can make a value hold itself.
    if (depth >= MAX_NESTING) throw new ValueFault(`A property is nested more than ${MAX_NESTING} deep`);
    if (typeof data === "string") return this.#fromText(data.normalize(), type, from);
    if (typeof data === "number" && (type === "date" || type === "datetime")) {
      return parseLooseDate(String(data)) ?? data;
    }
    if (typeof data === "number" || typeof data === "boolean") return data;
    if (typeof data !== "object" || data === null) return null;
    if (Array.isArray(data)) return data.map((item) => this.#fromYaml(item, type, from, depth + 1));
    const entries = Object.entries(data).map(
      ([key, item]) => [key.normalize(), this.#fromYaml(item, undefined, from, depth + 1)] as const,
    );
    return { type: "object", entries: new Map(entries) };
  }

  #fromText(text: string, type: unknown, from: string): Value {
    if (text.startsWith("[[") && WIKILINK.test(text)) return this.link(text, from);
    switch (type) {
      case "text":
      case "aliases":
        return text;
      case "number":
        return text === "" ? null : (numberIn(text) ?? text);
      case "checkbox":
        return text === "true" || (text === "false" ? false : text);
      case "date":
      case "datetime":
        return text === "" ? null : (parseLooseDate(text) ?? text);
      default:
        return parseDate(text) ?? text;
    }
  }
}
