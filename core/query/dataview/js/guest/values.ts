// Dataview's values as scripts see them: links, their order, and their text.
import { DateTime, Duration } from "luxon";
import { nameOf } from "../../../../base/paths.ts";
import { type Ask, askAny } from "../../../../obsidian/sandbox/guest/host.ts";
import { durationText } from "../../values.ts";
import type { LinkRow, Requests } from "../protocol.ts";
import { Element } from "./dom.ts";

export const ask = askAny as Ask<Requests>;
export const job = ask("job");

export class Link {
  path: string;
  type: LinkRow[1];
  subpath: string | undefined;
  display: string | undefined;
  embed: boolean;

  constructor(
    path: string,
    type: LinkRow[1],
    subpath?: string | null,
    display?: string | null,
    embed = false,
  ) {
    this.path = path;
    this.type = type;
    this.subpath = subpath ?? undefined;
    this.display = display ?? undefined;
    this.embed = embed;
  }

  static file = (path: string, embed?: boolean, display?: string): Link =>
    new Link(path, "file", null, display, embed);
  static header = (path: string, heading: string, embed?: boolean, display?: string): Link =>
    new Link(path, "header", ask("headingInLink", heading), display, embed);
  static block = (path: string, id: string, embed?: boolean, display?: string): Link =>
    new Link(path, "block", id, display, embed);

  equals(other?: Link): boolean {
    return this.path === other?.path && this.type === other.type && this.subpath === other.subpath;
  }

  withPath(path: string): Link {
    return new Link(path, this.type, this.subpath, this.display, this.embed);
  }

  withDisplay(display?: string): Link {
    return Object.assign(this.withPath(this.path), { display });
  }

  withHeader(heading: string): Link {
    return Link.header(this.path, heading, this.embed, this.display);
  }

  toFile(): Link {
    return Link.file(this.path, this.embed, this.display);
  }

  toEmbed(): Link {
    return Object.assign(this.withPath(this.path), { embed: true });
  }

  fileName(): string {
    return nameOf(this.path).replace(/\.md$/, "");
  }

  obsidianLink(): string {
    const part = this.type === "file" ? "" : `#${this.type === "block" ? "^" : ""}${this.subpath}`;
    return (this.path + part).replaceAll("|", "\\|");
  }

  /** With `isBrief`, text that only repeats the file's name is left out. */
  markdown(isBrief = false): string {
    const title = this.fileName() + (this.type === "file" ? "" : ` > ${this.subpath}`);
    const label = this.display || title;
    return `${this.embed ? "!" : ""}[[${this.obsidianLink()}${isBrief && label === title ? "" : `|${label}`}]]`;
  }

  toString(): string {
    return this.markdown();
  }
}

/** A row of a LIST query that has both a page and a value. */
export class Pair {
  readonly key: unknown;
  readonly value: unknown;

  constructor(key: unknown, value: unknown) {
    this.key = key;
    this.value = value;
  }
}

/** Values of different types are in the order of these names. */
export function typeOf(value: unknown): string {
  if (value === null || value === undefined) return "null";
  if (typeof value !== "object") return typeof value;
  if (value instanceof Link) return "link";
  if (value instanceof DateTime) return "date";
  if (Array.isArray(value)) return "array";
  if (value instanceof Duration) return "duration";
  return value instanceof Element ? "html" : value instanceof Pair ? "widget" : "object";
}

export function compare(left: unknown, right: unknown): number {
  if (left === right) return 0;
  const [type, other] = [typeOf(left), typeOf(right)];
  if (type !== other) return type === "null" || (other !== "null" && type < other) ? -1 : 1;
  if (typeof left === "string") return left.localeCompare(right as string);
  if (left instanceof Link) {
    const { path, type, subpath } = right as Link;
    return compare([left.path, left.type, left.subpath], [path, type, subpath]);
  }
  if (Array.isArray(left)) {
    const others = right as unknown[];
    for (let index = 0; index < left.length && index < others.length; index++) {
      const order = compare(left[index], others[index]);
      if (order !== 0) return order;
    }
    return left.length - others.length;
  }
  if (type !== "object") return Math.sign(Number(left) - Number(right)) || 0;
  const [keys, otherKeys] = [Object.keys(left!).sort(), Object.keys(right!).sort()];
  const valuesOf = (owner: unknown): unknown[] => keys.map((key) => Reflect.get(owner!, key));
  return compare(keys, otherKeys) || compare(valuesOf(left), valuesOf(right));
}

/** As `compare` would say, but with no need to ask the language how texts are ordered. */
export function isEqual(left: unknown, right: unknown): boolean {
  if (left instanceof Link) return right instanceof Link && left.equals(right);
  return typeof left === "string" ? left === right : compare(left, right) === 0;
}

export function textOf(value: unknown, isNested = false): string {
  const { renderNullAs, defaultDateFormat, defaultDateTimeFormat } = job.settings;
  if (value === null || value === undefined) return renderNullAs;
  if (typeof value === "function") return "<function>";
  if (typeof value !== "object" || value instanceof Link) return String(value as string);
  if (value instanceof DateTime)
    return value.toFormat(
      value.hour + value.minute + value.second > 0 ? defaultDateTimeFormat : defaultDateFormat,
    );
  if (value instanceof Duration) return durationText(value);
  if (value instanceof Element) return value.outerHTML;
  if (value instanceof Pair) return `${textOf(value.key)}: ${textOf(value.value)}`;
  if (!Array.isArray(value))
    return `{ ${Object.entries(value)
      .map(([key, item]) => `${key}: ${textOf(item, true)}`)
      .join(", ")} }`;
  const items = Array.from(value, (item) => textOf(item, true)).join(", ");
  return isNested ? `[${items}]` : items;
}

export function clone(value: unknown): unknown {
  // Dataview's copy of a data array comes inside a plain one, and scripts count on that.
  if (Array.isArray(value)) return ([] as unknown[]).concat(value.map(clone));
  if (typeOf(value) !== "object") return value;
  return Object.fromEntries(Object.entries(value!).map(([key, item]) => [key, clone(item)]));
}
