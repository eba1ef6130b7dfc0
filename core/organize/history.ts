// Lists past changes, and follows each file back through its names.
import { localDateTime } from "../base/dates.ts";
import { hasCode, MynoteError } from "../base/errors.ts";
import { extensionOf, isWithin, nameKey, rebased, tidyPath, withNoteExtension } from "../base/paths.ts";
import { forEachInSlices } from "../base/slices.ts";
import { aroundLinkPaths, decodePath, linkPathsIn, withoutLinkPaths } from "../markdown/loose-links.ts";
import type { Journalled } from "../store/journal/journal.ts";
import type { StepSummary } from "../store/types.ts";
import { kindOf } from "../vault/files.ts";
import { find } from "../vault/find.ts";
import type { Gate } from "../vault/gate.ts";
import { WithheldLines, type EditedTexts, linesLost, type TextEdit } from "./withheld-lines.ts";
import { stepsOf } from "./past-steps.ts";
import { bytesAt, diffOf, type Event, type Life, textBefore, textEditOf, textsOf } from "./past-versions.ts";
import type { HistoryFilter, PastChange, PastFile } from "./types.ts";

export async function history(gate: Gate, filter: HistoryFilter): Promise<PastChange[]> {
  const { note, since, change: id, own } = filter;
  gate.policy.assertNoneMissing();
  const wanted = note === undefined ? undefined : await existing(gate, note);
  const trail = new Trail(gate);
  const found: { entry: Journalled; events: Event[] }[] = [];
  await forEachInSlices(gate.store.journalled(), (entry) => {
    const { change } = entry;
    const events = trail.add(entry);
    const isWanted =
      change.id === (id ?? change.id) &&
      change.timeMs >= (since?.getTime() ?? 0) &&
      (!own || gate.isOwn(change.id, change.client));
    if (isWanted && events.length > 0) found.push({ entry, events });
  });
  if (id !== undefined && found.length === 0) {
    throw new MynoteError(
      "INVALID_ARGUMENT",
      `The history has no change "${id}". Leave it out to list them.`,
    );
  }

  const isAbout = note === undefined ? () => true : trail.testFor(note, wanted);
  const withheld = gate.concealed.length > 0 ? new WithheldLines(trail.edited) : undefined;
  return found.flatMap(({ entry: { change }, events: all }) => {
    const events = all.filter(isAbout);
    if (events.length === 0) return [];
    const { id, tool, client, agent, timeMs, undone, undoes } = change;
    const time = localDateTime(timeMs);
    const partlyUndone = (!undone && all.some(({ isUndone }) => isUndone)) || undefined;
    const files = async (): Promise<PastFile[]> =>
      (await filesOf(gate, events)).map((file) => (withheld ? without(withheld, file, timeMs) : file));
    return [
      {
        change: id,
        tool,
        client: client ?? agent,
        time,
        undone: undone || undefined,
        partlyUndone,
        undoes,
        files,
      },
    ];
  });
}

function without(withheld: WithheldLines, file: PastFile, timeMs: number): PastFile {
  return {
    ...file,
    before: async () => withheld.text(await file.before(), timeMs),
    async diff() {
      const entry = await file.diff();
      return entry.diff ? { ...entry, diff: await withheld.diff(entry.diff, timeMs) } : entry;
    },
  };
}

/** Whether some steps of a change took text out of a file. A link that only got a new path does not count. */
export async function takesTextOut(
  gate: Gate,
  entry: Journalled,
  positions: ReadonlySet<number>,
): Promise<boolean> {
  let isFound = false;
  const hasMoved = entry.change.steps.some(({ kind }) => kind === "move");
  const plain = (text: string): string => (hasMoved ? aroundLinkPaths(text).join("") : text);
  await forEachInSlices(new Trail(gate).add(entry), (event) => {
    const { kind, path } = event.step;
    if (isFound || !positions.has(event.position) || kind === "move" || kind === "create") return;
    if (kind === "trash") isFound = kindOf(path) !== "attachment" || extensionOf(path) === "";
    const edit = isFound ? undefined : textEditOf(gate, event);
    if (edit) isFound = linesLost(plain(edit.before), plain(edit.after)).length > 0;
  });
  return isFound;
}

/** The path of the file that has this name now, or else the error that says there is none. */
async function existing(gate: Gate, name: string): Promise<string | MynoteError> {
  try {
    return (await find(gate, name, { anyKind: true, forWrite: true })).path;
  } catch (error) {
    if (hasCode(error, "FILE_NOT_FOUND")) return error as MynoteError;
    throw error;
  }
}

/** Follows each file back through the journal, from the newest change to the oldest. */
class Trail {
  /** Newest first, with the files that have gone to a hidden place since. */
  readonly edited: EditedTexts[] = [];
  readonly #gate: Gate;
  /** By the path that each had just before the steps seen so far. */
  readonly #lives = new Map<string, Life>();
  /** Oldest last. A folder's move names none of its files, so a file met later is taken through these. */
  readonly #moves: { from: string; to: string }[] = [];
  readonly #shown: Event[] = [];

  constructor(gate: Gate) {
    this.#gate = gate;
  }

  /** Gives the steps that this client may know of, oldest first. */
  add(entry: Journalled): Event[] {
    const { policy } = this.#gate;
    const { change } = entry;
    const takesFileAway = change.steps.some(({ kind }) => kind === "move" || kind === "trash");
    const events: Event[] = [];
    const edits: (() => TextEdit | undefined)[] = [];
    this.edited.push({ timeMs: change.timeMs, sawNoMore: this.#gate.sawNoMore(change), edits });
    for (const past of stepsOf(entry).reverse()) {
      const { position, step } = past;
      const { kind, path, to } = step;
      const life = this.#lifeAfter(step);
      const isUndone = change.undoneBy.has(position);
      const mayRepairLinks = step.silent ?? takesFileAway;
      const event = { ...past, life, index: life.events.length, isUndone, mayRepairLinks };
      life.events.push(event);
      life.isHidden ||= policy.isHidden(to ?? path);
      const isShown = !life.isHidden && !policy.isHidden(path) && !this.#gate.isUnseen(step);
      if (isShown) events.push(event);
      if (!policy.isHidden(path)) edits.push(() => textEditOf(this.#gate, event));
      if (kind !== "move" || to === undefined) continue;
      this.#moves.push({ from: path, to });
      const within = (top: string): string[] =>
        (kindOf(top) === "note" ? [top] : [...this.#lives.keys()]).filter((place) => isWithin(place, top));
      const moved = within(to).map((place) => [rebased(place, to, path), this.#lives.get(place)!] as const);
      // What has come to the old place since is another file.
      for (const place of [...within(to), ...within(path)]) this.#lives.delete(place);
      for (const [place, inner] of moved) this.#lives.set(place, inner);
    }
    for (const event of events) this.#shown.push(event);
    return events.reverse();
  }

  /** Tells the events of the file that is at `wanted` or, if none is, of those that once had the name. */
  testFor(name: string, wanted: string | MynoteError | undefined): (event: Event) => boolean {
    if (typeof wanted === "string") {
      const carried = this.#ofFolders(wanted);
      return (event) => event.life.path === wanted || carried.has(event);
    }
    const keys = [name, withNoteExtension(name)].map((each) => `/${nameKey(tidyPath(each))}`);
    const fitting = (fits: (path: string, key: string) => boolean): Event[] =>
      this.#shown.filter(({ step }) => keys.some((key) => fits(`/${nameKey(step.path)}`, key)));
    const exact = fitting((path, key) => path === key);
    const events = exact.length > 0 ? exact : fitting((path, key) => path.endsWith(key));
    const candidates = [...new Set(events.map(({ step }) => step.path))];
    const lives = new Set(events.map(({ life }) => life));
    const places = lives.size > 0 ? [...lives].map(({ path }) => path) : [name, withNoteExtension(name)];
    const carried = new Set(places.flatMap((place) => [...this.#ofFolders(tidyPath(place))]));
    if (candidates.length === 0 && carried.size === 0) throw wanted;
    if (candidates.length > 1) {
      const message = `"${name}" fits ${candidates.length} files of the past. Give the full path of one.`;
      throw new MynoteError("AMBIGUOUS", message, { candidates: candidates.slice(0, 20) });
    }
    return (event) => lives.has(event.life) || carried.has(event);
  }

  /** The moves, deletions and returns of the folders that held the file which was last at `path`. */
  #ofFolders(path: string): Set<Event> {
    const found = new Set<Event>();
    const { policy, catalogue } = this.#gate;
    if (policy.isHidden(path)) return found;
    const file = catalogue.known(path);
    let isGone = !file;
    // A file that another program has put in the folder since took no part.
    const bornMs = file?.birthtimeMs ?? 0;
    const oldest = this.#shown.findLastIndex(({ life }) => life.path === path);
    let place = path;
    for (const [index, event] of this.#shown.entries()) {
      const { kind, path: from, to = from } = event.step;
      if (!isWithin(place, to) || kind === "replace" || kind === "mkdir" || kind === "rmdir") continue;
      if (place === to) {
        if (kind === "create" && event.record().operation.kind === "create") break;
        isGone = false;
      } else if (isGone) {
        const { operation } = event.record();
        if (kind !== "trash" || operation.kind !== "move") continue;
        const isCopied = operation.copies?.some(({ inner }) => from + inner.normalize("NFC") === place);
        if (!isCopied && !bytesAt(this.#gate, rebased(place, from, operation.to.normalize("NFC")))) continue;
        isGone = false;
        found.add(event);
      } else if (index < oldest || bornMs <= event.change.timeMs + 1) found.add(event);
      else break;
      place = rebased(place, to, from);
      if (policy.isHidden(place)) break;
    }
    return found;
  }

  /** A file that is deleted and comes back, or is made anew, counts as one. */
  #lifeAfter({ kind, path, to = path }: StepSummary): Life {
    let life = this.#lives.get(to);
    if (life) return life;
    const isDeleted = kind === "trash" || kind === "remove";
    const places = [to];
    for (const move of isDeleted ? [] : this.#moves.toReversed()) {
      if (isWithin(places.at(-1)!, move.from)) places.push(rebased(places.at(-1)!, move.from, move.to));
    }
    life = { path: places.at(-1)!, isDeleted, isHidden: places.some(this.#gate.policy.isHidden), events: [] };
    this.#lives.set(to, life);
    return life;
  }
}

async function filesOf(gate: Gate, events: readonly Event[]): Promise<PastFile[]> {
  const files: PastFile[] = [];
  const mayConceal = gate.shared.config.hideSecrets || gate.policy.viewKey !== "";
  await forEachInSlices(events, (event) => {
    const { step } = event;
    if (mayConceal && step.kind === "replace") {
      // A server that hid nothing does not mark the files in which only concealed text changed.
      const [older, newer] = textsOf(gate, event);
      if (older !== undefined && older === newer) return;
    }
    files.push({
      path: step.path,
      action: step.kind,
      to: step.to,
      undone: event.isUndone || undefined,
      isLinkRepair: (names) => differsOnlyInLinks(...textsOf(gate, event), names),
      diff: () => diffOf(gate, event),
      before: () => textBefore(gate, event),
    });
  });
  return files;
}

/** Whether two texts are the same but for the paths in their links. With `names`, each old path must hold one. */
export function differsOnlyInLinks(
  before: string | undefined,
  after: string | undefined,
  names?: readonly string[],
): boolean {
  if (before === undefined || after === undefined) return false;
  // Line by line, so that a link which is never closed cannot pass a whole note off as its path.
  const [older, newer] = [before.split("\n"), after.split("\n")];
  const isNamed = (key: string): boolean => names!.some((name) => key.includes(name));
  const isRepaired = (line: string, other: string): boolean => {
    const kept = new Set(linkPathsIn(other));
    return (
      withoutLinkPaths(line) === withoutLinkPaths(other) &&
      (!names || linkPathsIn(line).every((path) => kept.has(path) || isNamed(nameKey(decodePath(path)))))
    );
  };
  return (
    older.length === newer.length &&
    older.every((line, at) => line === newer[at] || isRepaired(line, newer[at]!))
  );
}
