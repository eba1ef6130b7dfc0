import { MynoteError } from "../base/errors.ts";

/**
 * An expression met a value that it cannot work on. That spoils one cell or one row, and may happen for
 * every file of a vault, so it is not an Error: a stack trace would cost more than the expression.
 */
export class ValueFault {
  readonly message: string;

  constructor(message: string) {
    this.message = message;
  }
}

export function attempt<T>(work: () => T): T | ValueFault {
  try {
    return work();
  } catch (error) {
    if (error instanceof ValueFault) return error;
    throw error;
  }
}

/** Text such as "12", "1,200" or "$5", which a reader expects a sum to count. */
export function isNumericText(value: unknown): boolean {
  return typeof value === "string" && /^[\s\p{Sc}+-]*\p{Nd}[\p{Nd}\p{Sc}\s.,%]*$/u.test(value);
}

/** The query itself is wrong, whatever the vault holds. */
export function invalid(message: string): MynoteError {
  return new MynoteError("INVALID_QUERY", message);
}

export function unsupported(message: string): MynoteError {
  return new MynoteError("UNSUPPORTED", message);
}

export function quote(text: string): string {
  return JSON.stringify(text.length > 120 ? `${text.slice(0, 120)}…` : text);
}
