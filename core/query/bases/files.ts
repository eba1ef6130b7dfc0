import { getOrAdd, memo } from "../../base/collections.ts";
import { extensionOf, folderOf, nameKey, withoutNoteExtension } from "../../base/paths.ts";
import type { LinkGraph } from "../../links/graph.ts";
import { wholeWikilink } from "../../markdown/link-text.ts";
import type { VaultFile } from "../../vault/types.ts";
import { dateAt, parseDate, parseLooseDate } from "./dates.ts";
import { ValueFault } from "../faults.ts";
import { MAX_NESTING } from "../budget.ts";
import { numberIn } from "./compare.ts";
import { type FileValue, isUrl, type LinkValue, type ObjectValue, type Value } from "./values.ts";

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
  ["links", (file, files) => files.links(file)],
  ["embeds", (file, files) => files.links(file, true)],
  ["backlinks", (file, files) => files.backlinks(file)],
]);

export function fileValue(file: VaultFile): FileValue {
  return { type: "file", file };
}

export function linkTo(path: string): LinkValue {
  return { type: "link", target: withoutNoteExtension(path), path };
}

function tagValue(name: string): Value {
  return { type: "tag", name };
}

/** The vault as one query sees it: its files, their properties and their links, as values. */
export class Files {
  /** The properties that some note was asked for in vain. */
  readonly missed = new Set<string>();
  readonly #files: readonly VaultFile[];
  #byPath: Map<string, VaultFile> | undefined;
  readonly #graph: LinkGraph;
  readonly #types: ReadonlyMap<string, unknown>;
  readonly #sources = new Map<string, Set<string>>();
  readonly #key = memo(nameKey);

  /** `types` is the `types` of Obsidian's types.json. */
  constructor(files: readonly VaultFile[], graph: LinkGraph, types: object) {
    this.#files = files;
    this.#graph = graph;
    this.#types = new Map(Object.entries(types).map(([name, type]) => [nameKey(name), type]));
  }

  /** `text` is a path or a whole wikilink, read as if it were written in the file `from`. */
  link(text: string, from: string): LinkValue {
    const link = wholeWikilink(text);
    const target = link ? link.target + (link.subpath ?? "") : text.trim();
    if (target === "" || isUrl(target)) return { type: "link", target };
    const path = this.#graph.pathOf(target.split("#", 1)[0]!.trim(), from);
    return { type: "link", target, label: link?.label, path };
  }

  links(file: VaultFile, onlyEmbeds = false): LinkValue[] {
    const links: LinkValue[] = [];
    this.#graph.forEachOutgoing(file.path, ({ target, label, embed }, path) => {
      if (embed || !onlyEmbeds) links.push({ type: "link", target, label, path });
    });
    return links;
  }

  /** The file that a link leads to. */
  follow({ path }: LinkValue): VaultFile | undefined {
    if (path === undefined) return undefined;
    return (this.#byPath ??= new Map(this.#files.map((file) => [file.path, file]))).get(path);
  }

  /** The paths of the other files that link to this one. */
  sources(path: string): ReadonlySet<string> {
    return getOrAdd(this.#sources, path, () => new Set(this.#graph.linksTo(path, true)));
  }

  backlinks(file: VaultFile): LinkValue[] {
    return [...this.sources(file.path)].map(linkTo);
  }

  /** A property's name as this file spells it: names ignore letter case. */
  propertyName(file: VaultFile, name: string): string | undefined {
    if (file.kind !== "note") return undefined;
    if (Object.hasOwn(file.properties, name)) return name;
    const wanted = this.#key(name);
    const found = Object.keys(file.properties).find((key) => this.#key(key) === wanted);
    if (found === undefined) this.missed.add(name);
    return found;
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
    return {
      type: "object",
      entries: new Map(names.map((name) => [name.normalize(), this.property(file, name)])),
    };
  }

  /** A value that a base writes out in YAML. */
  literal(data: unknown): Value {
    return this.#fromYaml(data, undefined, "", 0);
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
    if (text.startsWith("[[") && wholeWikilink(text)) return this.link(text, from);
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
