const LONGEST_LIST = 32;

/** Values by key, in the order added. Most keys have few, and a short list takes a third of a set's memory. */
export class MultiMap<Key, Value> {
  readonly #groups = new Map<Key, readonly Value[] | Set<Value>>();

  get(key: Key): Iterable<Value> {
    return this.#groups.get(key) ?? [];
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
