import { isDeepStrictEqual } from "node:util";
import { unlessEmpty } from "../base/collections.ts";
import { MynoteError } from "../base/errors.ts";
import { isRecord, parseIfJson } from "../base/json.ts";
import { nameKey } from "../base/paths.ts";
import { clip } from "../base/text.ts";
import { splitTags } from "../markdown/properties.ts";
import type { ParsedNote } from "../markdown/types.ts";
import { isLongInteger, readPlainYaml } from "../markdown/yaml-plain.ts";
import type { VaultReader } from "../vault/types.ts";
import type { Edited, EditMode } from "./place.ts";
import { MAX_NESTING, propertyKey, refuseDeepNesting, setProperties } from "./properties.ts";

type Mapping = Readonly<Record<string, unknown>>;

export interface PropertyChanges {
  readonly set?: Mapping;
  readonly remove?: readonly string[];
}

/** Sets and removes properties as a caller names them: `a.b` is a nested value, and values keep their types. */
export function updateProperties(
  parsed: ParsedNote,
  { set = {}, remove = [] }: PropertyChanges,
  types?: PropertyTypes,
): { text: string; notFound?: string[] } {
  refuseDeepNesting(set);
  const { properties } = parsed;
  const changed = new Map<string, unknown>();
  const put = ([key, ...inner]: readonly string[], value: unknown): void => {
    const old = changed.has(key!) ? changed.get(key!) : valueAt(properties, [key!]);
    changed.set(key!, withValue(old, inner, value, key!));
  };
  const gone = remove.map((name) => keysOf(properties, name, (_, key) => key, types));
  // A spelling that is itself removed or set is another property, so `Status` can be renamed to `status`.
  const spell = (map: Mapping, name: string): string => {
    const key = ownKey(map, name);
    return map === properties && (remove.includes(key) || Object.hasOwn(set, key)) && Object.hasOwn(set, name)
      ? name
      : key;
  };
  for (const [name, value] of Object.entries(set)) {
    const keys = keysOf(properties, name, spell, types);
    if (remove.includes(name))
      throw new MynoteError("INVALID_ARGUMENT", `"${name}" is both set and removed. Name it only once.`);
    put(keys, typed(properties, keys, value, types));
  }
  const found = gone.filter((keys) => valueAt(properties, keys) !== undefined);
  const removed = found.flatMap((keys) => (keys.length === 1 ? keys : []));
  for (const keys of found) if (!removed.includes(keys[0]!)) put(keys, undefined);
  return {
    text: setProperties(parsed, Object.fromEntries(changed), removed).text,
    notFound: unlessEmpty(remove.filter((_, index) => !found.includes(gone[index]!))),
  };
}

function ownKey(properties: Mapping, name: string): string {
  return propertyKey({ properties }, name);
}

/** The keys that lead to a value. Its dots are part of a name where the note or the vault already spells it so. */
function keysOf(
  map: Mapping,
  name: string,
  spell: (map: Mapping, name: string) => string,
  types?: PropertyTypes,
): string[] {
  const parts = name.split(".");
  const isPath =
    parts.length > 1 && parts.length <= MAX_NESTING && parts.every((part) => part && part === part.trim());
  if (!isPath || Object.hasOwn(map, ownKey(map, name))) return [spell(map, name)];
  const first = spell(map, parts[0]!);
  const inner = valueAt(map, [first]);
  const prefix = nameKey(`${first}.`);
  const isFlat = types?.has(nameKey(name)) || Object.keys(map).some((key) => nameKey(key).startsWith(prefix));
  if (isFlat && !isRecord(inner)) return [name];
  return [first, ...keysOf(isRecord(inner) ? inner : {}, parts.slice(1).join("."), spell)];
}

function valueAt(map: Mapping, keys: readonly string[]): unknown {
  return keys.reduce<unknown>(
    (at, key) => (isRecord(at) && Object.hasOwn(at, key) ? at[key] : undefined),
    map,
  );
}

/** A copy of `old` with a value set, or for undefined removed, at the end of `keys`. */
function withValue(old: unknown, [key, ...inner]: readonly string[], value: unknown, name: string): unknown {
  if (key === undefined) return value;
  const map = old ?? {};
  if (!isRecord(map)) {
    throw new MynoteError(
      "INVALID_ARGUMENT",
      `"${name}" holds no named values, so "${key}" cannot be set in it. Set "${name}" as a whole.`,
    );
  }
  const entries = Object.entries({
    ...map,
    [key]: withValue(valueAt(map, [key]), inner, value, `${name}.${key}`),
  });
  return Object.fromEntries(entries.filter(([, each]) => each !== undefined));
}

function typed(properties: Mapping, keys: readonly string[], value: unknown, types?: PropertyTypes): unknown {
  const name = keys.join(".");
  return inType(name, value, valueAt(properties, keys), declaredType(name, types));
}

/** Replaces one property, or adds to its list or text. A missing property is created. */
export function editProperty(
  parsed: ParsedNote,
  key: string,
  mode: EditMode,
  given: unknown,
  types?: PropertyTypes,
): Edited {
  const keys = keysOf(parsed.properties, key, ownKey, types);
  const old = valueAt(parsed.properties, keys) ?? null;
  const setTo = (value: unknown): Edited => ({
    text: updateProperties(parsed, { set: { [key]: value } }, types).text,
  });
  if (mode === "replace" || old === null) return setTo(given);
  const value = typed(parsed.properties, keys, given, types);
  const [first, second] = mode === "append" ? [old, value] : [value, old];
  if (Array.isArray(old) || Array.isArray(value)) return setTo([first, second].flat());
  if (typeof first === "string" && typeof second === "string") return setTo(joinWords(first, second));
  throw new MynoteError(
    "INVALID_ARGUMENT",
    `Cannot ${mode} to "${key}": that takes a list, or text added to text. Replace it instead.`,
  );
}

/** Puts a space between two texts, unless one is there, punctuation follows, or the script uses none. */
function joinWords(first: string, second: string): string {
  const joint = first.slice(-1) + second.slice(0, 1);
  const isJoined = joint.length < 2 || /[\s\u2e80-\u9fff\ud840-\ud8bf\uff00-\uffef]|.[,.;:!?)]/.test(joint);
  return isJoined ? first + second : `${first} ${second}`;
}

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
function declaredType(name: string, types?: PropertyTypes): unknown {
  const key = nameKey(name);
  if (!ALWAYS_LISTS.includes(key)) return types?.get(key);
  return key === "tags" ? "tags" : "multitext";
}

/**
 * A value in its property's type. A declared type must be met. Without one, the `old` value's type is kept
 * where the new value spells it exactly. An integer too long for a number becomes a bigint.
 */
function inType(name: string, value: unknown, old: unknown, declared: unknown): unknown {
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
