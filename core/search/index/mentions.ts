import { nextLine } from "../../markdown/lines.ts";
import { withRoom } from "./byte-lists.ts";
import type { Probe } from "./probes.ts";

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

/** The documents in which a probe finds something, in no set order. */
export class Mentions {
  size = 0;
  ids: Int32Array;
  /** The summed worth of the mentions in the text. */
  worth: Int32Array;
  /** What those in headings, aliases and the like add. */
  emphasis: Int32Array;
  /** The worth of the best mention in the title. */
  title: Uint8Array;
  /** 1 where the whole word occurs, and not only another form of it. */
  holds: Uint8Array;

  constructor(room: number) {
    const buffer = new ArrayBuffer(room * 14);
    this.ids = new Int32Array(buffer, 0, room);
    this.worth = new Int32Array(buffer, room * 4, room);
    this.emphasis = new Int32Array(buffer, room * 8, room);
    this.title = new Uint8Array(buffer, room * 12, room);
    this.holds = new Uint8Array(buffer, room * 13, room);
  }

  add(id: number, worth: number, emphasis: number, title: number, holds: number): void {
    const at = this.size++;
    if (at === this.ids.length) this.#grow();
    this.ids[at] = id;
    this.worth[at] = worth;
    this.emphasis[at] = emphasis;
    this.title[at] = title;
    this.holds[at] = holds;
  }

  #grow(): void {
    this.ids = withRoom(this.ids, this.size);
    this.worth = withRoom(this.worth, this.size);
    this.emphasis = withRoom(this.emphasis, this.size);
    this.title = withRoom(this.title, this.size);
    this.holds = withRoom(this.holds, this.size);
  }
}

/** Adds to each probe's mentions exactly what `Postings` would give for a document, by reading its folded text. */
export function scanDocument(id: number, title: string, text: string, found: Map<Probe, Mentions>): void {
  let marks: Emphasis | undefined;
  let worth = 0;
  let emphasis = 0;
  let titleWorth = 0;
  let verdicts = 0;
  const inTitle = (_: number, verdict: number): void => {
    verdicts |= verdict;
    titleWorth = Math.max(titleWorth, verdict >> 1);
  };
  const inText = (offset: number, verdict: number): void => {
    verdicts |= verdict;
    if (verdict === 1) return;
    worth += verdict >> 1;
    emphasis += (verdict >> 1) * (marks ??= new Emphasis(text)).at(offset);
  };
  for (const [probe, mentions] of found) {
    worth = emphasis = titleWorth = verdicts = 0;
    probe.scan(title, inTitle);
    probe.scan(text, inText);
    if (verdicts > 0) mentions.add(id, worth, emphasis, titleWorth, verdicts & 1);
  }
}
