import { DateTime, Duration } from "luxon";
import { nameOf } from "../../base/paths.ts";
import { CHARACTERS_PER_STEP, checkSize, MAX_NESTING, tooLarge, WorkBudget } from "../budget.ts";

/** An object's fields. A Map is one; a page works its own out when asked. */
export interface Fields {
  get(key: string): Value | undefined;
  keys(): Iterable<string>;
}

export type Lambda = (...args: Value[]) => Value;

/** By the names that `typeof()` gives. Values of different types are in the order of these names. */
export interface Types {
  array: readonly Value[];
  boolean: boolean;
  date: DateTime;
  duration: Duration;
  function: Lambda;
  link: Link;
  null: null;
  number: number;
  object: Fields;
  string: string;
  widget: ExternalLink;
}

export type Value =
  | readonly Value[]
  | boolean
  | DateTime
  | Duration
  | Lambda
  | Link
  | null
  | number
  | Fields
  | string
  | ExternalLink;

/** The vault's files by name. `generation` goes up when one comes or goes, which can redirect any link. */
export interface Names {
  readonly generation: number;
  pathOf(target: string, from: string): string | undefined;
}

/** Where a link is written. */
export interface Site {
  readonly names: Names;
  readonly from: string;
  /** Dataview shows the links of a query or of a list item as written, and all others by their file's path. */
  readonly keepsSpelling?: boolean;
}

export interface LinkParts {
  readonly target: string;
  readonly kind?: "header" | "block";
  readonly subpath?: string;
  readonly display?: string;
  readonly embed?: boolean;
}

export class Link {
  readonly parts: LinkParts;
  readonly #site: Site;
  #file: string | undefined;
  #generation = -1;

  constructor(parts: LinkParts, site: Site) {
    this.parts = parts;
    this.#site = site;
  }

  /** The path of the file that it leads to. */
  get file(): string | undefined {
    const { names, from } = this.#site;
    if (this.#generation !== names.generation) {
      this.#file = names.pathOf(this.parts.target, from);
      this.#generation = names.generation;
    }
    return this.#file;
  }

  get path(): string {
    return this.#site.keepsSpelling ? this.parts.target : (this.file ?? this.parts.target);
  }

  /** What it shows when it has no text of its own. */
  get title(): string {
    const { kind, subpath } = this.parts;
    return nameOf(this.path).replace(/\.md$/, "") + (kind ? ` > ${subpath}` : "");
  }

  with(changes: Partial<LinkParts>): Link {
    return new Link({ ...this.parts, ...changes }, this.#site);
  }

  markdown(label: string | undefined): string {
    const { kind, subpath, embed } = this.parts;
    const inside = kind ? `${this.path}#${kind === "block" ? "^" : ""}${subpath}` : this.path;
    return `${embed ? "!" : ""}[[${inside.replaceAll("|", "\\|")}${label === undefined ? "" : `|${label}`}]]`;
  }
}

export class ExternalLink {
  readonly markdown: string;

  constructor(url: string, label: string) {
    this.markdown = `[${label}](${url})`;
  }
}

/** Fields that hide those of the same name below them. */
export class Layered implements Fields {
  readonly #top: Fields;
  readonly #below: Fields;

  constructor(top: Fields, below: Fields) {
    this.#top = top;
    this.#below = below;
  }

  get(key: string): Value | undefined {
    const value = this.#top.get(key);
    return value === undefined ? this.#below.get(key) : value;
  }

  keys(): Iterable<string> {
    return new Set([...this.#below.keys(), ...this.#top.keys()]);
  }
}

/** One field, at a fraction of a Map's cost. */
export class OneField implements Fields {
  readonly #key: string;
  readonly #value: Value;

  constructor(key: string, value: Value) {
    this.#key = key;
    this.#value = value;
  }

  get(key: string): Value | undefined {
    return key === this.#key ? this.#value : undefined;
  }

  keys(): string[] {
    return [this.#key];
  }
}

export function entriesOf(fields: Fields): [string, Value][] {
  return Array.from(fields.keys(), (key) => [key, fields.get(key) ?? null]);
}

export function typeOf(value: Value): keyof Types {
  if (typeof value !== "object") return typeof value as keyof Types;
  if (value === null) return "null";
  if (Array.isArray(value)) return "array";
  if (value instanceof Link) return "link";
  if (value instanceof DateTime) return "date";
  if (value instanceof Duration) return "duration";
  return value instanceof ExternalLink ? "widget" : "object";
}

export function is<Type extends keyof Types>(value: Value, type: Type): value is Types[Type] {
  return typeOf(value) === type;
}

export function isTruthy(value: Value): boolean {
  if (typeof value !== "object" || value === null) return Number.isNaN(value) || Boolean(value);
  if (is(value, "array")) return value.length > 0;
  if (value instanceof Link) return value.path !== "";
  if (value instanceof DateTime || value instanceof Duration) return value.toMillis() !== 0;
  return value instanceof ExternalLink || !value.keys()[Symbol.iterator]().next().done;
}

/** Carries over between units, so that 90 minutes are an hour and a half. */
export function carried(duration: Duration): Duration {
  return duration.shiftToAll().normalize();
}

export function durationText(duration: Duration): string {
  const units = Object.entries(carried(duration).toObject()).filter(([, amount]) => amount !== 0);
  return Duration.fromObject(Object.fromEntries(units)).toHuman();
}

/** The plugin's settings that bear on a result. */
export interface Settings {
  readonly renderNullAs: string;
  readonly defaultDateFormat: string;
  readonly defaultDateTimeFormat: string;
  readonly tableIdColumnName: string;
}

/** Nothing else runs while one expression is worked out for one row. */
const STEPS_PER_ROW = 3_000_000;
/** What a call of Luxon costs. */
export const DATE_STEPS = 50;

/** One query's work, and the passes over values that are paid from it. */
export class Work extends WorkBudget {
  readonly settings: Settings;
  #inRow = 0;

  constructor(fileCount: number, settings: Settings) {
    super(fileCount, "The query needs too much work. Narrow FROM, or put WHERE before FLATTEN.");
    this.settings = settings;
  }

  nextRow(): void {
    this.#inRow = 0;
  }

  override spend(steps: number): void {
    super.spend(steps);
    if ((this.#inRow += steps) > STEPS_PER_ROW) {
      throw tooLarge("One row needs too much work. Make the groups smaller, or nest fewer list functions.");
    }
  }

  /** Pays for a text or a list that is about to be built. */
  reserve(size: number): void {
    checkSize(size);
    this.spend(size / CHARACTERS_PER_STEP);
  }

  /** Pays for a step into a list or an object. */
  enter(depth: number): void {
    if (depth > MAX_NESTING) throw tooLarge(`A value is nested more than ${MAX_NESTING} deep.`);
    this.spend(2);
  }

  /** As in Dataview, one moment in two zones is unequal, and so is one length in different units. */
  compare(left: Value, right: Value, depth = 0): number {
    this.enter(depth);
    if (left === right) return 0;
    if (left === null || right === null) return left === null ? -1 : 1;
    const [type, other] = [typeOf(left), typeOf(right)];
    if (type !== other) return type < other ? -1 : 1;
    switch (type) {
      case "string":
        this.spend(Math.min((left as string).length, (right as string).length) / CHARACTERS_PER_STEP);
        return (left as string).localeCompare(right as string);
      case "number":
      case "boolean":
        return left < right ? -1 : 1;
      case "date":
      case "duration": {
        const [a, b] = [left as Duration, right as Duration];
        return a.toMillis() - b.toMillis() || (a.equals(b) ? 0 : 1);
      }
      case "link":
        return compareLinks(left as Link, right as Link);
      case "array":
        return this.#compareLists(left as Value[], right as Value[], depth);
      case "object":
        return this.#compareFields(left as Fields, right as Fields, depth);
      default:
        return 0;
    }
  }

  #compareLists(left: readonly Value[], right: readonly Value[], depth: number): number {
    for (let index = 0; index < left.length && index < right.length; index++) {
      const order = this.compare(left[index]!, right[index]!, depth + 1);
      if (order !== 0) return order;
    }
    return left.length - right.length;
  }

  #compareFields(left: Fields, right: Fields, depth: number): number {
    const [keys, others] = [[...left.keys()].sort(), [...right.keys()].sort()];
    this.spend(keys.length + others.length);
    let order = this.#compareLists(keys, others, depth);
    for (const key of keys) order ||= this.compare(left.get(key) ?? null, right.get(key) ?? null, depth + 1);
    return order;
  }

  /** What `string()` gives. */
  text(value: Value, depth = 0): string {
    this.enter(depth);
    if (value === null) return this.settings.renderNullAs;
    if (typeof value === "function") return "<function>";
    if (typeof value !== "object") return String(value);
    if (value instanceof Link) return value.markdown(value.parts.display || value.title);
    if (value instanceof ExternalLink) return value.markdown;
    if (is(value, "array")) {
      const items = this.join(value, ", ", (item) => this.text(item, depth + 1));
      return depth > 0 ? `[${items}]` : items;
    }
    this.spend(DATE_STEPS);
    if (value instanceof Duration) return durationText(value);
    if (value instanceof DateTime) {
      const hasTime = value.hour + value.minute + value.second > 0;
      return value.toFormat(this.settings[hasTime ? "defaultDateTimeFormat" : "defaultDateFormat"]);
    }
    return `{ ${this.join(entriesOf(value), ", ", ([key, item]) => `${key}: ${this.text(item, depth + 1)}`)} }`;
  }

  join<Item>(items: readonly Item[], separator: string, textOf: (item: Item) => string): string {
    let size = 0;
    const parts = items.map((item) => {
      const part = textOf(item);
      checkSize((size += part.length + separator.length));
      return part;
    });
    this.reserve(size);
    return parts.join(separator);
  }
}

function compareLinks(left: Link, right: Link): number {
  const [a, b] = [left.parts, right.parts];
  const [path, other] = [left.file ?? a.target, right.file ?? b.target];
  return (
    (path === other ? 0 : path.localeCompare(other)) ||
    (a.kind ?? "file").localeCompare(b.kind ?? "file") ||
    (a.subpath ?? "").localeCompare(b.subpath ?? "")
  );
}
