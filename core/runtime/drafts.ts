import { randomBytes } from "node:crypto";
import { MynoteError } from "../base/errors.ts";

const LIFETIME_MS = 30 * 60_000;
const MAX_DRAFTS = 200;
const MAX_CHARACTERS = 32_000_000;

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
    while (this.#kept.length > MAX_DRAFTS || (characters > MAX_CHARACTERS && this.#kept.length > 1)) {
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
    this.#kept = this.#kept.filter((draft) => draft.id !== id);
  }

  #live(): Kept[] {
    return this.#kept.filter(({ expiresAt }) => expiresAt > Date.now());
  }
}
