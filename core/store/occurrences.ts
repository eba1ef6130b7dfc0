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
