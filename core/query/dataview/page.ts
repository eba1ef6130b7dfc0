import { DateTime } from "luxon";
import { countWhile } from "../../base/collections.ts";
import { folderOf } from "../../base/paths.ts";
import { fieldAlias, type InlineField, inlineFieldsOf, itemFieldsOf } from "../../markdown/inline-fields.ts";
import { lineStart } from "../../markdown/lines.ts";
import { type ListItem, listItemsOf, looseTagsOf } from "../../markdown/list-items.ts";
import { parseNote } from "../../markdown/parse.ts";
import type { Link as WrittenLink, ParsedNote } from "../../markdown/types.ts";
import type { Note } from "../../vault/types.ts";
import { dataValue, headingKey, inlineValue, linkParts } from "./literals.ts";
import { type Fields, Layered, Link, type Names, type Site, type Value } from "./values.ts";

/** What a page knows of the others. */
export interface Neighbours extends Names {
  readonly starred: ReadonlySet<string>;
  linkingTo(path: string): readonly Page[];
}

/** A note as Dataview sees it. Each part is worked out when first read, and then kept. */
export class Page implements Fields {
  readonly note: Note;
  readonly link: Link;
  readonly outlinks: readonly Link[];
  /** With `#`, as written. */
  readonly exactTags: readonly string[];
  /** With each tag's parents. */
  readonly tags: readonly string[];
  readonly neighbours: Neighbours;
  readonly #site: Site;
  #file: FileFields | undefined;
  #fields: Map<string, Value> | undefined;
  #day: DateTime | undefined;
  #items: Item[] | undefined;
  #taskRows: Fields[] | undefined;

  constructor(note: Note, neighbours: Neighbours) {
    this.note = note;
    this.neighbours = neighbours;
    this.#site = { names: neighbours, from: note.path };
    this.link = new Link({ target: note.path }, this.#site);
    // A parse of its own is dropped at once, where `note.parsed` would keep every span of every note.
    const { links, tags } = parseNote(note.text);
    this.outlinks = linksOf(links, this.#site);
    const names = tags.filter(({ place }) => place !== "frontmatter").map(({ name }) => name);
    const listed = wordsOf(note, /^tags?$/i, (text) => text.split(/[,\s]+/));
    this.exactTags = [...new Set([...names, ...listed].map((name) => name.normalize().replace(/^#?/, "#")))];
    this.tags = [...new Set(this.exactTags.flatMap(withParents))];
  }

  get(key: string): Value | undefined {
    return key === "file" ? (this.#file ??= new FileFields(this)) : this.#ownFields().get(key);
  }

  keys(): Iterable<string> {
    return new Set(["file", ...this.#ownFields().keys()]);
  }

  get day(): DateTime | undefined {
    this.#ownFields();
    return this.#day;
  }

  get items(): readonly Item[] {
    return (this.#items ??= itemsOf(parseNote(this.note.text), this.link, this.#site));
  }

  /** Its tasks, each with the page's fields that it lacks. */
  get taskRows(): readonly Fields[] {
    return (this.#taskRows ??= this.items.flatMap((item) =>
      item.get("task") ? new Layered(item, this) : [],
    ));
  }

  #ownFields(): Map<string, Value> {
    if (this.#fields) return this.#fields;
    const { text, properties, title } = this.note;
    const written = new Map<string, Value[]>();
    for (const [key, data] of Object.entries(properties))
      written.set(key.normalize(), [dataValue(data, this.#site)]);
    // The date signs of a plain bullet are fields too, and need no colons.
    if (/::|[➕🛫⏳⌛📅📆🗓✅]/u.test(text)) {
      const parsed = parseNote(text);
      gather(inlineFieldsOf(parsed, listItemsOf(parsed)), this.#site, written);
    }
    const aliased = new Map<string, Value[]>();
    for (const [key, values] of written) {
      const alias = fieldAlias(key);
      if (alias && !written.has(alias)) aliased.set(alias, aliased.get(alias)?.concat(values) ?? values);
      if (!/^(?:date|day)$/i.test(key)) continue;
      if (values[0] instanceof DateTime) this.#day ??= values[0];
    }
    this.#day ??= dayIn(title);
    return (this.#fields = new Map([...written, ...aliased].map(([key, values]) => [key, oneOrAll(values)])));
  }
}

function gather(
  fields: readonly InlineField[],
  site: Site,
  into = new Map<string, Value[]>(),
): Map<string, Value[]> {
  for (const field of fields) {
    const [key, value] = [field.key.normalize(), inlineValue(field.value, site)];
    if (!into.get(key)?.push(value)) into.set(key, [value]);
  }
  return into;
}

function oneOrAll(values: readonly Value[]): Value {
  return values.length === 1 ? values[0]! : values;
}

function dayIn(title: string): DateTime | undefined {
  const match = /(\d{4})-(\d\d)-(\d\d)/.exec(title) ?? /(\d{4})(\d\d)(\d\d)/.exec(title);
  const day = match && DateTime.local(Number(match[1]), Number(match[2]), Number(match[3]));
  return day?.isValid ? day : undefined;
}

function withParents(tag: string): string[] {
  const parents = [tag];
  for (let end = tag.lastIndexOf("/"); end > 0; end = tag.lastIndexOf("/", end - 1))
    parents.push(tag.slice(0, end));
  return parents;
}

/** The words in the properties whose name fits. */
function wordsOf(
  { properties }: Note,
  name: RegExp,
  split: (text: string, isItem: boolean) => string[],
): string[] {
  return Object.keys(properties)
    .filter((key) => name.test(key))
    .flatMap((key) =>
      [properties[key]]
        .flat(2)
        .filter((word) => typeof word === "string" || typeof word === "number")
        .flatMap((word) => split(String(word), Array.isArray(properties[key]))),
    )
    .map((word) => word.trim())
    .filter(Boolean);
}

/** In the order of Obsidian's cache: those of the properties, plain links, and then embeds. */
function linksOf(links: readonly WrittenLink[], site: Site): Link[] {
  const isEmbed = ({ embed, property }: WrittenLink): boolean => embed && property === undefined;
  return [...links.filter((link) => !isEmbed(link)), ...links.filter(isEmbed)].map((link) => {
    const text = link.target + (link.subpath ?? "");
    const display = link.label ?? text.split("#").filter(Boolean).join(" > ");
    return new Link({ ...linkParts(text), display, embed: isEmbed(link) }, site);
  });
}

const createdOf = ({ note }: Page): DateTime =>
  DateTime.fromMillis(Math.round(note.birthtimeMs || note.mtimeMs));
const modifiedOf = ({ note }: Page): DateTime => DateTime.fromMillis(Math.round(note.mtimeMs));

const FILE_FIELDS = new Map(
  Object.entries<(page: Page) => Value | undefined>({
    path: ({ note }) => note.path,
    folder: ({ note }) => folderOf(note.path),
    name: ({ note }) => note.title,
    link: ({ link }) => link,
    outlinks: ({ outlinks }) => outlinks,
    inlinks: ({ neighbours, note }) => neighbours.linkingTo(note.path).map(({ link }) => link),
    etags: ({ exactTags }) => exactTags,
    tags: ({ tags }) => tags,
    aliases: ({ note }) => [
      ...new Set(wordsOf(note, /^alias(?:es)?$/i, (text, isItem) => (isItem ? [text] : text.split(",")))),
    ],
    lists: ({ items }) => items,
    tasks: ({ items }) => items.filter((item) => item.get("task")),
    ctime: createdOf,
    cday: (page) => createdOf(page).startOf("day"),
    mtime: modifiedOf,
    mday: (page) => modifiedOf(page).startOf("day"),
    size: ({ note }) => note.size,
    starred: ({ neighbours, note }) => neighbours.starred.has(note.path),
    frontmatter: ({ note }) => dataValue(note.properties, undefined),
    ext: () => "md",
    day: ({ day }) => day,
  }),
);

class FileFields implements Fields {
  readonly #page: Page;
  readonly #known = new Map<string, Value | undefined>();

  constructor(page: Page) {
    this.#page = page;
  }

  get(key: string): Value | undefined {
    let value = this.#known.get(key);
    if (value !== undefined) return value;
    value = FILE_FIELDS.get(key)?.(this.#page);
    // These two change while the note does not.
    if (value !== undefined && key !== "inlinks" && key !== "starred") this.#known.set(key, value);
    return value;
  }

  keys(): string[] {
    return [...FILE_FIELDS.keys()].filter((key) => key !== "day" || this.#page.day);
  }
}

/** A list item's fields. */
export class Item extends Map<string, Value> {
  /** The names of those that are written on it. */
  written: readonly string[] = [];
}

/** A task's dates, each with the fields that can give it. */
const TASK_DATES = Object.entries({
  created: ["created", "ctime", "cday"],
  due: ["due", "duetime", "dueday"],
  completion: ["completed", "completion", "comptime", "compday"],
  start: ["start"],
  scheduled: ["scheduled"],
});

/** Dataview counts lines from 0. */
function itemsOf(parsed: ParsedNote, pageLink: Link, site: Site): Item[] {
  const listed = listItemsOf(parsed);
  if (listed.length === 0) return [];
  const { text, headings, links } = parsed;
  const ids = new Map(parsed.blocks.map(({ id, idSpan }) => [parsed.lineAt(idSpan.start), id]));
  const sections = headings.map((heading) =>
    pageLink.with({ kind: "header", subpath: headingKey(heading.text) }),
  );
  const position = (line: number, offset: number): Value =>
    new Map(Object.entries({ line: line - 1, col: offset - lineStart(text, offset), offset }));
  const items = new Map<ListItem, Item>();
  for (const source of listed) {
    const { line, lastLine, start, end, mark, parent } = source;
    const section = sections[countWhile(headings, (heading) => heading.start <= start) - 1] ?? pageLink;
    const blockId = ids.get(lastLine);
    const before = (offset: number): number => countWhile(links, (link) => link.start < offset);
    const fields = gather(itemFieldsOf(source), site);
    const children: Item[] = [];
    const item = new Item(
      Object.entries<Value>({
        symbol: source.marker,
        link: blockId ? pageLink.with({ kind: "block", subpath: blockId }) : section,
        section,
        text: source.text.normalize(),
        tags: looseTagsOf(source),
        line: line - 1,
        lineCount: lastLine - line + 1,
        list: (source.listLine ?? 0) - 1,
        outlinks: linksOf(links.slice(before(start), before(end)), { ...site, keepsSpelling: true }),
        path: site.from,
        children,
        task: mark !== undefined,
        annotated: fields.size > 0,
        position: new Map(Object.entries({ start: position(line, start), end: position(lastLine, end) })),
        subtasks: children,
        real: mark !== undefined,
        header: section,
      }),
    );
    if (parent) (items.get(parent)!.get("children") as Item[]).push(item.set("parent", parent.line - 1));
    if (blockId) item.set("blockId", blockId);
    item.written = [...fields.keys()].filter((key) => !item.has(key));
    for (const key of item.written) item.set(key, oneOrAll(fields.get(key)!));
    items.set(source, item);
    if (mark === undefined) continue;

    const isDone = mark === "x" || mark === "X";
    item
      .set("status", mark)
      .set("checked", mark !== " ")
      .set("completed", isDone)
      .set("fullyCompleted", isDone);
    for (const [name, keys] of TASK_DATES) {
      const value = keys.map((key) => fields.get(key)).find(Boolean)?.[0];
      if (value) item.set(name, value);
    }
    for (let above = parent; above && !isDone; above = above.parent) {
      if (above.mark !== undefined) items.get(above)!.set("fullyCompleted", false);
    }
  }
  return [...items.values()];
}
