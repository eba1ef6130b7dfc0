import { compareText } from "../base/text.ts";

const BEFORE = 80;
const AFTER = 140;

/** The line that holds `offset`, or the part of a long line around it. */
function excerptAt(text: string, offset: number): string {
  const from = Math.max(offset - BEFORE, 0);
  const before = text.slice(from, offset).split(/[\r\n]/);
  const after = text.slice(offset, offset + AFTER).split(/[\r\n]/, 2);
  const lead = before.length === 1 && from > 0 ? "…" : "";
  const tail = after.length === 1 && offset + AFTER < text.length ? "…" : "";
  const whole = `${before.at(-1)}${after[0]}`.replace(/^[\uDC00-\uDFFF]|[\uD800-\uDBFF]$/g, "");
  return lead + whole.trim() + tail;
}

/** Where a link or a mention stands. */
export class Place {
  readonly path: string;
  readonly line: number;
  readonly #within: string;
  readonly #offset: number;

  constructor(path: string, line: number, within: string, offset: number) {
    this.path = path;
    this.line = line;
    this.#within = within;
    this.#offset = offset;
  }

  /** The line, shortened if it is long. */
  get text(): string {
    return excerptAt(this.#within, this.#offset);
  }

  toJSON(): { path: string; line: number; text: string } {
    return { path: this.path, line: this.line, text: this.text };
  }
}

export function byPlace(a: Place, b: Place): number {
  return compareText(a.path, b.path) || a.line - b.line;
}
