// What a decision leaves of a pending change.
import { pathsOf } from "../store/journal/operations.ts";
import type { Decision, Part, Pending } from "../store/pending.ts";
import { TRASH } from "../store/disk/names.ts";
import { isWithin } from "../base/paths.ts";
import type { Gate } from "../vault/gate.ts";

/** Some of a pending change: by default all of it. */
export interface Choice {
  /** Leaves out what has joined since this revision was shown. */
  readonly revision?: string | undefined;
  readonly paths?: readonly string[] | undefined;
}

/** Edits come last, as a move says more than the links that it mends. Silent steps are left out. */
export function pathsIn(parts: readonly Part[]): string[] {
  const shown = parts.flatMap(({ steps }) => steps.filter(({ silent }) => !silent));
  const paths = shown.sort((a, b) => +(a.kind === "replace") - +(b.kind === "replace")).flatMap(pathsOf);
  return [...new Set(paths)].filter((path) => !isWithin(path, TRASH));
}

/** The chosen parts, and those that go on waiting. A part's unseen steps go with the last of its files. */
export function divided({ parts }: Pending, { revision, paths }: Choice): [chosen: Part[], rest: Part[]] {
  const end =
    revision === undefined ? parts.length : parts.findIndex((part) => part.revision === revision) + 1;
  const wanted = paths && new Set(paths);
  const [chosen, rest]: [Part[], Part[]] = [[], []];
  for (const [index, part] of parts.entries()) {
    const isChosen = ({ path }: { path: string }): boolean => index < end && (wanted?.has(path) ?? true);
    const isAll = index < end && part.steps.every((step) => step.silent || isChosen(step));
    const taken = new Set(part.steps.filter((step) => isAll || (!step.silent && isChosen(step))));
    if (taken.size > 0) chosen.push({ ...part, steps: [...taken] });
    if (!isAll) rest.push({ ...part, steps: part.steps.filter((step) => !taken.has(step)) });
  }
  return [chosen, rest];
}

export function decided(
  pending: Pending,
  choice: Choice,
  verdict: Omit<Decision, "timeMs" | "paths">,
): Pending {
  const [chosen, parts] = divided(pending, choice);
  const decision = { ...verdict, timeMs: Date.now(), paths: pathsIn(chosen) };
  return { ...pending, parts, decisions: [...pending.decisions, decision], approving: undefined };
}

/** The undecided files of the state folder, corrected for any approval that was saved just before a crash. */
export function undecided(gate: Gate, author: string | undefined): Pending[] {
  return gate.shared.pending.waiting(author).map((pending) => {
    const { approving } = pending;
    if (!approving) return pending;
    for (const { id } of gate.store.changes())
      if (id === approving.change) return decided(pending, approving, { verdict: "approved", change: id });
    return { ...pending, approving: undefined };
  });
}

export function stillWaiting(gate: Gate, author: string | undefined): Pending[] {
  return undecided(gate, author).filter(({ parts }) => parts.length > 0);
}
