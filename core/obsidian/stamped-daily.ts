import { MultiMap } from "../base/collections.ts";
import { localDate } from "../base/dates.ts";
import { nameKey } from "../base/paths.ts";
import { cleanPrefix, noteFilename, parseNoteName } from "../base/stamped-names.ts";
import type { VaultFile, VaultIndex } from "../vault/types.ts";
import type { Vault } from "../vault/vault.ts";

const MINUTE_MS = 60_000;

/** The notes at the vault's root that have a date in their name, by that date. */
class DatedRootNotes implements VaultIndex {
  readonly #byDate = new MultiMap<string, string>();

  set({ path }: VaultFile): void {
    const date = dateOf(path);
    if (!date) return;
    this.#byDate.delete(date, path);
    this.#byDate.add(date, path);
  }

  delete(path: string): void {
    this.#byDate.delete(dateOf(path) ?? "", path);
  }

  on(date: string): Iterable<string> {
    return this.#byDate.get(date);
  }
}

/**
 * Returns a way to get the path of the day's newest `<prefix> YYYY-MM-DD *.md` at the root, or of the one to
 * make. That way is quick enough to run under the write lock, so that writers who race agree on one note.
 */
export async function stampedDailyPath(
  vault: Vault,
  prefix: string,
  date: Date,
  /** Daily Notes saves no settings until one is changed, and names its notes `YYYY-MM-DD.md`. */
  orPlainDate: boolean,
): Promise<() => Promise<string>> {
  const index = await vault.index(DatedRootNotes);
  const day = localDate(date);
  const stem = nameKey(`${cleanPrefix(prefix)} ${day}`);
  const isOfDay = (path: string): boolean =>
    nameKey(path).startsWith(stem) && /[ .]/.test(path[stem.length]!);
  return async () => {
    const now = new Date();
    const fresh = noteFilename(prefix, localDate(now) === day ? now : date);
    // Another process may have made the note too recently for the index to know.
    const recent = [noteFilename(prefix, new Date(now.getTime() - MINUTE_MS)), fresh];
    const paths = [...new Set([...index.on(day), ...recent])].filter(isOfDay);
    const files = await Promise.all(paths.map((path) => vault.file(path)));
    const newest = files.filter((file) => file !== undefined).sort(newestFirst)[0];
    return (newest ?? (orPlainDate ? await vault.file(`${day}.md`) : undefined))?.path ?? fresh;
  };
}

function dateOf(path: string): string | undefined {
  return path.includes("/") || !/\.md$/i.test(path) ? undefined : parseNoteName(path.slice(0, -3))?.date;
}

function newestFirst(a: VaultFile, b: VaultFile): number {
  const [first, second] = [parseNoteName(a.title)!, parseNoteName(b.title)!];
  if (first.datetime !== second.datetime) return first.datetime < second.datetime ? 1 : -1;
  return second.sequence - first.sequence || b.mtimeMs - a.mtimeMs;
}
