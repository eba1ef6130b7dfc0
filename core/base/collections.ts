/** A list as an optional field. */
export function unlessEmpty<List extends readonly unknown[]>(list: List): List | undefined {
  return list.length > 0 ? list : undefined;
}

/** How many leading items pass a test that holds for a prefix of the list. */
export function countWhile<T>(items: ArrayLike<T>, passes: (item: T) => boolean): number {
  let low = 0;
  let high = items.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (passes(items[middle]!)) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Changes a key's count. A key that is down to nothing is dropped. */
export function addCount<Key>(counts: Map<Key, number>, key: Key, change: number): void {
  const count = (counts.get(key) ?? 0) + change;
  if (count > 0) counts.set(key, count);
  else counts.delete(key);
}

/** Adds an item to a key's list. */
export function addItem<Key, Item>(lists: Map<Key, Item[]>, key: Key, item: Item): void {
  if (!lists.get(key)?.push(item)) lists.set(key, [item]);
}

/** What a map or a weak map has for a key. If that is nothing, it is made and kept. */
export function getOrAdd<Key, Value extends {}>(
  known: { get(key: Key): Value | undefined; set(key: Key, value: Value): unknown },
  key: Key,
  make: (key: Key) => NoInfer<Value>,
): Value {
  let value = known.get(key);
  if (value === undefined) known.set(key, (value = make(key)));
  return value;
}

/** The first of the items that share each key. */
export function distinctBy<Item>(items: Iterable<Item>, keyOf: (item: Item) => string): Item[] {
  const firsts = new Map<string, Item>();
  for (const item of items) {
    const key = keyOf(item);
    if (!firsts.has(key)) firsts.set(key, item);
  }
  return [...firsts.values()];
}

/** `work`, done once for each text. */
export function memo<Result extends {}>(work: (text: string) => Result): (text: string) => Result {
  const known = new Map<string, Result>();
  return (text) => getOrAdd(known, text, work);
}

const LONGEST_LIST = 32;

/** Values by key, in the order added. Most keys have few, and a short list takes a third of a set's memory. */
export class MultiMap<Key, Value> {
  readonly #groups = new Map<Key, readonly Value[] | Set<Value>>();

  get(key: Key): Iterable<Value> {
    return this.#groups.get(key) ?? [];
  }

  has(key: Key): boolean {
    return this.#groups.has(key);
  }

  sizes(): [key: Key, size: number][] {
    return Array.from(this.#groups, ([key, group]) => [
      key,
      group instanceof Set ? group.size : group.length,
    ]);
  }

  /** `value` must be new to the key. */
  add(key: Key, value: Value): void {
    const group = this.#groups.get(key) ?? [];
    if (group instanceof Set) group.add(value);
    // Unlike `push`, `concat` leaves no spare room.
    else
      this.#groups.set(key, group.length < LONGEST_LIST ? group.concat([value]) : new Set(group).add(value));
  }

  delete(key: Key, value: Value): void {
    const group = this.#groups.get(key) ?? [];
    const rest = group instanceof Set ? group : group.filter((other) => other !== value);
    if (rest instanceof Set) rest.delete(value);
    if (rest instanceof Set ? rest.size > 0 : rest.length > 0) this.#groups.set(key, rest);
    else this.#groups.delete(key);
  }
}

/** The files that an index has yet to read, by path, oldest first. */
export class Backlog<File extends { readonly path: string }> {
  readonly #files = new Map<string, File>();
  /** One iterator throughout: a new one would first walk past every entry deleted so far. */
  #cursor: Iterator<File> | undefined;

  add(file: File): void {
    this.#files.set(file.path, file);
  }

  delete(path: string): void {
    this.#files.delete(path);
  }

  /** Hands up to `count` files to `read`. Returns whether more are left. */
  take(count: number, read: (file: File) => void): boolean {
    for (let taken = 0; taken < count && this.#files.size > 0; taken++) {
      const file = (this.#cursor ??= this.#files.values()).next().value as File;
      this.#files.delete(file.path);
      read(file);
    }
    if (this.#files.size === 0) this.#cursor = undefined;
    return this.#files.size > 0;
  }
}
