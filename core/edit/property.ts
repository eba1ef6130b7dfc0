import { unlessEmpty } from "../base/collections.ts";
import { MynoteError } from "../base/errors.ts";
import { isRecord } from "../base/json.ts";
import { nameKey } from "../base/paths.ts";
import type { ParsedNote } from "../markdown/types.ts";
import type { EditMode } from "./place.ts";
import { MAX_NESTING, propertyKey, refuseDeepNesting, setProperties } from "./properties.ts";
import { declaredType, inType, type PropertyTypes } from "./property-types.ts";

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
    text: setProperties(parsed, Object.fromEntries(changed), removed),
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
): string {
  const keys = keysOf(parsed.properties, key, ownKey, types);
  const old = valueAt(parsed.properties, keys) ?? null;
  const setTo = (value: unknown): string => updateProperties(parsed, { set: { [key]: value } }, types).text;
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
