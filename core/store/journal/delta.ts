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

export function commonTail(left: Buffer, right: Buffer): number {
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

/** Every place where one of `needles` lies in `bytes`, in one pass however many they are. */
export function* occurrences(
  bytes: Buffer,
  needles: readonly Buffer[],
): Generator<[at: number, needle: Buffer]> {
  const sorted = needles.filter(({ length }) => length > 0).sort((left, right) => left.compare(right));
  if (sorted.length === 0) return;
  const opens = new Uint8Array(256);
  for (const needle of sorted) opens[needle[0]!] = 1;

  /** In a run of needles that agree before `depth`, the first whose byte there is at least `byte`. */
  function firstFrom(low: number, high: number, depth: number, byte: number): number {
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (sorted[middle]![depth]! < byte) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  for (let at = 0; at < bytes.length; at++) {
    if (!opens[bytes[at]!]) continue;
    let [low, high] = [0, sorted.length];
    for (let depth = 0; high - low > 1 && at + depth < bytes.length; depth++) {
      const byte = bytes[at + depth]!;
      low = firstFrom(low, high, depth, byte);
      high = firstFrom(low, high, depth, byte + 1);
      while (low < high && sorted[low]!.length === depth + 1) yield [at, sorted[low++]!];
    }
    const last = high - low === 1 ? sorted[low]! : undefined;
    if (last?.equals(bytes.subarray(at, at + last.length))) yield [at, last];
  }
}
