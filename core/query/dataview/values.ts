import { DateTime, Duration } from "luxon";
import { nameOf } from "../../base/paths.ts";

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
