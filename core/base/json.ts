export function jsonBytes(value: unknown): number {
  return Buffer.byteLength(JSON.stringify(value) ?? "");
}

/** A JSON string takes at most six bytes for each UTF-16 unit. */
export function fitsInJson(text: string, maxBytes: number): boolean {
  return text.length * 6 + 2 <= maxBytes || (text.length <= maxBytes && jsonBytes(text) <= maxBytes);
}

/** The furthest offset up to `end` at which the text from `start` fits in JSON, never inside a character. */
export function fittingEnd(
  text: string,
  { start, end }: { start: number; end: number },
  maxBytes: number,
): number {
  let bytes = 2;
  let offset = start;
  for (const character of text.slice(start, Math.min(end, start + maxBytes + 1))) {
    bytes += jsonLength(character.codePointAt(0)!);
    if (bytes > maxBytes && offset > start) break;
    offset += character.length;
  }
  return offset;
}

function jsonLength(codePoint: number): number {
  if (codePoint < 0x20) return "\b\t\n\f\r".includes(String.fromCharCode(codePoint)) ? 2 : 6;
  if (codePoint < 0x80) return codePoint === 0x22 || codePoint === 0x5c ? 2 : 1;
  if (codePoint >= 0xd800 && codePoint <= 0xdfff) return 6;
  return codePoint < 0x800 ? 2 : codePoint < 0x10000 ? 3 : 4;
}

/** The leading items whose JSON fits in `maxBytes`. Unlike a page, that may be none. */
export function within<Item>(items: Iterable<Item>, maxBytes: number): Item[] {
  const taken: Item[] = [];
  let bytes = 1;
  for (const item of items) {
    bytes += jsonBytes(item) + 1;
    if (bytes > maxBytes) break;
    taken.push(item);
  }
  return taken;
}

/** The value that a text spells in JSON, or else the text itself. */
export function parseIfJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Whether lists and objects nest more than `levels` deep in a value. */
export function isDeeperThan(value: unknown, levels: number): boolean {
  if (typeof value !== "object" || value === null) return false;
  return levels === 0 || Object.values(value).some((item) => isDeeperThan(item, levels - 1));
}

/** The start of a list that may be far longer. */
export interface Sample<Items> {
  readonly total: number;
  readonly top: Items;
}

export function sample<Item>(items: readonly Item[], maxBytes: number): Sample<Item[]> | undefined {
  return items.length > 0 ? { total: items.length, top: within(items, maxBytes) } : undefined;
}

export function sampleRecord<Value>(
  entries: [string, Value][],
  maxBytes: number,
): Sample<Record<string, Value>> | undefined {
  const some = sample(entries, maxBytes);
  return some && { total: some.total, top: Object.fromEntries(some.top) };
}
