import { countWhile } from "../../base/collections.ts";
import { itemFieldsOf } from "../../markdown/inline-fields.ts";
import { lineStart } from "../../markdown/lines.ts";
import { type ListItem, listItemsOf, looseTagsOf } from "../../markdown/list-items.ts";
import type { ParsedNote } from "../../markdown/types.ts";
import { gather, headingInLink, linksOf, oneOrAll } from "./literals.ts";
import type { Fields, Link, Site, Value } from "./values.ts";

/** The note that an item is in. */
interface Home {
  readonly parsed: ParsedNote;
  readonly link: Link;
  readonly site: Site;
}

type Getters = ReadonlyMap<string, (item: Item) => Value | undefined>;

const isDone = ({ source: { mark } }: Item): boolean => mark === "x" || mark === "X";
const isTask = ({ source }: Item): boolean => source.mark !== undefined;

function isAllDone(item: Item): boolean {
  return (isDone(item) || !isTask(item)) && item.children.every(isAllDone);
}

function sectionOf({ source, home: { parsed, link } }: Item): Link {
  const heading = parsed.headings[countWhile(parsed.headings, ({ start }) => start <= source.start) - 1];
  return heading ? link.with({ kind: "header", subpath: headingInLink(heading.text) }) : link;
}

function blockIdOf({ source, home: { parsed } }: Item): string | undefined {
  const block = parsed.blocks[countWhile(parsed.blocks, ({ idSpan }) => idSpan.end <= source.end) - 1];
  return block && block.idSpan.start >= source.start ? block.id : undefined;
}

function outlinksOf({ source, home: { parsed, site } }: Item): Link[] {
  const before = (offset: number): number => countWhile(parsed.links, ({ start }) => start < offset);
  return linksOf(
    parsed.links.slice(before(source.start), before(source.end)),
    {
      ...site,
      keepsSpelling: true,
    },
    true,
  );
}

function positionOf({ source, home: { parsed } }: Item): Fields {
  const at = (line: number, offset: number): Fields =>
    new Map(Object.entries({ line: line - 1, col: offset - lineStart(parsed.text, offset), offset }));
  return new Map(
    Object.entries({ start: at(source.line, source.start), end: at(source.lastLine, source.end) }),
  );
}

/** Dataview counts lines from 0. */
const ITEM_FIELDS: Getters = new Map(
  Object.entries<(item: Item) => Value | undefined>({
    symbol: ({ source }) => source.marker,
    link: (item) => {
      const subpath = blockIdOf(item);
      return subpath ? item.home.link.with({ kind: "block", subpath }) : sectionOf(item);
    },
    section: sectionOf,
    text: ({ source }) => source.text.normalize(),
    tags: ({ source }) => looseTagsOf(source).map((tag) => tag.normalize()),
    line: ({ source }) => source.line - 1,
    lineCount: ({ source }) => source.lastLine - source.line + 1,
    list: ({ source }) => (source.listLine ?? 0) - 1,
    outlinks: outlinksOf,
    path: ({ home }) => home.site.from,
    children: ({ children }) => children,
    task: isTask,
    annotated: ({ inline }) => inline.size > 0,
    position: positionOf,
    subtasks: ({ children }) => children,
    real: isTask,
    header: sectionOf,
    parent: ({ source: { parent } }) => parent && parent.line - 1,
    blockId: blockIdOf,
  }),
);

/** The first value of the first of these fields that a task has. */
function firstOf(...keys: string[]): (item: Item) => Value | undefined {
  return ({ inline }) => keys.map((key) => inline.get(key)).find(Boolean)?.[0] || undefined;
}

const TASK_FIELDS: Getters = new Map([
  ...ITEM_FIELDS,
  ...Object.entries<(item: Item) => Value | undefined>({
    status: ({ source }) => source.mark,
    checked: ({ source }) => source.mark !== " ",
    completed: isDone,
    fullyCompleted: isAllDone,
    created: firstOf("created", "ctime", "cday"),
    due: firstOf("due", "duetime", "dueday"),
    completion: firstOf("completed", "completion", "comptime", "compday"),
    start: firstOf("start"),
    scheduled: firstOf("scheduled"),
  }),
]);

/** A bullet or a task. Each field is worked out when first read, and then kept. */
export class Item implements Fields {
  readonly source: ListItem;
  readonly home: Home;
  readonly children: Item[] = [];
  readonly #getters: Getters;
  #known: Map<string, Value> | undefined;
  #inline: Map<string, Value[]> | undefined;

  constructor(source: ListItem, home: Home) {
    this.source = source;
    this.home = home;
    this.#getters = source.mark === undefined ? ITEM_FIELDS : TASK_FIELDS;
  }

  get inline(): ReadonlyMap<string, readonly Value[]> {
    return (this.#inline ??= gather(itemFieldsOf(this.source), this.home.site));
  }

  get(key: string): Value | undefined {
    const implicit = this.#known?.get(key) ?? this.#getters.get(key)?.(this);
    if (implicit !== undefined) {
      if (typeof implicit !== "boolean" && !this.#known?.has(key))
        (this.#known ??= new Map()).set(key, implicit);
      return implicit;
    }
    const values = this.inline.get(key);
    return values && oneOrAll(values);
  }

  keys(): string[] {
    const keys = new Set([...this.#getters.keys(), ...this.inline.keys()]);
    return [...keys].filter((key) => this.get(key) !== undefined);
  }

  /** The fields that are written on it. */
  written(): [string, Value][] {
    return [...this.inline].map(([key, values]) => [key, oneOrAll(values)]);
  }
}

export function itemsOf(parsed: ParsedNote, link: Link, site: Site): Item[] {
  const home = { parsed, link, site };
  const items = new Map<ListItem | undefined, Item>();
  for (const source of listItemsOf(parsed)) {
    const item = new Item(source, home);
    items.get(source.parent)?.children.push(item);
    items.set(source, item);
  }
  return [...items.values()];
}
