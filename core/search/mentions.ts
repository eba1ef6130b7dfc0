import { withRoom } from "./byte-lists.ts";
import { Emphasis } from "./emphasis.ts";
import type { Probe } from "./probes.ts";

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
