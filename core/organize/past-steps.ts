// What became of the files that earlier changes wrote.
import { addItem } from "../base/collections.ts";
import { orNothing } from "../base/errors.ts";
import { contentHash } from "../base/hash.ts";
import { MAX_NOTE_BYTES } from "../base/limits.ts";
import { isWithin, rebased } from "../base/paths.ts";
import { forEachInSlices } from "../base/slices.ts";
import type { Journalled, Recorded } from "../store/journal/journal.ts";
import { type FileIds, stepOf } from "../store/journal/operations.ts";
import type { Change, StepSummary } from "../store/types.ts";
import { kindOf } from "../vault/files.ts";
import type { Gate } from "../vault/gate.ts";

export interface PastStep {
  readonly change: Change;
  /** Among the steps of its change. */
  readonly position: number;
  readonly step: StepSummary;
  readonly record: () => Recorded;
}

export interface Fate {
  /** Where the step's file is, or was last. For a deletion, where it would come back. */
  path: string;
  /** A later step deleted the file, or put another in its place. */
  isLost: boolean;
  /** The later steps that touched it, oldest first. */
  readonly later: PastStep[];
}

export function stepsOf({ change, recorded }: Journalled): PastStep[] {
  let records: Recorded[] | undefined;
  return change.steps.map((step, position) => {
    const record = (): Recorded =>
      (records ??= recorded().filter((each) => stepOf(each.operation)))[position]!;
    return { change, position, step, record };
  });
}

const isDeletion = ({ kind }: StepSummary): boolean =>
  kind === "trash" || kind === "remove" || kind === "rmdir";

/** Follows the files of the `wanted` steps through the later ones, except the `ignored`. `past` is oldest first. */
export function follow(
  past: readonly PastStep[],
  wanted: readonly PastStep[],
  ignored?: ReadonlySet<PastStep>,
): Map<PastStep, Fate> {
  /** `deletedBy` is the change whose undo brings the file back, and "" for the place that a deletion left empty. */
  type Followed = Fate & { deletedBy?: string | undefined };
  const fates = new Map<PastStep, Followed>();
  const byPath = new Map<string, Followed[]>();
  const within = (top: string): string[] =>
    kindOf(top) === "note" ? [top] : [...byPath.keys()].filter((path) => isWithin(path, top));

  function apply(later: PastStep): void {
    const { kind, path, to } = later.step;
    const arrival = kind === "create" ? path : to;
    for (const place of arrival === undefined ? [] : within(arrival)) {
      for (const fate of byPath.get(place) ?? []) {
        const isBack = later.change.tookBack.some(({ id }) => id === fate.deletedBy);
        if (isBack) Object.assign(fate, { isLost: false, deletedBy: undefined });
        else if (fate.deletedBy === undefined) Object.assign(fate, { isLost: true, deletedBy: "" });
        fate.later.push(later);
      }
    }
    if (kind === "create" || kind === "mkdir" || kind === "rmdir") return;
    for (const place of kind === "replace" ? [path] : within(path)) {
      const all = byPath.get(place) ?? [];
      byPath.delete(place);
      for (const fate of all) {
        const isThere = fate.deletedBy === undefined;
        if (isThere) fate.later.push(later);
        if (isThere && isDeletion(later.step))
          Object.assign(fate, { isLost: true, deletedBy: later.change.id });
        // An empty place moves with its folder, but not with a newcomer.
        if (to !== undefined && (isThere || place !== path)) fate.path = rebased(place, path, to);
        addItem(byPath, fate.path, fate);
      }
    }
  }

  const isWanted = new Set(wanted);
  for (const each of past) {
    if (fates.size > 0 && !ignored?.has(each)) apply(each);
    if (!isWanted.has(each)) continue;
    const { path, to = path } = each.step;
    const fate = { path: to, isLost: false, later: [], deletedBy: isDeletion(each.step) ? "" : undefined };
    fates.set(each, fate);
    addItem(byPath, to, fate);
  }
  return fates;
}

/**
 * The steps whose note may have been renamed by another program, after which another note took its name. Between two
 * of our writes, and since the last, a note is surely the same only if it kept its text or its id on disk.
 */
export async function newcomersAmong(
  { store }: Gate,
  steps: readonly PastStep[],
  fates: ReadonlyMap<PastStep, Fate>,
): Promise<Set<PastStep>> {
  const found = new Set<PastStep>();
  await forEachInSlices(steps, (each) => {
    const { path, isLost, later } = fates.get(each)!;
    if (isLost || kindOf(path) === "attachment" || !["replace", "move"].includes(each.step.kind)) return;
    const file = orNothing(() => store.read(path, MAX_NOTE_BYTES));
    const [first, ...rest] = [each, ...later].flatMap(versionsOf);
    if (!file || !first) return;
    const now = contentHash(file.bytes);
    if (now === first.after) return;
    const isSame = (last: Versions, hash: string | undefined, id: string | undefined): boolean =>
      hash === last.after ||
      // The first release recorded no ids.
      ((last.found ?? last.written)
        ? !!id && [last.found, last.written].includes(id)
        : file.birthtimeMs <= each.change.timeMs);
    const isUnbroken = rest.every(
      (next, at) => !next.before || isSame(rest[at - 1] ?? first, next.before, next.found),
    );
    if (!isUnbroken || !isSame(rest.at(-1) ?? first, now, store.idOf(path))) found.add(each);
  });
  return found;
}

/** The hashes of a step's file. One that it made or restored has no `before`. */
interface Versions extends FileIds {
  readonly before: string | undefined;
  readonly after: string | undefined;
}

function versionsOf({ step, record }: PastStep): Versions | [] {
  const { operation } = record();
  const moved = operation.kind === "move" ? operation.fingerprint : undefined;
  if (moved === "folder" || step.kind === "mkdir" || step.kind === "rmdir") return [];
  const before = "before" in operation ? operation.before.hash : moved;
  const after = "after" in operation ? operation.after.hash : moved;
  return { ...operation, before: step.kind === "create" ? undefined : before, after };
}
