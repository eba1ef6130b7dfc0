import { MynoteError } from "../base/errors.ts";
import { rebased } from "../base/paths.ts";
import { withoutRepeatedTags } from "../edit/tags.ts";
import { parseNote } from "../markdown/parse.ts";
import { applySplices } from "../markdown/spans.ts";
import { isTagName, isTagWithin, tagKey, withoutHash } from "../markdown/tag-names.ts";
import type { Splice, Tag, TextKind } from "../markdown/types.ts";
import { fileSplices } from "./rewrite.ts";
import type { Literal } from "./rewrite-base.ts";

const TAKES_TAGS = /\b(?:hasTag|tags\)?\.contains(?:Any|All)?)\(,?$/;

/** A tag's name without its `#`. Throws unless the whole of it would be read as one tag. */
export function checkedTag(input: string): string {
  const name = withoutHash(input.trim()).normalize("NFC");
  if (isTagName(name) && name.isWellFormed() && !name.split("/").includes("")) return name;
  throw new MynoteError(
    "INVALID_ARGUMENT",
    `"${input}" is not a tag. A tag has no spaces, no punctuation but - _ and inner /, and is not all digits.`,
  );
}

/** Renames a tag and those nested below it, in a file's Markdown and in the filters of its bases. */
export function renameTagIn(
  file: { readonly path: string; readonly kind: TextKind; readonly text: string },
  from: string,
  to: string,
): { text: string; count: number } {
  const renamed = (name: string): string => (isTagWithin(name, from) ? rebased(name, from, to) : name);
  let count = 0;

  const inLiteral = ({ value, lead }: Literal): string | undefined => {
    const next = TAKES_TAGS.test(lead) ? value.replace(/[^#].*/, renamed) : value;
    if (next === value) return undefined;
    count++;
    return next;
  };
  const inMarkdown = (markdown: string): Splice[] => {
    const splices = tagSplices(markdown, renamed);
    if (!splices) {
      const message = `The tag cannot be renamed in ${file.path} without changing its other tags. Edit that file first.`;
      throw new MynoteError("INVALID_ARGUMENT", message, { path: file.path });
    }
    count += splices.length;
    return splices;
  };
  const text = applySplices(file.text, fileSplices(file.kind, file.text, inLiteral, inMarkdown));
  return { text: count > 0 && file.kind === "note" ? withoutRepeatedTags(text, to) : text, count };
}

/** Undefined where the result would not read back. */
function tagSplices(markdown: string, renamed: (name: string) => string): Splice[] | undefined {
  const { tags } = parseNote(markdown);
  const changed = tags.filter(({ name }) => renamed(name) !== name);
  if (changed.length === 0) return [];

  const plain = ({ start, end, name }: Tag): Splice => ({ start, end, text: renamed(name) });
  // Unquoted, YAML would read a name such as `true` or `1e3` as no text at all.
  const quoted = (tag: Tag): Splice =>
    tag.place === "frontmatter" && !/["'#]/.test(markdown[tag.start - 1]!)
      ? { ...plain(tag), text: `"${renamed(tag.name)}"` }
      : plain(tag);
  const expected = tags.map(({ name }) => tagKey(renamed(name))).join(" ");
  const readsBack = (splices: Splice[]): boolean =>
    parseNote(applySplices(markdown, splices))
      .tags.map(({ name }) => tagKey(name))
      .join(" ") === expected;
  return [changed.map(plain), changed.map(quoted)].find(readsBack);
}
