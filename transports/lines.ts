import type { Readable, Writable } from "node:stream";
import { MAX_MESSAGE_BYTES } from "../core/base/limits.ts";
import { MAX_UNSENT_BYTES } from "./limits.ts";
import { decodeMessage, EDGE_BYTES, type Message, type Send, tooLargeReply } from "./messages.ts";

const NEWLINE = 0x0a;

/** Cuts a byte stream into lines, looking at each byte once. Of an oversized line it keeps only the ends. */
export class LineSplitter {
  readonly #onLine: (line: Buffer) => void;
  readonly #onOversized: (head: Buffer, tail: Buffer) => void;
  readonly #maxBytes: number;
  #parts: Buffer[] = [];
  #bytes = 0;
  #head: Buffer | undefined;

  constructor(
    onLine: (line: Buffer) => void,
    onOversized: (head: Buffer, tail: Buffer) => void,
    maxBytes = MAX_MESSAGE_BYTES,
  ) {
    this.#onLine = onLine;
    this.#onOversized = onOversized;
    this.#maxBytes = maxBytes;
  }

  push(chunk: Buffer): void {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, start)) {
      this.#add(chunk.subarray(start, end));
      this.endLine();
      start = end + 1;
    }
    if (start < chunk.length) this.#add(chunk.subarray(start));
  }

  endLine(): void {
    const line = this.#parts.length === 1 ? this.#parts[0]! : Buffer.concat(this.#parts);
    const head = this.#head;
    this.#parts = [];
    this.#bytes = 0;
    this.#head = undefined;
    if (head) this.#onOversized(head, line);
    else if (line.some((byte) => byte > 0x20)) this.#onLine(line);
  }

  #add(part: Buffer): void {
    this.#parts.push(part);
    this.#bytes += part.length;
    if (this.#bytes <= this.#maxBytes) return;
    const kept = Buffer.concat(this.#parts);
    this.#head ??= Buffer.from(kept.subarray(0, EDGE_BYTES));
    this.#parts = [Buffer.from(kept.subarray(-EDGE_BYTES))];
  }
}

export function lineWriter(output: Writable): Send {
  return (message) => void output.write(`${JSON.stringify(message)}\n`);
}

/** Reads one message a line, and answers bad lines on `output`. Resolves when either stream has ended. */
export function readLines(
  input: Readable,
  output: Writable,
  receive: (message: Message) => void,
): Promise<void> {
  const send = lineWriter(output);
  const isSocket = Object.is(input, output);
  const splitter = new LineSplitter(
    (line) => decodeMessage(line, receive, send),
    (head, tail) => send(tooLargeReply(head, tail)),
  );
  return new Promise((resolve) => {
    input.on("data", (chunk: Buffer) => {
      splitter.push(chunk);
      // On one socket, two peers that both stopped reading would wait for each other for ever.
      if (output.writableLength > MAX_UNSENT_BYTES && !isSocket) input.pause();
    });
    output.on("drain", () => input.resume());
    input.on("end", () => {
      // A last line needs no newline from a shell; from a socket, it is what a dying peer left.
      if (!isSocket) splitter.endLine();
      resolve();
    });
    input.on("close", resolve).on("error", () => resolve());
    output.on("error", () => resolve());
    input.resume();
  });
}
