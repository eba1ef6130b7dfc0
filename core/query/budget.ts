import { MynoteError } from "../base/errors.ts";

/** For the text of one query or expression. */
export const MAX_EXPRESSION_LENGTH = 20_000;
/** For groups of filters, and for values. */
export const MAX_NESTING = 64;
/** For an expression's tree, where each step of `a + b + c` or `a.b().c()` is a level. */
export const MAX_EXPRESSION_DEPTH = 256;
/** The characters and items in one value. */
export const MAX_VALUE_SIZE = 1_000_000;
export const CHARACTERS_PER_STEP = 16;

const STEPS_PER_QUERY = 10_000_000;
const STEPS_PER_FILE = 2000;

export function tooLarge(message: string): MynoteError {
  return new MynoteError("TOO_LARGE", message);
}

export function checkSize(size: number): void {
  if (size > MAX_VALUE_SIZE) {
    throw tooLarge(`An expression builds a value of more than ${MAX_VALUE_SIZE} characters or items.`);
  }
}

/** Counts one query's work, so that no query can keep the server busy or fill its memory. */
export class WorkBudget {
  #left: number;
  readonly #refusal: string;

  /** `refusal` says that the work ran out, and how to ask for less. */
  constructor(fileCount: number, refusal: string) {
    this.#left = STEPS_PER_QUERY + STEPS_PER_FILE * fileCount;
    this.#refusal = refusal;
  }

  spend(steps: number): void {
    this.#left -= steps;
    if (this.#left < 0) throw tooLarge(this.#refusal);
  }
}
