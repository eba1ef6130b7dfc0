import { MEGABYTE } from "../base/limits.ts";

/** A smaller vault would save little, and each search would pay for decoding the notes that it shows. */
export const LEAST_FILES_TO_STORE = 10_000;
/** A longer note is slow to decode, and most searches read it, so it is held as a string. */
export const MAX_STORED_BYTES = 64 * 1024;

/**
 * Holds many notes as UTF-8, end to end in large buffers. That is quicker to fill than strings are, takes less room,
 * and gives the garbage collector nothing to do. A buffer is freed only when none of its notes is left.
 */
export class TextStore {
  #buffer = Buffer.alloc(0);
  #used = 0;

  /** Where the next text will go. One that is read into here need not be moved. */
  get room(): Buffer {
    if (this.#buffer.length - this.#used <= MAX_STORED_BYTES) {
      this.#buffer = Buffer.allocUnsafeSlow(2 * MEGABYTE);
      this.#used = 0;
    }
    return this.#buffer.subarray(this.#used);
  }

  add(bytes: Buffer): StoredText {
    if (bytes.buffer !== this.#buffer.buffer) this.room.set(bytes);
    return new StoredText(this.#buffer, this.#used, (this.#used += bytes.length));
  }
}

/** Work on a note asks for its text many times in a row. To remember more would outlive the young heap, and cost more. */
let latest: StoredText | undefined;
let latestText = "";

class StoredText {
  readonly #buffer: Buffer;
  readonly #start: number;
  readonly #end: number;

  constructor(buffer: Buffer, start: number, end: number) {
    this.#buffer = buffer;
    this.#start = start;
    this.#end = end;
  }

  get text(): string {
    if (latest !== this) [latest, latestText] = [this, this.#buffer.toString("utf8", this.#start, this.#end)];
    return latestText;
  }
}
