const FIRST_BLOCK = 8;
const LARGEST_BLOCK = 256;
const LINK = 4;
// What is kept for each list.
const [HEAD, TAIL, BLOCK_END, BLOCK_SIZE, LAST_ID, FIELDS] = [0, 1, 2, 3, 4, 5];

/** A copy with room for `length` items, or the array itself if it has that already. */
export function withRoom<Items extends Uint8Array | Int32Array | Uint32Array | Uint16Array>(
  items: Items,
  length: number,
): Items {
  if (length <= items.length) return items;
  const larger = new (items.constructor as new (length: number) => Items)(Math.max(length, items.length * 2));
  larger.set(items);
  return larger;
}

/**
 * Very many append-only lists of small numbers, as varints in one buffer. Each list is a chain of
 * blocks that double in size, so a rare word costs 8 bytes and appending never moves anything.
 */
export class ByteLists {
  #bytes = new Uint8Array(1 << 12);
  #used = FIRST_BLOCK;
  #lists = new Uint32Array(FIELDS * 64);
  #values = new Int32Array(1 << 10);

  /** Where `read` puts a list. */
  get values(): Int32Array {
    return this.#values;
  }

  /** Notes `id` as the list's latest, and returns its distance from the one before, or from -1. */
  advance(list: number, id: number): number {
    const at = list * FIELDS;
    if (at >= this.#lists.length) this.#lists = withRoom(this.#lists, at + FIELDS);
    const distance = id + 1 - this.#lists[at + LAST_ID]!;
    this.#lists[at + LAST_ID] = id + 1;
    return distance;
  }

  /** Appends to a list that `advance` has been called for. */
  push(list: number, value: number): void {
    const lists = this.#lists;
    const at = list * FIELDS;
    do {
      if (lists[at + TAIL] === lists[at + BLOCK_END]) this.#addBlock(at);
      this.#bytes[lists[at + TAIL]!++] = value > 0x7f ? (value & 0x7f) | 0x80 : value;
      value >>>= 7;
    } while (value > 0);
  }

  /** Decodes a list into `values` and returns its length. */
  read(list: number): number {
    const bytes = this.#bytes;
    const tail = this.#lists[list * FIELDS + TAIL] ?? 0;
    let at = this.#lists[list * FIELDS + HEAD] ?? 0;
    let count = 0;
    let value = 0;
    let shift = 0;
    for (let size = FIRST_BLOCK; ; size = Math.min(size * 2, LARGEST_BLOCK)) {
      // Later blocks lie later in the buffer.
      const end = Math.min(at + size - LINK, tail);
      if (count + size > this.#values.length) this.#values = withRoom(this.#values, count + size);
      const values = this.#values;
      for (; at < end; at++) {
        const byte = bytes[at]!;
        value |= (byte & 0x7f) << shift;
        shift += 7;
        if (byte > 0x7f) continue;
        values[count++] = value;
        value = shift = 0;
      }
      if (end === tail) return count;
      at = (bytes[end]! | (bytes[end + 1]! << 8) | (bytes[end + 2]! << 16) | (bytes[end + 3]! << 24)) >>> 0;
    }
  }

  #addBlock(at: number): void {
    const lists = this.#lists;
    const size = Math.min(lists[at + BLOCK_SIZE]! * 2 || FIRST_BLOCK, LARGEST_BLOCK);
    const start = this.#used;
    this.#used += size;
    this.#bytes = withRoom(this.#bytes, this.#used);
    const link = lists[at + BLOCK_END]!;
    if (link === 0) lists[at + HEAD] = start;
    else for (let byte = 0; byte < LINK; byte++) this.#bytes[link + byte] = start >>> (byte * 8);
    lists[at + TAIL] = start;
    lists[at + BLOCK_END] = start + size - LINK;
    lists[at + BLOCK_SIZE] = size;
  }
}
