import { nextLine } from "../markdown/lines.ts";

/** How many mentions in running text one mention in each of these places is worth, whatever the note's length. */
const HEADING_EMPHASIS = 1;
const PROPERTY_EMPHASIS: Readonly<Record<string, number>> = {
  title: 2,
  alias: 2,
  aliases: 2,
  tag: 1,
  tags: 1,
  description: 1,
  summary: 1,
};

const NAMED_PROPERTY = /\n(title|alias|aliases|tags?|description|summary):(.*(?:\n[ -].*){0,100})/g;

/**
 * Tells what the words at each offset of a folded note are worth beyond a plain mention. It goes by
 * the look of lines and not by the parser, which is too slow for a first search over the whole vault;
 * a misjudged line can change a score, but never what matches.
 */
export class Emphasis {
  /** Start, end and worth of each stretch, in order. */
  readonly #stretches: number[] = [];
  #cursor = 0;

  constructor(text: string) {
    const bodyStart = text.startsWith("---\n") ? text.indexOf("\n---", 3) + 1 : 0;
    const head = text.slice(0, Math.max(bodyStart - 1, 0));
    for (let match; (match = NAMED_PROPERTY.exec(head));) {
      const end = NAMED_PROPERTY.lastIndex;
      this.#stretches.push(end - match[2]!.length, end, PROPERTY_EMPHASIS[match[1]!]!);
    }
    let fence: string | undefined;
    for (let start = bodyStart, end; start < text.length; start = end) {
      end = nextLine(text, start);
      const first = text[start];
      if (first === "#" && !fence) this.#stretches.push(start, end, HEADING_EMPHASIS);
      else if ((first === "`" || first === "~") && text.startsWith(first.repeat(3), start)) {
        fence = fence === first ? undefined : (fence ?? first);
      }
    }
  }

  /** Quickest when offsets rise from call to call. */
  at(offset: number): number {
    const stretches = this.#stretches;
    if (this.#cursor > 0 && offset < stretches[this.#cursor - 2]!) this.#cursor = 0;
    while (this.#cursor < stretches.length && stretches[this.#cursor + 1]! <= offset) this.#cursor += 3;
    const cursor = this.#cursor;
    return cursor < stretches.length && stretches[cursor]! <= offset ? stretches[cursor + 2]! : 0;
  }
}
