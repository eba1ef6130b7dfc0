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
