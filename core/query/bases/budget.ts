import { CHARACTERS_PER_STEP, checkSize, MAX_NESTING, tooLarge, WorkBudget } from "../budget.ts";
import { stringOf, type Value } from "./values.ts";

export const MAX_BASE_LENGTH = 256 * 1024;

const STEPS_PER_REGEX_MS = 2000;
/** Nothing else runs while one row is worked out. A longer match more likely means that the process was paused. */
const REGEX_MS = { perRow: 150, perMatch: 30 };

/** A base's work, and the size of the values that it builds. */
export class Budget extends WorkBudget {
  /** The time that matches have taken since other calls last had a turn. */
  #matchingMs = 0;

  constructor(fileCount: number) {
    super(fileCount, "The base needs too much work. Narrow its filters, or nest fewer list functions.");
  }

  spendMatching(ms: number): void {
    this.spend(ms * STEPS_PER_REGEX_MS);
    if (this.#matchingMs === 0) queueMicrotask(() => (this.#matchingMs = 0));
    this.#matchingMs += Math.min(ms, REGEX_MS.perMatch);
    if (this.#matchingMs > REGEX_MS.perRow)
      throw tooLarge("One row spends too long on regular expressions. Simplify them, or match fewer values.");
  }

  /** Pays for one pass over a value, and refuses one that is too large or deep to pass over. */
  weigh<T extends Value>(value: T): T {
    const size = this.#sizeOf(value, 0);
    checkSize(size);
    this.spend(size / CHARACTERS_PER_STEP);
    return value;
  }

  #sizeOf(value: Value, depth: number): number {
    if (typeof value === "string") return value.length || 1;
    if (typeof value !== "object" || value === null) return 1;
    if (depth > MAX_NESTING) throw tooLarge(`A value is nested more than ${MAX_NESTING} deep.`);
    let size = 1;
    if (Array.isArray(value)) {
      this.spend(value.length);
      for (const item of value) checkSize((size += this.#sizeOf(item, depth + 1)));
    } else if (value.type === "object") {
      this.spend(value.entries.size);
      for (const [key, item] of value.entries)
        checkSize((size += key.length + this.#sizeOf(item, depth + 1)));
    } else if (value.type === "link") {
      size += value.target.length + (value.label?.length ?? 0);
    } else {
      size += stringOf(value)?.length ?? 0;
    }
    return size;
  }
}
