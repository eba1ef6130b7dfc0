// Tells why an undo is refused, file by file.
import { localDateTime } from "../base/dates.ts";
import { MynoteError } from "../base/errors.ts";
import { counted } from "../base/text.ts";
import type { Gate } from "../vault/gate.ts";
import type { Fate, PastStep } from "./past-steps.ts";
import type { UndoConflict, UndoRequest } from "./types.ts";
import { isOffered } from "./undo-choice.ts";

const CONFLICTS_IN_MESSAGE = 3;
const CONFLICTS_LISTED = 20;
const LATER: Record<string, [UndoConflict["cause"], verb: string]> = {
  replace: ["edited", "edited"],
  move: ["moved", "moved"],
  create: ["replaced", "made anew"],
};

/** A step that cannot be taken back, with what became of its file. */
export interface Blocked {
  readonly step: PastStep;
  readonly fate: Fate;
  readonly cause: "name taken" | "newcomer" | "changed";
}

export function conflictOf(
  gate: Gate,
  { step: { step }, fate, cause }: Blocked,
  { own }: UndoRequest,
): UndoConflict {
  const isHidden = gate.policy.isHidden(fate.path);
  const path = cause === "name taken" || isHidden ? step.path : fate.path;
  if (cause === "newcomer")
    return { path, cause: "replaced", reason: "was made anew by another program, and may be another file" };
  const later = fate.later.filter((each) => !each.change.undone && !gate.isUnseen(each.step));
  const isAboutPlace = fate.isLost || step.kind === "move" || cause === "name taken";
  const blamed =
    later.findLast((each) => isAboutPlace && each.step.kind !== "replace") ??
    later.findLast((each) => each.step.kind === "replace");
  const mayName = blamed && isOffered(gate, blamed.change, own);
  if (cause === "name taken" && (step.kind === "move" || !mayName))
    return { path, cause: "replaced", reason: "another file has this name now" };
  if (mayName && !isHidden) {
    const { id, tool, timeMs } = blamed.change;
    const [found, verb] = LATER[blamed.step.kind] ?? ["moved", "deleted"];
    const reason = `was ${verb} by the later change ${id} (${tool}, ${localDateTime(timeMs)})`;
    return { path, cause: found, reason, change: id };
  }
  if (step.kind === "trash")
    return { path, cause: "lost", reason: "is no longer in the trash, and the journal has no copy" };
  const stat = isHidden ? undefined : gate.store.stat(path);
  if (!stat) return { path, cause: "moved", reason: "has been moved, deleted or added to since" };
  const when = localDateTime(stat.mtimeMs);
  return {
    path,
    cause: "edited",
    reason: `was edited ${blamed ? "later" : "outside this server"} (${when})`,
  };
}

export function refusal(conflicts: readonly UndoConflict[], rest: number): MynoteError {
  const named = conflicts.slice(0, CONFLICTS_IN_MESSAGE).map(({ path, reason }) => `${path}: ${reason}.`);
  const more = conflicts.length - named.length;
  const isLost = conflicts.length > 0 && conflicts.every(({ cause }) => cause === "lost");
  const advice = conflicts.some(({ change }) => change)
    ? "You can undo the later change first."
    : "The history has the old text.";
  const message = [
    isLost ? "Nothing was undone." : "Nothing was undone, because later work is in the way.",
    ...named,
    more > 0 && `${counted(more, "more file")} cannot go back either.`,
    rest > 0 && `To undo the other ${rest > 1 ? `${rest} files` : "file"}, add skipConflicts.`,
    isLost ? "Only a backup can bring back what has left the trash." : advice,
  ];
  const listed = conflicts.slice(0, CONFLICTS_LISTED);
  return new MynoteError("CONFLICT", message.filter(Boolean).join(" "), {
    paths: listed.map(({ path }) => path),
    conflicts: listed,
    total: conflicts.length,
    rest,
  });
}
