import { MynoteError } from "../../base/errors.ts";
import { stringOf, type Value } from "./values.ts";

export const MAX_BASE_LENGTH = 256 * 1024;
export const MAX_EXPRESSION_LENGTH = 20_000;
/** For filter groups, values, and formulas that use formulas. */
export const MAX_NESTING = 64;
/** For an expression's tree, where each step of `a + b + c` or `a.b().c()` is a level. */
export const MAX_EXPRESSION_DEPTH = 256;
/** The characters and items in one value. */
export const MAX_VALUE_SIZE = 1_000_000;

const STEPS_PER_QUERY = 10_000_000;
const STEPS_PER_FILE = 2000;
const CHARACTERS_PER_STEP = 16;

export function tooLarge(message: string): MynoteError {
  return new MynoteError("TOO_LARGE", message);
}

export function checkSize(size: number): void {
  if (size > MAX_VALUE_SIZE) {
    throw tooLarge(`An expression builds a value of more than ${MAX_VALUE_SIZE} characters or items.`);
  }
}

/** Counts one query's work, so that no base can keep the server busy or fill its memory. */
export class Budget {
  #left: number;

  constructor(fileCount: number) {
    this.#left = STEPS_PER_QUERY + STEPS_PER_FILE * fileCount;
  }

  spend(steps: number): void {
    this.#left -= steps;
    if (this.#left < 0) {
      throw tooLarge("The base needs too much work. Narrow its filters, or nest fewer list functions.");
    }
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
