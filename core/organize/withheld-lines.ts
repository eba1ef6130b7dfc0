// The journal holds text that has left the notes, and some of it may have gone to a hidden note or into a secret.
// Looking for it there would confirm a guess, so this judges only by who took it out.
import pLimit from "p-limit";
import { forEachInSlices } from "../base/slices.ts";
import { PLACEHOLDER } from "../markdown/placeholder.ts";

const WITHHELD = "[WITHHELD: this line may since have moved to a hidden place or into a secret]";

/** Text is often copied by one change and deleted by the next, so this much of the past counts too. */
const COPIED_WITHIN_MS = 60 * 60 * 1000;

/** What a change did to one file's masked text. A side is empty where there is no file, or no record of it. */
export interface TextEdit {
  /** The same for every edit of one file. */
  readonly file: object;
  readonly before: string;
  readonly after: string;
  readonly now: () => string;
}

export type Texts = readonly [before: string, after: string];

export interface EditedTexts {
  readonly timeMs: number;
  /** Whatever is hidden from the reader was hidden from the maker of this change too. */
  readonly sawNoMore: boolean;
  /** Newest first. Each is undefined if it changed no text. */
  readonly edits: readonly (() => TextEdit | undefined)[];
}

/** Finds the lines that a person, or a client that sees more than the reader, took out of a file. */
export class WithheldLines {
  readonly #unread: Iterator<EditedTexts, undefined>;
  #next: EditedTexts | undefined;
  readonly #inTurn = pLimit(1);
  /** Each file just before the changes read so far. */
  readonly #texts = new Map<object, string>();
  readonly #gone = new Set<string>();
  readonly #standing = new Set<string>();

  /** `changes` come newest first. */
  constructor(changes: readonly EditedTexts[]) {
    this.#unread = changes.values();
    this.#next = this.#unread.next().value;
  }

  /** A text from the given time, less what may be concealed now. */
  async text(text: string, timeMs: number): Promise<string> {
    await this.#readBackTo(timeMs);
    return text.replace(/[^\r\n]+/g, (line) => this.#shown(line));
  }

  /** The same for a unified diff, whose first two lines name the file. */
  async diff(diff: string, timeMs: number): Promise<string> {
    await this.#readBackTo(timeMs);
    const isText = (line: string, index: number): boolean => index > 1 && /^[-+ ]/.test(line);
    return diff
      .split("\n")
      .map((line, index) => (isText(line, index) ? line[0] + this.#shown(line.slice(1)) : line))
      .join("\n");
  }

  #shown(line: string): string {
    const isWithheld = keysOf([line]).some((key) => this.#gone.has(key) && !this.#standing.has(key));
    return isWithheld ? WITHHELD : line;
  }

  #readBackTo(timeMs: number): Promise<void> {
    return this.#inTurn(async () => {
      while (this.#next && this.#next.timeMs >= timeMs - COPIED_WITHIN_MS) {
        await this.#read(this.#next);
        this.#next = this.#unread.next().value;
      }
    });
  }

  async #read({ sawNoMore, edits }: EditedTexts): Promise<void> {
    const removed: string[][] = [];
    let mayHaveMoved = !sawNoMore;
    await forEachInSlices(edits, (read) => {
      const edit = read();
      if (!edit) return;
      const { file, before, after } = edit;
      let later = this.#texts.get(file);
      if (later === undefined) for (const key of lineKeys((later = edit.now()))) this.#standing.add(key);
      for (const key of linesLost(after, later)) this.#gone.add(key);
      // What this change reworded, or carried to another file, lives on in the lines that it added.
      mayHaveMoved ||= linesLost(after, before).some(
        (key) => this.#gone.has(key) && !this.#standing.has(key),
      );
      removed.push(linesLost(before, after));
      this.#texts.set(file, before);
    });
    if (mayHaveMoved) for (const key of removed.flat()) this.#gone.add(key);
  }
}

/** The lines of `text` that `other` lacks. */
export function linesLost(text: string, other: string): string[] {
  if (text === other) return [];
  const [own, others] = [linesOf(text), linesOf(other)];
  let same = 0;
  while (same < own.length && own[same] === others[same]) same++;
  for (; own.length > same && others.length > same && own.at(-1) === others.at(-1); others.pop()) own.pop();
  const kept = new Set(keysOf(others.slice(same)));
  return keysOf(own.slice(same)).filter((key) => !kept.has(key));
}

/** Whether a line that one of the edits `from` took out is brought in by one of the edits `to`. */
export function carriesText(from: readonly Texts[], to: readonly Texts[]): boolean {
  const taken = new Set(from.flatMap(([before, after]) => linesLost(before, after)));
  return (
    taken.size > 0 && to.some(([before, after]) => linesLost(after, before).some((line) => taken.has(line)))
  );
}

/** The lines of a text in the form in which they are compared. */
function lineKeys(text: string): string[] {
  return keysOf(linesOf(text));
}

function linesOf(text: string): string[] {
  return text.split(/[\r\n]+/);
}

/** Indentation and the numbers of placeholders may change, and a line of marks alone tells nothing. */
function keysOf(lines: readonly string[]): string[] {
  return lines
    .map((line) => line.replace(PLACEHOLDER, "").trim())
    .filter((key) => /[^\s!-/:-@[-`{-~]/.test(key));
}
