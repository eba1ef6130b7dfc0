import { DateTime } from "luxon";
import { addItem } from "../../base/collections.ts";
import { dayIn } from "../../base/dates.ts";
import { folderOf } from "../../base/paths.ts";
import { fieldAlias, inlineFieldsOf } from "../../markdown/inline-fields.ts";
import { listItemsOf } from "../../markdown/list-items.ts";
import { parseNote } from "../../markdown/parse.ts";
import { MAY_HOLD_FIELD } from "../../markdown/quick-tests.ts";
import type { Note } from "../../vault/types.ts";
import { MAX_NESTING } from "../budget.ts";
import { type Item, itemsOf } from "./items.ts";
import { dataValue, gather, linksOf, oneOrAll } from "./literals.ts";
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
    if (MAY_HOLD_FIELD.test(text)) {
      const parsed = parseNote(text);
      gather(inlineFieldsOf(parsed, listItemsOf(parsed)), this.#site, written);
    }
    const aliased = new Map<string, Value[]>();
    for (const [key, values] of written) {
      const alias = fieldAlias(key);
      for (const value of alias && !written.has(alias) ? values : []) addItem(aliased, alias, value);
      if (/^(?:date|day)$/i.test(key) && values[0] instanceof DateTime) this.#day ??= values[0];
    }
    const named = dayIn(title);
    if (named) this.#day ??= DateTime.fromISO(named);
    return (this.#fields = new Map([...written, ...aliased].map(([key, values]) => [key, oneOrAll(values)])));
  }
}

function withParents(tag: string): string[] {
  const levels = tag.split("/", MAX_NESTING);
  return [tag, ...levels.map((_, up) => levels.slice(0, levels.length - up).join("/"))];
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

export class FileFields implements Fields {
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
