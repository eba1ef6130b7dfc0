import { beforeBlockId } from "../markdown/block-text.ts";
import { headingKey } from "../markdown/section.ts";
import { applySplices } from "../markdown/spans.ts";
import { citationsIn, definitionsIn } from "../markdown/structure.ts";
import type { Heading, ParsedNote, Splice } from "../markdown/types.ts";

/** New names for the block ids, footnotes, link definitions and headings of a text whose new note has them too. */
export class Renames {
  readonly list: { from: string; to: string }[] = [];
  readonly #source: ParsedNote;
  readonly #splices: Splice[] = [];
  readonly #anchors = new Map<string, string>();
  readonly #headings = new Set<Heading>();
  readonly #headingKeys: Set<string>;

  constructor(source: ParsedNote, target: ParsedNote) {
    this.#source = source;
    const both = [source, target];
    this.#headingKeys = new Set(both.flatMap(({ headings }) => headings.map(({ text }) => headingKey(text))));

    const idsOf = ({ blocks }: ParsedNote): string[] => blocks.map(({ id }) => id.toLowerCase());
    const ids = this.#apart(idsOf(source), idsOf(target), (id) => `^${id}`);
    for (const { id, idSpan } of source.blocks) {
      const next = ids.get(id.toLowerCase());
      if (next) this.#splices.push({ ...idSpan, text: `^${next}` });
    }

    // A label that one note cites without defining must not gain the other's meaning.
    const defined = (note: ParsedNote): string[] => definitionsIn(note.text).map(({ label }) => label);
    const cited = citationsIn(target).flatMap(({ label }) => (label.startsWith("^") ? [label] : []));
    const labels = this.#apart(defined(source), [...defined(target), ...cited], (label) => `[${label}]`);
    for (const { label, shown, start, end } of labels.size > 0 ? citationsIn(source) : []) {
      const next = labels.get(label);
      if (next) this.#splices.push({ start, end, text: `${shown}[${next}]` });
    }
  }

  get text(): string {
    return applySplices(this.#source.text, this.#splices);
  }

  /** The new subpath of a renamed block or footnote. */
  anchor(subpath: string): string | undefined {
    return this.#anchors.get(subpath.toLowerCase());
  }

  heading(heading: Heading, title: string): void {
    if (this.#headings.has(heading)) return;
    this.#headings.add(heading);
    const words = beforeBlockId(heading.text);
    let suffix = ` (${title})`;
    for (let number = 2; this.#headingKeys.has(headingKey(words + suffix)); number++)
      suffix = ` (${title} ${number})`;
    this.#headingKeys.add(headingKey(words + suffix));
    const end = heading.textSpan.start + words.length;
    this.#splices.push({ start: end, end, text: suffix });
    this.list.push({ from: words, to: words + suffix });
  }

  /** A free name for each of `names` that is `taken`. */
  #apart(names: string[], taken: string[], spell: (name: string) => string): Map<string, string> {
    const [clashing, used] = [new Set(taken), new Set([...names, ...taken])];
    const renamed = new Map<string, string>();
    for (const name of new Set(names.filter((each) => clashing.has(each)))) {
      let number = 2;
      while (used.has(`${name}-${number}`)) number++;
      const next = `${name}-${number}`;
      used.add(next);
      renamed.set(name, next);
      this.#anchors.set(`#${spell(name)}`, `#${spell(next)}`);
      this.list.push({ from: spell(name), to: spell(next) });
    }
    return renamed;
  }
}
