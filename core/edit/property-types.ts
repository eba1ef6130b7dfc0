import { isDeepStrictEqual } from "node:util";
import { MynoteError } from "../base/errors.ts";
import { isRecord, parseIfJson } from "../base/json.ts";
import { nameKey } from "../base/paths.ts";
import { clip } from "../base/text.ts";
import { splitTags } from "../markdown/properties.ts";
import { isLongInteger, readPlainYaml } from "../markdown/yaml-plain.ts";
import type { VaultReader } from "../vault/types.ts";

/** Obsidian's id of each property's type, by the `nameKey` of its name. */
export type PropertyTypes = ReadonlyMap<string, unknown>;

const ALWAYS_LISTS = ["tags", "aliases", "cssclasses"];
const TAKES: Readonly<Record<string, string>> = {
  text: "text",
  number: "a number",
  checkbox: "true or false",
  date: "a date such as 2027-03-09",
  datetime: "a time such as 2027-03-09T14:05",
  tags: "a list of tags",
};
/** A link to a day's note and a template's placeholder stand for dates too. */
const DATE = /^\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d.*)?$|^\[\[.+\]\]$|\{\{|<%/;

export async function propertyTypes(vault: VaultReader): Promise<PropertyTypes> {
  const settings = await vault.setting("types.json");
  const types = isRecord(settings) && isRecord(settings.types) ? settings.types : {};
  return new Map(Object.entries(types).map(([name, type]) => [nameKey(name), type]));
}

/** The type that Obsidian holds a top-level property to, whatever its value. */
export function declaredType(name: string, types?: PropertyTypes): unknown {
  const key = nameKey(name);
  if (!ALWAYS_LISTS.includes(key)) return types?.get(key);
  return key === "tags" ? "tags" : "multitext";
}

/**
 * A value in its property's type. A declared type must be met. Without one, the `old` value's type is kept
 * where the new value spells it exactly. An integer too long for a number becomes a bigint.
 */
export function inType(name: string, value: unknown, old: unknown, declared: unknown): unknown {
  refuseRounded(name, value);
  if (value === null || (declared !== "tags" && isDeepStrictEqual(value, old))) return value;
  const converted = convert(value, declared ?? typeOf(old), declared !== undefined);
  if (converted !== undefined) return converted;
  if (declared === undefined) return value;
  throw new MynoteError(
    "INVALID_ARGUMENT",
    `In this vault "${name}" takes ${TAKES[declared as string] ?? "a list"}, which ${clip(JSON.stringify(value), 80)} is not. Give such a value, or null to leave it empty.`,
  );
}

function typeOf(value: unknown): string | undefined {
  if (Array.isArray(value)) return "multitext";
  return typeof value === "number" ? "number" : typeof value === "boolean" ? "checkbox" : undefined;
}

/** Undefined when the value cannot be of that type. */
function convert(value: unknown, type: unknown, isDeclared: boolean): unknown {
  const text = typeof value === "string" ? value.trim() : undefined;
  switch (type) {
    case "tags":
    case "aliases":
    case "multitext":
      if (text !== undefined) return listIn(text, type === "tags");
      return isRecord(value) ? undefined : [value].flat();
    case "number": {
      if (text === undefined) return typeof value === "number" ? value : undefined;
      if (isLongInteger(text)) return BigInt(text);
      if (text === "") return isDeclared ? null : undefined;
      const isNumber = isDeclared && /^[-+]?\d+(?:\.\d+)?$/.test(text);
      const isExact = Number.isFinite(Number(text)) && String(Number(text)) === text;
      return isNumber || isExact ? Number(text) : undefined;
    }
    case "checkbox":
      if (typeof value === "boolean") return value;
      return text && /^(?:true|false)$/i.test(text) ? text.toLowerCase() === "true" : undefined;
    case "text":
      return typeof value === "object" ? undefined : text === undefined ? JSON.stringify(value) : value;
    case "date":
    case "datetime":
      return text === "" || DATE.test(text ?? "") ? text : undefined;
    default:
      return value;
  }
}

/** The list that a text spells in JSON or in YAML's brackets, or else the list of that one text. */
function listIn(text: string, isTags: boolean): unknown[] | undefined {
  if (text === "") return [];
  // `[[2027]]` is a link, though it is also JSON.
  if (/^\[(?!\[).*\]$/s.test(text)) {
    const spelled = [readPlainYaml(`list: ${text}\n`)?.properties.list, parseIfJson(text)].find(
      Array.isArray,
    );
    refuseRounded("the list", spelled);
    if (spelled) return spelled;
  }
  if (!isTags) return [text];
  const tags = splitTags(text).map(({ start, end }) => text.slice(start, end));
  // Text that holds anything but tags would be saved and then not count.
  const bare = (written: string): string => written.replace(/[\s,#]/g, "");
  return bare(tags.join("")) === bare(text) ? tags : undefined;
}

/** JSON gives a long integer to us already rounded, so saving it would save another id. */
function refuseRounded(name: string, value: unknown): void {
  if (typeof value === "object" && value !== null) {
    for (const item of Object.values(value)) refuseRounded(name, item);
  } else if (typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER) {
    // A quantity such as 6.02e23 has few digits, and has lost none.
    if (Math.abs(value) >= 1e21 && Number(value.toPrecision(12)) === value) return;
    throw new MynoteError(
      "INVALID_ARGUMENT",
      `A number in "${name}" is too long for JSON to keep its digits. Send it as text, in quotes.`,
    );
  }
}
