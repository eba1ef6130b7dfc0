import { messageOf, MynoteError } from "../base/errors.ts";
import { isWithin, joinPath, nameKey, nameOf, rebased } from "../base/paths.ts";
import { hiding, type PathTest, splitGlob } from "../config/path-entries.ts";
import {
  type HiddenRecord,
  type HiddenRecords,
  isAsStamped,
  type Place,
  type Stamps,
} from "../store/disk/hidden-records.ts";
import { TRASH } from "../store/disk/names.ts";
import type { Store } from "../store/store.ts";
import type { StepSummary } from "../store/types.ts";
import type { Catalogue } from "./catalogue.ts";
import { Newcomers } from "./newcomers.ts";

const REVIEW_DELAY_MS = 500;
/** Folders that are made this close together came in one copy of the vault. */
const TOGETHER_MS = 1000;
/** Dot-names are never served, and editors and sync tools make and delete the others as they save. */
const UNTRACKED = /(?:^|\/)[.~]|(?:~|\.tmp)$/;

/** One entry of `hiddenPaths`. */
interface Tracked extends HiddenRecord {
  /** By the entry's own name and those that renames gave it. */
  readonly covers: PathTest;
  /** Hidden files that are gone, and whose new place is unknown. */
  readonly missing: readonly string[];
  /** The place of each hidden file, by its name. */
  readonly names: ReadonlyMap<string, string>;
  /** Absent when the entry must be reviewed before its next use. */
  stamps?: Stamps | undefined;
}

/**
 * Keeps account of the files that `hiddenPaths` hide. A renamed place is followed by its id on disk or by the journal.
 * A file that has gone in any other way may now be anywhere, so its entry hides the whole vault until the owner has looked.
 */
export class HiddenPlaces {
  readonly #records: HiddenRecords;
  readonly #store: Store;
  readonly #catalogue: Catalogue;
  readonly #onChanged: () => void;
  readonly #warn: (message: string) => void;
  readonly #newcomers: Newcomers;
  readonly #tracked = new Map<string, Tracked>();
  /** Entries whose files the catalogue has seen change. */
  readonly #touched = new Set<string>();
  /** Entries whose record on disk is behind, since it cannot be written. */
  readonly #unsaved = new Set<string>();
  #timer: NodeJS.Timeout | undefined;
  #isCheckedThisTick = false;
  #isCatalogueChecked = false;

  /** `onChanged` is called when an entry comes to hide other paths than before. */
  constructor(
    records: HiddenRecords,
    store: Store,
    catalogue: Catalogue,
    onChanged: () => void,
    warn: (message: string) => void,
  ) {
    this.#records = records;
    this.#store = store;
    this.#catalogue = catalogue;
    this.#onChanged = onChanged;
    this.#warn = warn;
    this.#newcomers = new Newcomers(records, catalogue, (timeMs) => this.#stepsSince(timeMs), onChanged);
    catalogue.subscribe((path, file) => {
      this.#isCatalogueChecked = false;
      for (const tracked of this.#tracked.values()) {
        if (!tracked.covers(path)) continue;
        // Some drives do not update a folder's times.
        if (!file) tracked.stamps = undefined;
        this.#touched.add(tracked.entry);
        this.#timer ??= setTimeout(() => this.reviewTouched(), REVIEW_DELAY_MS).unref();
      }
    });
  }

  /** Like `hiding`, and also covers the entries' files wherever they may have gone. */
  hiding(entries: readonly string[]): PathTest {
    for (const entry of entries) if (!this.#tracked.has(entry)) this.#review(entry);
    return (path) => {
      // A file that was read before the last check cannot be one that has gone since.
      if (!this.#isCatalogueChecked || !this.#catalogue.files.has(path)) this.#check();
      return entries.some((entry) => {
        const { missing, covers, names } = this.#tracked.get(entry)!;
        return (
          missing.length > 0 || covers(path) || this.#mayComeFrom(path, names.get(nameKey(nameOf(path))))
        );
      });
    };
  }

  /** Throws while one of these entries hides the whole vault, so that no answer passes for an empty one. */
  assertNoneMissing(entries: readonly string[]): void {
    this.#check();
    if (!entries.some((entry) => this.#tracked.get(entry)?.missing.length)) return;
    throw new MynoteError(
      "HIDDEN_FILES_MISSING",
      "Files that are hidden from this client were moved or deleted, and may now be anywhere in the vault. " +
        "Nothing is served until the owner has looked. Ask them to run `mynote-mcp doctor`.",
    );
  }

  /** The places that an entry hides under other names than its own. */
  renamed(entry: string): string[] {
    const { places } = this.#review(entry);
    return otherNames(entry, places).filter((path) => this.#records.idOf(path) !== undefined);
  }

  /** The missing files of every entry that has been used with this vault, by any client. */
  missing(): [entry: string, paths: readonly string[]][] {
    const entries = new Set([...this.#tracked.keys(), ...this.#records.entries()]);
    const all = [...entries].map((entry) => this.#review(entry));
    return all.flatMap(({ entry, missing }) => (missing.length > 0 ? [[entry, missing]] : []));
  }

  /** For when the owner has looked. Running servers notice that the record has changed. */
  forget(entry: string, paths: readonly string[]): void {
    const { places, sinceMs } = this.#review(entry);
    const gone = new Set(paths);
    const rest = places.map((place) => ({
      ...place,
      files: place.files.filter(([path]) => !gone.has(path)),
    }));
    this.#records.save({ entry, places: rest, sinceMs });
  }

  /** Records the latest saves, each of which may have given a file a new id. */
  reviewTouched(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    for (const entry of this.#touched) this.#review(entry);
    this.#touched.clear();
  }

  /** A sync tool can deliver a file under its folder's new name before it deletes the one in the hidden `place`. */
  #mayComeFrom(path: string, place: string | undefined): boolean {
    if (place === undefined) return false;
    const arrivalMs = this.#newcomers.arrivalOf(path);
    return arrivalMs !== undefined && arrivalMs > this.#records.bornMs(place) + TOGETHER_MS;
  }

  #check(): void {
    if (this.#isCheckedThisTick || this.#tracked.size === 0) return;
    this.#isCheckedThisTick = this.#isCatalogueChecked = true;
    queueMicrotask(() => (this.#isCheckedThisTick = false));
    for (const { entry, stamps } of this.#tracked.values())
      if (!stamps || !isAsStamped(stamps)) this.#review(entry);
  }

  /** Compares an entry's record, which other processes update too, with the disk. */
  #review(entry: string): Tracked {
    const earlier = this.#tracked.get(entry);
    const stamps: Stamps = new Map();
    let stored: HiddenRecord | undefined;
    try {
      this.#records.vault.assertAvailable();
      stored = this.#records.load(entry, stamps);
    } catch (error) {
      if (earlier) return earlier;
      throw error;
    }
    const record = (this.#unsaved.has(entry) ? earlier : stored) ?? earlier ?? { places: [], sinceMs: 0 };
    const startedAtMs = Date.now();
    let steps: StepSummary[] | undefined;
    const byJournal = (path: string): string | undefined =>
      whereNow(path, (steps ??= this.#stepsSince(record.sinceMs)));

    const known = this.#followed(entry, record.places, byJournal);
    const covers = coverOf(entry, known);
    const listed = [...new Set(known.map(({ path }) => path))].map((path) => {
      const all = this.#records.list(path, stamps);
      const files = all.filter((each) => !each.isFolder && !UNTRACKED.test(each.path) && covers(each.path));
      return { path, id: all[0]?.id ?? "", files: files.map(({ path, id }) => [path, id] as const) };
    });
    const lost = this.#lost(known, listed, byJournal);
    const places = listed.map((place) => ({
      ...place,
      files: [...place.files, ...lost.filter(([path]) => isWithin(path, place.path))],
    }));
    const missing = lost.map(([path]) => path);
    const sinceMs = missing.length > 0 ? record.sinceMs : startedAtMs;
    if (JSON.stringify(places) !== JSON.stringify(stored?.places ?? []))
      this.#save({ entry, places, sinceMs });
    const names = new Map(
      places.flatMap(({ path, files }) => files.map(([file]) => [nameKey(nameOf(file)), path] as const)),
    );

    // A move of ours shows on the disk before it does in the journal, so a loss is looked into again.
    const tracked = {
      entry,
      places,
      sinceMs,
      covers,
      missing,
      names,
      stamps: lost.length > 0 ? undefined : stamps,
    };
    this.#tracked.set(entry, tracked);
    const isAsBefore =
      earlier?.places.length === places.length && !earlier.missing.length === !missing.length;
    if (earlier && !isAsBefore) this.#onChanged();
    return tracked;
  }

  /** Adds the places that an entry names now, and the new names of renamed ones. Former names stay covered. */
  #followed(
    entry: string,
    places: readonly Place[],
    byJournal: (path: string) => string | undefined,
  ): Place[] {
    const { base } = splitGlob(entry);
    const named = (base ? this.#records.find(base) : []).map((path) => ({ path, id: "", files: [] }));
    let everything: { path: string; id: string }[] | undefined;
    const followed = places.flatMap((place): Place[] => {
      const id = this.#records.idOf(place.path);
      if (id === place.id) return [place];
      const to =
        (place.id && (everything ??= this.#records.list("")).find((each) => each.id === place.id)?.path) ||
        (id === undefined && place.files.length > 0 && byJournal(place.path));
      if (!to || to === TRASH || to === place.path) return [place];
      const files = place.files.map(([path, id]) => [rebased(path, place.path, to), id] as const);
      return [
        { ...place, files: [] },
        { ...place, path: to, files },
      ];
    });
    return [...followed, ...named].filter(({ path }) => path !== "");
  }

  /**
   * The recorded files that are neither still hidden nor moved or deleted by a tool. Finding one elsewhere or in the
   * trash proves nothing, since sync tools rename a folder by moving its files, or by copying and trashing them.
   */
  #lost(
    recorded: readonly Place[],
    now: readonly Place[],
    byJournal: (path: string) => string | undefined,
  ): Place["files"] {
    const present = new Map(now.flatMap(({ files }) => files));
    const gone = [...new Map(recorded.flatMap(({ files }) => files))].filter(([path]) => !present.has(path));
    if (gone.length === 0) return [];
    const ids = new Set(present.values());
    return gone.filter(([path, id]) => {
      if ((id !== "" && ids.has(id)) || this.#records.idOf(path) !== undefined) return false;
      const to = byJournal(path);
      return to !== TRASH && (to === undefined || this.#records.idOf(to) === undefined);
    });
  }

  #stepsSince(timeMs: number): StepSummary[] {
    const changes = [];
    for (const change of this.#store.changes()) {
      if (change.timeMs < timeMs) break;
      changes.push(change.steps);
    }
    return changes.reverse().flat();
  }

  #save(record: HiddenRecord): void {
    try {
      this.#records.save(record);
      this.#unsaved.delete(record.entry);
    } catch (error) {
      if (this.#unsaved.has(record.entry)) return;
      this.#unsaved.add(record.entry);
      this.#warn(`The state folder cannot keep track of hidden "${record.entry}": ${messageOf(error)}`);
    }
  }
}

/** Where these steps took a path: `TRASH` if they deleted it, and undefined if they left it alone. */
function whereNow(start: string, steps: readonly StepSummary[]): string | undefined {
  let [place, isDeleted] = [start, false];
  for (const { kind, path, to } of steps) {
    if (!isWithin(place, path)) continue;
    if (kind === "create") isDeleted = false;
    else if (kind === "trash" || kind === "remove") isDeleted = true;
    else if (to && !isDeleted) place = rebased(place, path, to);
  }
  if (isDeleted) return TRASH;
  return place === start ? undefined : place;
}

function otherNames(entry: string, places: readonly Place[]): string[] {
  const isNamed = hiding([splitGlob(entry).base]);
  return [...new Set(places.map(({ path }) => path))].filter((path) => !isNamed(path));
}

function coverOf(entry: string, places: readonly Place[]): PathTest {
  const { pattern } = splitGlob(entry);
  const renamed = otherNames(entry, places).map((path) => `/${pattern ? joinPath(path, pattern) : path}`);
  return hiding([entry, ...renamed]);
}
