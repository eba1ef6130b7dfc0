import { unlessEmpty } from "../base/collections.ts";
import { MynoteError } from "../base/errors.ts";
import { clip, joinWarnings } from "../base/text.ts";
import { hasTagsKey } from "../markdown/head.ts";
import { replaceSpan } from "../markdown/lines.ts";
import { parseNote } from "../markdown/parse.ts";
import { tagNamesIn } from "../markdown/properties.ts";
import { applySplices } from "../markdown/spans.ts";
import { cleanTag, distinctTags, isTagWithin, tagKey, withoutHash } from "../markdown/tag-names.ts";
import type { ParsedNote, Span } from "../markdown/types.ts";
import { planItems, rejoinItems } from "./items.ts";
import type { Edited } from "./place.ts";
import { isPluginNote } from "./plugin-data.ts";
import { refuseInvalidYaml, setProperties } from "./properties.ts";

const MAX_BODY_TAGS = 50;
const MAX_REMARKS = 10;

export interface TagChange {
  readonly add?: readonly string[];
  readonly remove?: readonly string[];
  /** Replaces all the tags; `add` and `remove` are then ignored. */
  readonly set?: readonly string[];
}

export interface Tagged extends Edited {
  /** Those in the frontmatter and on the tag line. */
  readonly tags: string[];
  /** Those in the body, which is never edited. */
  readonly bodyTags?: string[];
}

/** Edits the tags where the note keeps them. `style` decides for a note that has no such place, or both. */
export function editTags(parsed: ParsedNote, change: TagChange, style: "line" | "frontmatter"): Tagged {
  if (hasTagsKey(parsed)) refuseInvalidYaml(parsed);
  const wanted = wantedTags(headTags(parsed), change);
  const inProperties = tagNamesIn(parsed.properties);
  const onLine = lineTags(parsed).map(({ name }) => name);
  // A plugin that writes the body afresh would drop a new tag line.
  const usesLine = parsed.tagLine
    ? style === "line" || inProperties.length === 0
    : style === "line" && tagKeys(parsed).length === 0 && !isPluginNote(parsed);

  /** A place keeps those of its tags that are still wanted; the chosen one also takes the new ones. */
  const share = (own: readonly string[], isChosen: boolean, elsewhere: readonly string[]): string[] => {
    const [here, there, all] = [own, elsewhere, wanted].map((names) => new Set(names.map(tagKey)));
    const belongs = (name: string): boolean =>
      here!.has(tagKey(name)) || (isChosen && !there!.has(tagKey(name)));
    if (change.set) return wanted.filter(belongs);
    const fresh = wanted.filter((name) => belongs(name) && !here!.has(tagKey(name)));
    return [...own.filter((name) => all!.has(tagKey(name))), ...fresh];
  };
  const line = withTagLine(parsed, share(onLine, usesLine, inProperties));
  const edited = parseNote(withTagProperty(parseNote(line.text), share(inProperties, !usesLine, onLine)));
  const inBody = edited.tags.filter(({ place, commented }) => place === "body" && !commented);
  const bodyTags = distinctTags(inBody.map(({ name }) => name)).slice(0, MAX_BODY_TAGS);
  return {
    warning: joinWarnings(line.warning, usableTags(change.set ?? change.add ?? []).warning),
    text: edited.text,
    tags: headTags(edited),
    bodyTags: unlessEmpty(bodyTags),
  };
}

/** Leaves each tag within `parent` at most once in the `tags` property, and once on the tag line. */
export function withoutRepeatedTags(text: string, parent: string): string {
  const once = (names: readonly string[]): string[] => {
    const seen = new Set<string>();
    return names.filter((name) => !isTagWithin(name, parent) || seen.size < seen.add(tagKey(name)).size);
  };
  const parsed = parseNote(text);
  const edited = parseNote(withTagLine(parsed, once(lineTags(parsed).map(({ name }) => name))).text);
  return withTagProperty(edited, once(tagNamesIn(edited.properties)));
}

function tagKeys({ properties }: ParsedNote): string[] {
  return Object.keys(properties).filter((key) => key.toLowerCase() === "tags");
}

function headTags(parsed: ParsedNote): string[] {
  return distinctTags([...tagNamesIn(parsed.properties), ...lineTags(parsed).map(({ name }) => name)]);
}

/** The spans take in the `#`. */
function lineTags({ text, tagLine }: ParsedNote): (Span & { name: string })[] {
  if (!tagLine) return [];
  return [...text.slice(tagLine.start, tagLine.end).matchAll(/\S+/g)].map(({ 0: word, index }) => {
    const start = tagLine.start + index;
    return { start, end: start + word.length, name: word.slice(1) };
  });
}

function wantedTags(current: readonly string[], { add = [], remove = [], set }: TagChange): string[] {
  const spellings = new Map(current.map((name) => [tagKey(name), name]));
  const cleaned = (names: readonly string[]): string[] =>
    names
      .filter((name) => name.trim() !== "")
      .map((name) => (spellings.has(tagKey(name)) ? withoutHash(name) : asTag(name)));
  if (set) return distinctTags(cleaned(set));
  const unwanted = new Set(remove.flatMap((name) => [name, spelled(name) ?? name]).map(tagKey));
  return distinctTags([...current, ...cleaned(add)]).filter((name) => !unwanted.has(tagKey(name)));
}

/** Like `cleanTag`, but `C#` and `C++` do not both become `C`. */
function spelled(input: string): string | undefined {
  return cleanTag(input.replace(/(?<=[a-z])\+\+/gi, "pp").replace(/(?<=[a-z])#(?=$|[\d/])/gi, "Sharp"));
}

/** The names that can be made tags. The warning tells of the others, and of any that loses more than `#` and spaces. */
export function usableTags(names: readonly string[]): { tags: string[]; warning: string | undefined } {
  const remarks = names.flatMap((name) => {
    const [tag, given] = [spelled(name), JSON.stringify(clip(name, 60))];
    if (name.trim() === "" || tag === name.replace(/^\s*#+|\s/g, "").normalize()) return [];
    return tag ? `${given} is spelled #${clip(tag, 60)}` : `${given} is left out`;
  });
  const listed =
    remarks.slice(0, MAX_REMARKS).join(", ") + (remarks.length > MAX_REMARKS ? ", and so on" : "");
  const warning = `A tag cannot hold punctuation, or digits alone: ${listed}.`;
  return { tags: names.filter(spelled), warning: remarks.length > 0 ? warning : undefined };
}

function asTag(input: string): string {
  const name = spelled(input);
  if (name !== undefined) return name;
  throw new MynoteError(
    "INVALID_ARGUMENT",
    `"${input}" cannot be a tag: a tag needs a letter or another character that is not a digit or punctuation.`,
  );
}

function withTagLine(parsed: ParsedNote, names: readonly string[]): Edited {
  const { text, eol, tagLine, bodyStart } = parsed;
  if (!tagLine) {
    if (names.length === 0) return { text };
    const line = names.map((name) => `#${name}`).join(" ");
    // Frontmatter can end the note without a line ending.
    const isMidLine = parsed.frontmatter !== undefined && text[bodyStart - 1] !== "\n";
    const inserted = isMidLine ? `\n${line}` : `${line}\n${bodyStart < text.length ? "\n" : ""}`;
    return { text: replaceSpan(text, { start: bodyStart, end: bodyStart }, inserted, eol) };
  }
  if (names.length === 0) return withoutTagLine(parsed, tagLine);
  const old = lineTags(parsed);
  const plan = planItems(
    old.map(({ name }) => name),
    names,
    (name) => `#${name}`,
  );
  return { text: applySplices(text, [rejoinItems(text, old, plan, " ")]) };
}

function withoutTagLine({ text, eol, bodyStart }: ParsedNote, tagLine: Span): Edited {
  const [above, body] = [text.slice(0, tagLine.start), text.slice(bodyStart)];
  const keepsBody = (edited: string): boolean => parseNote(edited).bodyStart <= above.length;
  if (keepsBody(above + body)) return { text: above + body };
  return keepsBody(above + eol + body)
    ? {
        text: above + eol + body,
        warning:
          "A blank line was left at the top, or the body's first lines would be read as tags or frontmatter.",
      }
    : {
        text: above + body,
        warning: "The body's first line holds only tags, so it is now the note's tag line.",
      };
}

/** Items that are not tags, such as a template's `{{x}}`, stay; so does each wanted tag's own spelling. */
function withTagProperty(parsed: ParsedNote, names: readonly string[]): string {
  if (tagNamesIn(parsed.properties).join(" ") === names.join(" ")) return parsed.text;
  const keys = tagKeys(parsed);
  const left = [...names];
  const lists = (keys.length > 0 ? keys : ["tags"]).map((key): [string, unknown[]] => {
    const value = parsed.properties[key] ?? [];
    const items = (Array.isArray(value) ? value : value === "" ? [] : [value]).flatMap((item: unknown) => {
      const held = tagNamesIn({ tags: item });
      const staying = held.filter((name) => name === left[0] && left.shift());
      return staying.length === held.length && (Array.isArray(value) || held.length < 2) ? [item] : staying;
    });
    return [key, items];
  });
  lists.at(-1)![1].push(...left);
  return setProperties(parsed, Object.fromEntries(lists)).text;
}
