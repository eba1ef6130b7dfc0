import { MynoteError } from "../errors.ts";
import { parseNote } from "../markdown/parse.ts";
import { applySplices } from "../markdown/splice.ts";
import { isTagName, isTagWithin, tagKey } from "../markdown/tag-names.ts";
import type { ParsedNote, Splice, Tag } from "../markdown/types.ts";

/** A tag's name without its `#`. Throws unless the whole of it would be read as one tag. */
export function checkedTag(input: string): string {
  const name = input.trim().replace(/^#/, "").normalize("NFC");
  if (isTagName(name) && name.isWellFormed() && !name.split("/").includes("")) return name;
  throw new MynoteError(
    "INVALID_ARGUMENT",
    `"${input}" is not a tag. A tag has no spaces, no punctuation but - _ and inner /, and is not all digits.`,
  );
}

/** Renames a tag and those nested below it. The text is undefined where the result would not read back. */
export function renameTagIn(note: ParsedNote, from: string, to: string): { text?: string; count: number } {
  const depth = from.split("/").length;
  const renamed = ({ name }: Tag): string =>
    isTagWithin(name, from) ? [to, ...name.split("/").slice(depth)].join("/") : name;
  const changed = note.tags.filter((tag) => renamed(tag) !== tag.name);
  const count = changed.length;
  if (count === 0) return { text: note.text, count };

  const plain = (tag: Tag): Splice => ({ start: tag.start, end: tag.end, text: renamed(tag) });
  // Unquoted, YAML would read a name such as `true` or `1e3` as no text at all.
  const quoted = (tag: Tag): Splice =>
    tag.place === "frontmatter" && !/["'#]/.test(note.text[tag.start - 1]!)
      ? { ...plain(tag), text: `"${renamed(tag)}"` }
      : plain(tag);
  const expected = note.tags.map((tag) => tagKey(renamed(tag))).join(" ");
  const text = [plain, quoted]
    .map((splice) => applySplices(note.text, changed.map(splice)))
    .find(
      (candidate) =>
        parseNote(candidate)
          .tags.map((tag) => tagKey(tag.name))
          .join(" ") === expected,
    );
  return { text, count };
}
