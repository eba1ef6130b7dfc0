// What the server remembers of a client between its calls: the text that it was shown, and its drafts.
import { randomBytes } from "node:crypto";
import { addItem } from "../base/collections.ts";
import { MynoteError } from "../base/errors.ts";
import { fitsInJson } from "../base/json.ts";
import { PAGE_BYTES } from "../base/limits.ts";
import { sharedEnds } from "../base/text.ts";
import { linesShown, NOTHING_SHOWN, type Shown } from "../edit/truncation.ts";
import { countNewlines, nextLine } from "../markdown/lines.ts";
import type { Span } from "../markdown/types.ts";
import { ifNotSaved } from "../vault/runner.ts";
import type { Note, Saved } from "../vault/types.ts";
import type { Vault } from "./handle.ts";

const MAX_NOTES = 500;
const MAX_SHOWN_CHARACTERS = 40_000_000;
/** What a line number adds to a page. */
const NUMBER_BYTES = 10;

interface Entry extends Shown {
  readonly text: string;
}

/** What one client was shown of the notes in one vault that do not come whole. */
export interface ShownNotes {
  of(note: Note): Shown;
  /** Records text that the client read, or sent whole. */
  add(note: Note, shown: Shown): void;
  /** Carries the record through one of the client's own edits. */
  wrote(saved: Saved): void;
}

/** Holds that for every client, least recent first. To forget is safe: the client is asked to read again. */
export class ShownLog {
  readonly #entries = new Map<string, Entry>();
  #characters = 0;

  /** Callers with no session share a `reader`, so for them a first page starts the record afresh. */
  for(reader: string, isShared: boolean): ShownNotes {
    const keyOf = (path: string): string => `${reader}\0${path}`;
    const of = ({ path, text }: Note): Shown => {
      const entry = this.#entries.get(keyOf(path));
      return entry ? carried(entry, text, false) : NOTHING_SHOWN;
    };
    const keep = ({ path, text }: Note, { spans, wasCut }: Shown): void => {
      const key = keyOf(path);
      const matters = wasCut || !fitsInJson(text, PAGE_BYTES - NUMBER_BYTES * countNewlines(text));
      const earlier = this.#entries.get(key);
      if (!matters && !earlier) return;
      ifNotSaved(() => this.#set(key, earlier));
      this.#set(key, matters ? { text, spans, wasCut } : undefined);
    };
    return {
      of,
      add(note, { spans, wasCut }) {
        const isFirstPage = wasCut && (spans[0]?.start ?? 0) <= note.parsed.bodyStart;
        const known = isShared && isFirstPage ? NOTHING_SHOWN : of(note);
        keep(note, { spans: joined([...known.spans, ...spans]), wasCut: wasCut || known.wasCut });
      },
      wrote: ({ note, before }) => {
        if (!before || !this.#entries.has(keyOf(note.path))) return;
        keep(note, carried({ ...of(before), text: before.text }, note.text, true));
      },
    };
  }

  #set(key: string, entry: Entry | undefined): void {
    this.#characters += (entry?.text.length ?? 0) - (this.#entries.get(key)?.text.length ?? 0);
    this.#entries.delete(key);
    if (entry) this.#entries.set(key, entry);
    if (this.#entries.size > MAX_NOTES || this.#characters > MAX_SHOWN_CHARACTERS)
      this.#set(this.#entries.keys().next().value!, undefined);
  }
}

/** The same methods, telling `shown` of each note that they save. */
export function recordingSaves(vault: Vault, shown: ShownNotes): Pick<Vault, "update" | "write"> {
  const [update, write] = [vault.update.bind(vault), vault.write.bind(vault)];
  const record = (saved: Saved): Saved => {
    shown.wrote(saved);
    return saved;
  };
  return {
    update: (...args) => update(...args).then(record),
    write: (...args) => write(...args).then(record),
  };
}

/**
 * Follows the lines that were shown into a later text. New lines are known only to their author, and only
 * if no unseen line went: a word replaced throughout a note does not show its lines.
 */
function carried(old: Entry, text: string, isAuthor: boolean): Shown {
  if (old.text === text) return old;
  // Only the lines that differ are matched up. The rest keep their places.
  const [head, tail] = sharedEnds(old.text, text);
  const start = head === 0 ? 0 : text.lastIndexOf("\n", head - 1) + 1;
  const end = nextLine(text, text.length - tail);
  const growth = text.length - old.text.length;
  const copies = new Map<string, boolean[]>();
  for (const line of linesShown(old.text, old.spans, { start, end: end - growth }).reverse()) {
    addItem(copies, line.text, line.isShown);
  }
  const lines = linesShown(text, [], { start, end });
  const wereShown = lines.map((line) => copies.get(line.text)?.pop());
  const knowsNew = isAuthor && [...copies.values()].every((gone) => gone.every(Boolean));
  const spans: Span[] = [];
  let runStart: number | undefined;
  for (const [index, line] of lines.entries()) {
    const isKnown = wereShown[index] ?? knowsNew;
    if (isKnown && runStart !== undefined) spans.pop();
    runStart = isKnown ? (runStart ?? line.start) : undefined;
    if (runStart !== undefined) spans.push({ start: runStart, end: line.end });
  }
  const before = old.spans
    .filter((span) => span.start < start)
    .map((span) => ({ start: span.start, end: Math.min(span.end, start) }));
  const after = old.spans
    .filter((span) => span.end + growth > end)
    .map((span) => ({ start: Math.max(span.start + growth, end), end: span.end + growth }));
  return { spans: joined([...before, ...spans, ...after]), wasCut: old.wasCut };
}

function joined(spans: readonly Span[]): Span[] {
  const result: Span[] = [];
  for (const { start, end } of spans.toSorted((a, b) => a.start - b.start)) {
    const last = result.at(-1);
    if (!last || start > last.end) result.push({ start, end });
    else result[result.length - 1] = { start: last.start, end: Math.max(last.end, end) };
  }
  return result;
}

const LIFETIME_MS = 30 * 60_000;
const MAX_DRAFTS = 200;
const MAX_DRAFT_CHARACTERS = 32_000_000;

/** The new text of an edit that failed, and the call that it came with. */
export interface Draft {
  readonly id: string;
  readonly text: string;
  readonly tool: string;
  readonly args: Readonly<Record<string, unknown>>;
  readonly vault: string;
  readonly path: string | undefined;
}

interface Kept extends Draft {
  readonly owner: unknown;
  readonly expiresAt: number;
}

/** Drafts in memory, oldest first. `owner` is a session or, for a stateless caller, its client's name. */
export class Drafts {
  #kept: Kept[] = [];

  keep(owner: unknown, draft: Omit<Draft, "id">): string {
    const id = randomBytes(9).toString("base64url");
    this.#kept = [...this.#live(), { ...draft, id, owner, expiresAt: Date.now() + LIFETIME_MS }];
    let characters = this.#kept.reduce((sum, { text }) => sum + text.length, 0);
    while (this.#kept.length > MAX_DRAFTS || (characters > MAX_DRAFT_CHARACTERS && this.#kept.length > 1)) {
      characters -= this.#kept.shift()!.text.length;
    }
    return id;
  }

  get(owner: unknown, id: string): Draft {
    const draft = this.of(owner).find((kept) => kept.id === id);
    if (draft) return draft;
    throw new MynoteError(
      "DRAFT_NOT_FOUND",
      `There is no draft "${id}": drafts last 30 minutes. Send the text again.`,
    );
  }

  of(owner: unknown): Draft[] {
    return this.#live().filter((draft) => draft.owner === owner);
  }

  discard(id: string): void {
    const used = this.#kept.filter((draft) => draft.id === id);
    ifNotSaved(() => this.#kept.push(...used));
    this.#kept = this.#kept.filter((draft) => draft.id !== id);
  }

  #live(): Kept[] {
    return this.#kept.filter(({ expiresAt }) => expiresAt > Date.now());
  }
}

/** What this client did lately in this vault. A stateless caller has only `shown`, and its drafts by id. */
export interface Memory {
  readonly note?: string;
  readonly query?: string;
  /** Its latest call that changed something. */
  readonly edit?: {
    readonly args: Readonly<Record<string, unknown>>;
    readonly path?: string;
    readonly hash?: string;
  };
  readonly shown: ShownNotes;
  /** Oldest first. */
  readonly drafts: readonly Draft[];
  draft(id: string): Draft;
}
