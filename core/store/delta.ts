import { occurrences } from "./occurrences.ts";

export type Range = readonly [offset: number, length: number];

/** A range to copy from the newer version, or the number of bytes to take next from the literals. */
export type Piece = Range | number;

export interface Delta {
  readonly pieces: Piece[];
  readonly literals: Buffer[];
  /** Where the newer version holds each secret. */
  readonly secrets: Range[];
}

const BLOCK_BYTES = 1024;

/** How to get `older` back from `newer`. No secret that `newer` holds ends up among the literals. */
export function reverseDelta(older: Buffer, newer: Buffer, secrets: readonly Buffer[]): Delta {
  const head = commonHead(older, newer);
  const tail = commonTail(older.subarray(head), newer.subarray(head));
  const end = older.length - tail;
  const delta: Delta = { pieces: [], literals: [], secrets: [] };

  const copies = [{ at: 0, from: 0, length: head }];
  const sources = new Map<Buffer, number>();
  for (const [from, secret] of occurrences(newer, secrets)) {
    if (sources.has(secret)) continue;
    sources.set(secret, from);
    delta.secrets.push([from, secret.length]);
  }
  for (const [at, secret] of occurrences(older, [...sources.keys()])) {
    const { length } = secret;
    if (at < end && at + length > head) copies.push({ at, from: sources.get(secret)!, length });
  }
  copies.push({ at: end, from: newer.length - tail, length: tail });

  let done = 0;
  for (const { at, from, length } of copies.sort((left, right) => left.at - right.at)) {
    if (at > done) {
      delta.pieces.push(at - done);
      delta.literals.push(older.subarray(done, at));
    }
    const overlap = Math.max(done - at, 0);
    if (length > overlap) delta.pieces.push([from + overlap, length - overlap]);
    done = Math.max(done, at + length);
  }
  return delta;
}

export function applyDelta(newer: Buffer, pieces: readonly Piece[], literals: Buffer): Buffer {
  let taken = 0;
  return Buffer.concat(
    pieces.map((piece) =>
      typeof piece === "number" ? literals.subarray(taken, (taken += piece)) : sliceOf(newer, piece),
    ),
  );
}

export function literalLength(pieces: readonly Piece[]): number {
  return pieces.reduce<number>((sum, piece) => sum + (typeof piece === "number" ? piece : 0), 0);
}

export function sliceOf(bytes: Buffer, [offset, length]: Range): Buffer {
  return bytes.subarray(offset, offset + length);
}

export function startsWith(bytes: Buffer, head: Buffer): boolean {
  return bytes.subarray(0, head.length).equals(head);
}

export function commonHead(left: Buffer, right: Buffer): number {
  return commonRun(left, right, (bytes, done, length) => bytes.subarray(done, done + length));
}

function commonTail(left: Buffer, right: Buffer): number {
  return commonRun(left, right, (bytes, done, length) =>
    bytes.subarray(bytes.length - done - length, bytes.length - done),
  );
}

/** Compares in blocks, which is native, and halves the block to close in on the first difference. */
function commonRun(
  left: Buffer,
  right: Buffer,
  block: (bytes: Buffer, done: number, length: number) => Buffer,
): number {
  const limit = Math.min(left.length, right.length);
  let done = 0;
  for (let length = BLOCK_BYTES; length >= 1; length /= 2) {
    while (done + length <= limit && block(left, done, length).equals(block(right, done, length)))
      done += length;
  }
  return done;
}
