import { nameKey } from "../../base/paths.ts";
import type { VaultFile } from "../../vault/types.ts";
import { dateText, type DateValue, type Duration, durationText, millisecondsOf } from "./dates.ts";

export interface FileValue {
  readonly type: "file";
  readonly file: VaultFile;
  /** The fields of `this` are the note's properties, not the file's facts. */
  readonly isThis?: true;
}

export interface LinkValue {
  readonly type: "link";
  /** As written, with any subpath. */
  readonly target: string;
  readonly label?: string;
  /** The file that it leads to, if any. */
  readonly path?: string;
}

interface TagValue {
  readonly type: "tag";
  readonly name: string;
}

/** Entries are in a Map, so that no key can reach a JavaScript prototype. */
export interface ObjectValue {
  readonly type: "object";
  readonly entries: ReadonlyMap<string, Value>;
}

interface RegexValue {
  readonly type: "regexp";
  readonly regex: RegExp;
}

/** What Obsidian would draw; here it is only ever text. */
export interface Markup {
  readonly type: "html" | "image" | "icon";
  readonly text: string;
}

type Tagged = DateValue | Duration | FileValue | LinkValue | TagValue | ObjectValue | RegexValue | Markup;
export type Value = null | boolean | number | string | Value[] | Tagged;

export function is<Type extends Tagged["type"]>(
  value: Value | undefined,
  type: Type,
): value is Extract<Tagged, { type: Type }> {
  return typeof value === "object" && value !== null && !Array.isArray(value) && value.type === type;
}

export function typeOf(value: Value): string {
  if (value === null) return "null";
  if (Array.isArray(value)) return "list";
  return typeof value === "object" ? value.type : typeof value;
}

/** Links, tags and markup are kinds of string: this is the text that string functions see. */
export function stringOf(value: Value): string | undefined {
  if (typeof value === "string") return value;
  if (is(value, "link")) return value.target;
  if (is(value, "tag")) return `#${value.name}`;
  return typeof value === "object" && value !== null && "text" in value ? value.text : undefined;
}

/** An object's entry, by a key in any letter case. Other values have none. */
export function entryOf(value: Value, key: string): Value {
  if (!is(value, "object")) return null;
  const { entries } = value;
  if (entries.has(key)) return entries.get(key)!;
  const wanted = nameKey(key);
  return [...entries].find(([other]) => nameKey(other) === wanted)?.[1] ?? null;
}

export function isEmpty(value: Value): boolean {
  if (Array.isArray(value)) return value.length === 0;
  if (is(value, "object")) return value.entries.size === 0;
  return value === null || stringOf(value) === "";
}

export function isTruthy(value: Value): boolean {
  if (typeof value !== "object") return Boolean(value);
  return is(value, "duration") ? millisecondsOf(value) !== 0 : !isEmpty(value);
}

export function toText(value: Value): string {
  if (value === null) return "";
  if (typeof value !== "object") return String(value);
  if (Array.isArray(value)) return value.map(toText).join(", ");
  switch (value.type) {
    case "date":
      return dateText(value);
    case "duration":
      return durationText(value);
    case "file":
      return value.file.path;
    case "link":
      if (isUrl(value.target)) return value.label ? `[${value.label}](${value.target})` : value.target;
      return value.label ? `[[${value.target}|${value.label}]]` : `[[${value.target}]]`;
    case "tag":
      return `#${value.name}`;
    case "object":
      return JSON.stringify(toJson(value));
    case "regexp":
      return String(value.regex);
    case "image":
      return isUrl(value.text) ? `![](${value.text})` : `![[${value.text}]]`;
    default:
      return value.text;
  }
}

export function toJson(value: Value): unknown {
  if (typeof value === "number" && !Number.isFinite(value)) return String(value);
  if (value === null || typeof value !== "object") return value;
  if (Array.isArray(value)) return value.map(toJson);
  if (value.type === "object") {
    return Object.fromEntries(Array.from(value.entries, ([key, entry]) => [key, toJson(entry)]));
  }
  return value.type === "duration" && value.between ? value.milliseconds : toText(value);
}

export function isUrl(text: string): boolean {
  return /^(?:[a-z][a-z\d+.-]*:\/\/|mailto:|tel:)/i.test(text);
}
