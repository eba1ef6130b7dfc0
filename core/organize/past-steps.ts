// What became of the files that earlier changes wrote.
import { addItem } from "../base/collections.ts";
import { contentHash } from "../base/hash.ts";
import { MAX_NOTE_BYTES } from "../base/limits.ts";
import { isWithin, rebased } from "../base/paths.ts";
import { awaitEachInSlices, forEachInSlices } from "../base/slices.ts";
import { maskSecrets } from "../markdown/secrets.ts";
import type { Journalled, Recorded } from "../store/journal/journal.ts";
import { stepOf } from "../store/journal/operations.ts";
import type { Change, StepSummary } from "../store/types.ts";
import { kindOf } from "../vault/files.ts";
import type { Gate } from "../vault/gate.ts";
import { lineKeys } from "./withheld-lines.ts";

/** A file's time can be this much older than the change that wrote it, on a drive with a coarse clock. */
const CLOCK_SLACK_MS = 10_000;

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
 * The steps whose note may have been renamed by another program, after which a new note took its name. A sync tool
 * or an editor can also make a note anew, so such a note passes if it has most of the old lines and no other has as many.
 */
export async function newcomersAmong(
  gate: Gate,
  steps: readonly PastStep[],
  fates: ReadonlyMap<PastStep, Fate>,
): Promise<Set<PastStep>> {
  const found = new Set<PastStep>();
  const own = new Set(steps.map((each) => fates.get(each)!.path));
  let others: { mtimeMs: number; lines: () => Set<string> }[] | undefined;

  await awaitEachInSlices(steps, async (each) => {
    const { path, isLost, later } = fates.get(each)!;
    const kind = kindOf(path);
    if (isLost || kind === "attachment" || (each.step.kind !== "replace" && each.step.kind !== "move"))
      return;
    const stat = gate.store.stat(path);
    if (!stat || stat.size > MAX_NOTE_BYTES) return;
    const isBornLater = stat.birthtimeMs > each.change.timeMs;
    // Windows gives a new file the creation time of one that had its name a moment before.
    if (!isBornLater && process.platform !== "win32") return;

    const current = gate.store.read(path, MAX_NOTE_BYTES).bytes;
    const keysOf = (bytes: Buffer): string[] =>
      lineKeys(gate.shared.config.hideSecrets ? maskSecrets(bytes.toString(), kind).text : bytes.toString());
    const writes = [each, ...later.filter(({ step }) => step.kind === "replace")];
    for (const [at, write] of writes.entries()) {
      const left = textLeftBy(write, current);
      const next = at + 1 < writes.length ? writes[at + 1]!.record().versions(current).before : current;
      if (!left && write.step.kind === "move" && isBornLater && !isUnchanged(write, current)) found.add(each);
      if (!left || !next || left.equals(next)) continue;
      const lines = keysOf(left);
      const kept = new Set(keysOf(next));
      const lost = lines.filter((line) => !kept.has(line)).length;
      // The watcher may not have told of the rename yet.
      if (!others) await gate.wholeView();
      others ??= (await gate.view()).files().flatMap((file) => {
        let keys: Set<string> | undefined;
        if (file.kind === "attachment" || own.has(file.path)) return [];
        return { mtimeMs: file.mtimeMs, lines: () => (keys ??= new Set(lineKeys(file.text))) };
      });
      const since = write.step.kind === "move" ? 0 : write.change.timeMs - CLOCK_SLACK_MS;
      const isRival = (other: Set<string>): boolean => {
        let room = isBornLater ? lost : lost - 1;
        return room >= 0 && lines.every((line) => other.has(line) || --room >= 0);
      };
      if (isBornLater && lost * 2 > lines.length) found.add(each);
      else
        await forEachInSlices(others, (other) => {
          if (other.mtimeMs >= since && !found.has(each) && isRival(other.lines())) found.add(each);
        });
    }
  });
  return found;
}

function textLeftBy({ record }: PastStep, current: Buffer): Buffer | undefined {
  const { operation } = record();
  if (operation.kind !== "move") return record().versions(current).after;
  return operation.copies?.[0] && record().copy(operation.copies[0], current);
}

function isUnchanged({ record }: PastStep, current: Buffer): boolean {
  const { operation } = record();
  return operation.kind === "move" && operation.fingerprint === contentHash(current);
}
