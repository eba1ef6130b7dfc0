import { MynoteError } from "../errors.ts";
import { parseIfJson } from "../json.ts";
import type { ParsedNote } from "../markdown/types.ts";
import type { EditMode } from "./place.ts";
import { propertyKey, setProperties } from "./properties.ts";

/**
 * Replaces one property, or adds to its list or text. A missing property is created. A value sent as
 * text keeps the type of a property that is a number, a checkbox or a list.
 */
export function editProperty(parsed: ParsedNote, name: string, mode: EditMode, given: unknown): string {
  const key = propertyKey(parsed, name);
  const old = Object.hasOwn(parsed.properties, key) ? parsed.properties[key] : null;
  const value = typeof given === "string" ? inTypeOf(old, given) : given;
  if (mode === "replace" || old === null) return setProperties(parsed, { [key]: value });
  const [first, second] = mode === "append" ? [old, value] : [value, old];
  if (Array.isArray(old) || Array.isArray(value))
    return setProperties(parsed, { [key]: [first, second].flat() });
  if (typeof first === "string" && typeof second === "string")
    return setProperties(parsed, { [key]: joinWords(first, second) });
  throw new MynoteError(
    "INVALID_ARGUMENT",
    `Cannot ${mode} to "${key}": that takes a list, or text added to text. Replace it instead.`,
  );
}

function inTypeOf(old: unknown, text: string): unknown {
  const json = parseIfJson(text);
  // `[[2027]]` is a link, though it is also JSON.
  if (Array.isArray(old)) return Array.isArray(json) && !text.trimStart().startsWith("[[") ? json : [text];
  return (typeof old === "number" || typeof old === "boolean") && typeof json === typeof old ? json : text;
}

/** Puts a space between two texts, unless one is there, punctuation follows, or the script uses none. */
function joinWords(first: string, second: string): string {
  const joint = first.slice(-1) + second.slice(0, 1);
  const isJoined = joint.length < 2 || /[\s\u2e80-\u9fff\ud840-\ud8bf\uff00-\uffef]|.[,.;:!?)]/.test(joint);
  return isJoined ? first + second : `${first} ${second}`;
}
