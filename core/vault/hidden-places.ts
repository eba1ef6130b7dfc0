import { messageOf } from "../base/errors.ts";
import { folderOf, isWithin, joinPath, rebased } from "../base/paths.ts";
import { hiding, type PathTest, splitGlob } from "../config/path-entries.ts";
import type { Mark, Marks } from "../store/disk/marks.ts";
import type { Store } from "../store/store.ts";
import type { Catalogue } from "./catalogue.ts";

const REMARK_DELAY_MS = 500;
/** Every save by rename leaves one mark behind. */
const MAX_REPLACED = 4;

/** One entry of `hiddenPaths`, and the places that it has matched. */
interface Trail {
  readonly entry: string;
  marks: readonly Mark[];
  covers: PathTest;
}

/**
 * Follows the places that `hiddenPaths` name through renames. While a place is not where it was, each path is
 * compared with it before that path is shown, so nothing depends on the watcher being quick.
 */
export class HiddenPlaces {
  readonly #marks: Marks;
  readonly #store: Store;
  readonly #catalogue: Catalogue;
  readonly #onMoved: () => void;
  readonly #warn: (message: string) => void;
  readonly #trails = new Map<string, Trail>();
  /** The marks that are not at their paths. `isGone` says that nothing else is, either. */
  #lost: { trail: Trail; mark: Mark; isGone: boolean }[] = [];
  #lostKey = "[]";
  /** Paths that are none of the lost places. */
  readonly #cleared = new Set<string>();
  #isChecked = false;
  #isSwept = true;
  #remarking: NodeJS.Timeout | undefined;

  constructor(
    marks: Marks,
    store: Store,
    catalogue: Catalogue,
    onMoved: () => void,
    warn: (message: string) => void,
  ) {
    this.#marks = marks;
    this.#store = store;
    this.#catalogue = catalogue;
    this.#onMoved = onMoved;
    this.#warn = warn;
    catalogue.subscribe((path) => {
      if (this.#trails.size === 0) return;
      for (let part = path; part && this.#cleared.size > 0; part = folderOf(part)) this.#cleared.delete(part);
      // A save gives a note a new identity and new content, and a rename may follow at once.
      for (const trail of this.#trails.values()) {
        if (trail.marks.some((mark) => mark.path === path)) this.#remark(trail);
      }
      this.#remarking ??= setTimeout(() => this.#remarkAll(), REMARK_DELAY_MS).unref();
    });
  }

  /** Like `hiding`, and also covers the entries' places wherever they have gone. */
  hiding(entries: readonly string[]): PathTest {
    const trails = entries.map((entry) => this.#trails.get(entry) ?? this.#follow(entry));
    const isNamed = hiding(entries);
    return (path) => {
      if (isNamed(path)) return true;
      this.#check();
      this.#examine(path);
      return trails.some(({ covers }) => covers(path));
    };
  }

  /** The places that an entry hides under other names than its own. */
  renamed(entry: string): string[] {
    this.sweep();
    const marks = this.#trails.get(entry)?.marks ?? [];
    return otherNames(entry, marks).filter((path) => this.#marks.idOf(path) !== undefined);
  }

  /** Looks for lost places among the files that are known already, and may be in an index. */
  sweep(): void {
    this.#check();
    if (this.#isSwept) return;
    for (const path of [...this.#catalogue.folders, ...this.#catalogue.files.keys()]) this.#examine(path);
    this.#isSwept = true;
  }

  close(): void {
    if (this.#remarking) this.#remarkAll();
  }

  #follow(entry: string): Trail {
    const marks = this.#marks.load(entry) ?? [];
    const trail = { entry, marks, covers: coverOf(entry, marks) };
    this.#trails.set(entry, trail);
    this.#remark(trail);
    this.#isChecked = false;
    return trail;
  }

  #remarkAll(): void {
    clearTimeout(this.#remarking);
    this.#remarking = undefined;
    for (const trail of this.#trails.values()) this.#remark(trail);
  }

  /** Marks the places as they are now. One that was replaced keeps its mark, as it may have been renamed first. */
  #remark(trail: Trail): void {
    const { base } = splitGlob(trail.entry);
    const paths = new Set([...(base ? this.#marks.find(base) : []), ...trail.marks.map(({ path }) => path)]);
    paths.delete("");
    const marks = [...paths].flatMap((path) => {
      const earlier = trail.marks.filter((mark) => mark.path === path);
      const now = this.#marks.markOf(path);
      if (!now) return earlier;
      const replaced = earlier.filter(({ id }) => id !== now.id).slice(0, MAX_REPLACED);
      // A sync tool empties a folder before it removes it.
      const prints = now.prints.length > 0 ? now.prints : (earlier[0]?.prints ?? []);
      const { sinceMs } = earlier.find(({ id }) => id === now.id) ?? now;
      return [{ ...now, prints, sinceMs }, ...replaced.map((mark) => ({ ...mark, prints: [] }))];
    });
    this.#update(trail, marks);
  }

  /** Once in each run of synchronous code. */
  #check(): void {
    if (this.#isChecked || this.#trails.size === 0) return;
    this.#isChecked = true;
    queueMicrotask(() => (this.#isChecked = false));
    this.#lost = [...this.#trails.values()].flatMap((trail) =>
      trail.marks.flatMap((mark) => {
        if (mark.id === "" && mark.prints.length === 0) return [];
        const id = this.#marks.idOf(mark.path);
        return id === mark.id ? [] : [{ trail, mark, isGone: id === undefined }];
      }),
    );
    const key = JSON.stringify(this.#lost.map(({ trail, mark, isGone }) => [trail.entry, mark.id, isGone]));
    if (key === this.#lostKey) return;
    this.#lostKey = key;
    this.#cleared.clear();
    this.#isSwept = this.#lost.length === 0;
    for (const { trail, mark, isGone } of this.#lost) {
      const now = isGone && mark.prints.length > 0 ? this.#byJournal(mark) : undefined;
      if (now && !trail.marks.some(({ path }) => path === now.path)) this.#moved(trail, mark, now, true);
    }
  }

  /** A move of ours, by any process, may rewrite a note's own links, after which only the journal can tell. */
  #byJournal(mark: Mark): Mark | undefined {
    const steps = [];
    for (const change of this.#store.changes()) {
      if (change.timeMs < mark.sinceMs) break;
      steps.unshift(change.steps);
    }
    let place = mark.path;
    for (const { path, to } of steps.flat())
      if (to && isWithin(place, path)) place = rebased(place, path, to);
    return place === mark.path ? undefined : this.#marks.markOf(place);
  }

  #examine(path: string): void {
    // A caller's path may lead anywhere. What it reaches in the vault is asked about again, by its real path.
    if (this.#lost.length === 0 || /(?:^|\/)\./.test(path)) return;
    for (let part = path; part; part = folderOf(part)) {
      if (this.#cleared.has(part)) continue;
      const id = this.#marks.idOf(part);
      if (id === undefined) continue;
      this.#cleared.add(part);
      const wanted = this.#lost.flatMap(({ mark, isGone }) => (isGone ? mark.prints : []));
      const prints = this.#marks.printsOf(part, wanted);
      for (const { trail, mark, isGone } of this.#lost) {
        const isAlike =
          isGone && prints.filter((print) => mark.prints.includes(print)).length * 2 > prints.length;
        const isSame = id !== "" && id === mark.id;
        if ((isSame || isAlike) && !trail.marks.some((known) => known.path === part && known.id === id)) {
          this.#moved(trail, mark, this.#marks.markOf(part) ?? { ...mark, path: part }, isSame);
        }
      }
    }
  }

  /** A place that only looks alike may be one of several copies, so the search for the original goes on. */
  #moved(trail: Trail, from: Mark, to: Mark, isSame: boolean): void {
    const former = this.#marks.markOf(from.path) ?? { ...from, id: "", prints: [] };
    const others = trail.marks.filter((mark) => !isSame || mark.id !== from.id);
    // A former name stays covered, as conflict copies and folder descriptions keep it.
    const isKept = others.some(({ path }) => path === from.path);
    this.#update(trail, [to, ...others, ...(isKept ? [] : [former])]);
    this.#onMoved();
  }

  #update(trail: Trail, marks: readonly Mark[]): void {
    if (JSON.stringify(marks) === JSON.stringify(trail.marks)) return;
    trail.marks = marks;
    trail.covers = coverOf(trail.entry, marks);
    try {
      this.#marks.save(trail.entry, marks);
    } catch (error) {
      this.#warn(`The state folder cannot keep track of hidden "${trail.entry}": ${messageOf(error)}`);
    }
  }
}

function otherNames(entry: string, marks: readonly Mark[]): string[] {
  const isNamed = hiding([splitGlob(entry).base]);
  return [...new Set(marks.map(({ path }) => path))].filter((path) => !isNamed(path));
}

function coverOf(entry: string, marks: readonly Mark[]): PathTest {
  const { pattern } = splitGlob(entry);
  const entries = otherNames(entry, marks).map((path) => `/${pattern ? joinPath(path, pattern) : path}`);
  return entries.length > 0 ? hiding(entries) : () => false;
}
