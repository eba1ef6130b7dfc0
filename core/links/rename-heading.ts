import { MynoteError } from "../errors.ts";
import { headingChain, headingKey, headingLinkText } from "../markdown/headings.ts";
import { parseNote } from "../markdown/parse.ts";
import { findSection } from "../markdown/section.ts";
import { applySplices } from "../markdown/splice.ts";
import type { Heading, ParsedNote } from "../markdown/types.ts";

/** A note with one heading renamed, and what the links into it must say afterwards. */
export class HeadingRename {
  readonly from: string;
  readonly to: string;
  readonly line: number;
  /** The note's new text, with its own links not yet rewritten. */
  readonly text: string;
  readonly #path: string;
  readonly #renamed: Heading;
  readonly #before: readonly Heading[];
  readonly #after: readonly Heading[];

  constructor(note: ParsedNote, path: string, name: string, newName: string) {
    const heading = findSection(note, name, { forWrite: true, path });
    const [marks = "", level] = /^(#{1,6})\s+/.exec(newName.trim()) ?? [];
    if (level && level.length !== heading.level) {
      throw new MynoteError(
        "INVALID_ARGUMENT",
        `A rename keeps the heading's level, ${heading.level}. Leave out the #s.`,
      );
    }
    this.from = heading.text;
    this.to = newName.trim().slice(marks.length);
    this.line = heading.line;
    this.text = applySplices(note.text, [{ ...heading.textSpan, text: this.to }]);
    this.#path = path;
    this.#renamed = heading;
    this.#before = note.headings;
    this.#after = parseNote(this.text).headings;

    const isRight = (old: Heading, index: number): boolean =>
      this.#after[index]?.text === (old === heading ? this.to : old.text);
    const isOneLine = this.to !== "" && !/[\r\n]/.test(this.to) && this.to.isWellFormed();
    if (!isOneLine || this.#after.length !== this.#before.length || !this.#before.every(isRight)) {
      const message = `"${newName}" would not be read as this heading's text. Give one line of plain text.`;
      throw new MynoteError("INVALID_ARGUMENT", message, { path });
    }
  }

  /** The subpath that leads to the same heading as before; undefined when the old one still does, or never did. */
  subpathFor(subpath: string): string | undefined {
    const chain = subpath.startsWith("#^") ? undefined : headingChain(this.#before, subpath);
    if (!chain) return undefined;
    const target = this.#after[this.#before.indexOf(chain.at(-1)!)]!;
    const parts = subpath.split("#").filter(Boolean);
    const respelled = chain.map((heading, index) =>
      heading === this.#renamed ? inLink(this.to) : parts[index]!,
    );
    // The new name may be that of an earlier heading, and then it takes the parents to tell the two apart.
    const ancestry = this.#after
      .filter(({ start, sectionEnd }) => start <= target.start && target.start < sectionEnd)
      .map(({ text }) => inLink(text));
    const next = [respelled, ancestry.slice(-2), ancestry]
      .map((names) => `#${names.join("#")}`)
      .find((candidate) => headingChain(this.#after, candidate)?.at(-1) === target);
    if (next !== undefined) return next === `#${parts.join("#")}` ? undefined : next;
    const why = headingKey(this.to)
      ? "could not be told from another of that name"
      : "has no words to link to";
    throw new MynoteError("AMBIGUOUS", `As "${this.to}", the heading ${why}. Choose another name.`, {
      path: this.#path,
    });
  }
}

/** Obsidian compares headings without these characters, which could pair up with others around a link. */
function inLink(text: string): string {
  return headingLinkText(text.normalize("NFC").replace(/[[\]`$<]/g, " "));
}
