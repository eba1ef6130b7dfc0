import { DateTime } from "luxon";
import { addItem } from "../../base/collections.ts";
import { dayIn } from "../../base/dates.ts";
import { folderOf } from "../../base/paths.ts";
import { markdownStart } from "../../markdown/head.ts";
import { fieldAlias, inlineFieldsOf } from "../../markdown/inline-fields.ts";
import { bodyTags } from "../../markdown/inline.ts";
import { listItemsOf } from "../../markdown/list-items.ts";
import { parseNote } from "../../markdown/parse.ts";
import { MAY_HOLD_FIELD, MAY_HOLD_TASK } from "../../markdown/quick-tests.ts";
import { compact, NONE } from "../../markdown/spans.ts";
import { withoutHash } from "../../markdown/tag-names.ts";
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
  readonly neighbours: Neighbours;
  #link: Link | undefined;
  #outlinks: readonly Link[] | undefined;
  #exactTags: readonly string[] | undefined;
  #tags: readonly string[] | undefined;
  #file: FileFields | undefined;
  #fields: Map<string, Value> | undefined;
  #hasOnlyProperties: boolean | undefined;
  #day: DateTime | undefined;
  #items: Item[] | undefined;
  #taskRows: Fields[] | undefined;

  constructor(note: Note, neighbours: Neighbours) {
    this.note = note;
    this.neighbours = neighbours;
  }

  get link(): Link {
    return (this.#link ??= new Link({ target: this.note.path }, this.#site));
  }

  /** A parse of its own is dropped at once, where `note.parsed` would keep every span of every note. */
  get outlinks(): readonly Link[] {
    return (this.#outlinks ??= linksOf(parseNote(this.note).links, this.#site));
  }

  /** With `#`, as written. */
  get exactTags(): readonly string[] {
    if (this.#exactTags) return this.#exactTags;
    const { text, frontmatter } = this.note.parsed;
    const names = bodyTags(text, markdownStart(text, frontmatter)).map(({ name }) => name);
    const listed = wordsOf(this.note, /^tags?$/i, (words) => words.split(/[,\s]+/));
    const tags = [...names, ...listed].map((name) => `#${withoutHash(name.normalize())}`);
    return (this.#exactTags = compact([...new Set(tags)]));
  }

  /** With each tag's parents. */
  get tags(): readonly string[] {
    const { exactTags } = this;
    return (this.#tags ??= exactTags.some((tag) => tag.includes("/"))
      ? [...new Set(exactTags.flatMap(withParents))]
      : exactTags);
  }

  get #site(): Site {
    return { names: this.neighbours, from: this.note.path };
  }

  get(key: string): Value | undefined {
    if (key === "file") return (this.#file ??= new FileFields(this));
    // A query mostly asks every page for a field that few have, or that is a word. That needs no map to be kept.
    if (!this.#fields && (this.#hasOnlyProperties ??= hasOnlyProperties(this.note))) {
      const { properties } = this.note;
      const value = Object.hasOwn(properties, key) ? dataValue(properties[key], this.#site) : undefined;
      if (typeof value !== "object" || value === null) return value;
    }
    return this.#ownFields().get(key);
  }

  keys(): Iterable<string> {
    return new Set(["file", ...this.#ownFields().keys()]);
  }

  get day(): DateTime | undefined {
    this.#ownFields();
    return this.#day;
  }

  get items(): readonly Item[] {
    return (this.#items ??= itemsOf(parseNote(this.note), this.link, this.#site));
  }

  get tasks(): readonly Item[] {
    const mayHaveAny = this.#items !== undefined || MAY_HOLD_TASK.test(this.note.text);
    return mayHaveAny ? this.items.filter((item) => item.get("task")) : NONE;
  }

  /** Its tasks, each with the page's fields that it lacks. */
  get taskRows(): readonly Fields[] {
    return (this.#taskRows ??= this.tasks.map((task) => new Layered(task, this)));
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

/** Whether its fields are its properties, each under one name. */
function hasOnlyProperties({ text, properties }: Note): boolean {
  return (
    !MAY_HOLD_FIELD.test(text) && Object.keys(properties).every((key) => fieldAlias(key.normalize()) === key)
  );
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
    tasks: ({ tasks }) => tasks,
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

/** The fields that are worth keeping. The others are quick, kept by the page, or change while the note does not. */
const COSTLY = new Set(["aliases", "tasks", "ctime", "cday", "mtime", "mday", "frontmatter"]);

export class FileFields implements Fields {
  readonly #page: Page;
  #known: Map<string, Value> | undefined;

  constructor(page: Page) {
    this.#page = page;
  }

  get(key: string): Value | undefined {
    let value = this.#known?.get(key);
    if (value !== undefined) return value;
    value = FILE_FIELDS.get(key)?.(this.#page);
    if (value !== undefined && COSTLY.has(key)) (this.#known ??= new Map()).set(key, value);
    return value;
  }

  keys(): string[] {
    return [...FILE_FIELDS.keys()].filter((key) => key !== "day" || this.#page.day);
  }
}
