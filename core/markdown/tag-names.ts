import { distinctBy } from "../base/collections.ts";
import { isWithin, nameKey } from "../base/paths.ts";

/** Whitespace, control characters, general punctuation, and ASCII punctuation but for `-`, `_` and `/`. */
const ENDS_A_TAG = String.raw`\s\0-,.:-@[-^\x60{-\x7f\u2000-\u206f\u2e00-\u2e7f`;

/** The source of a pattern for one character of a tag's name. */
export const TAG_CHARACTER = `[^${ENDS_A_TAG}]`;

const FORBIDDEN = new RegExp(`[${ENDS_A_TAG}]`, "g");

/** True when `#name` reads back as exactly this tag. */
export function isTagName(name: string): boolean {
  return /\D/.test(name) && name.search(FORBIDDEN) < 0;
}

/** Drops what a tag cannot hold, `#` included. Undefined when no tag is left, as with `2026`. */
export function cleanTag(input: string): string | undefined {
  const name = input.toWellFormed().replace(FORBIDDEN, "").normalize("NFC").replace(FORBIDDEN, "");
  return isTagName(name) ? name : undefined;
}

export function withoutHash(name: string): string {
  return name.startsWith("#") ? name.slice(1) : name;
}

/** The form in which tags are compared: no `#`, no case. */
export function tagKey(name: string): string {
  return nameKey(withoutHash(name));
}

/** True when `tag` is `parent` or is nested in it: `a/b` is within `a`, but not within `b`. */
export function isTagWithin(tag: string, parent: string): boolean {
  const key = tagKey(parent);
  return key !== "" && isWithin(tagKey(tag), key);
}

/** Each tag once, as first spelled. */
export function distinctTags(names: Iterable<string>): string[] {
  return distinctBy(names, tagKey);
}
