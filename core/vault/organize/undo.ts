import { MynoteError } from "../../errors.ts";
import type { Change, ChangeStep } from "../../store/types.ts";
import type { Gate } from "../gate.ts";
import { assertKeepsSecrets } from "./secrets.ts";
import type { ChangeSummary, DryRun, Undone } from "./types.ts";

export function changes(gate: Gate): ChangeSummary[] {
  return [...gate.store.changes()].flatMap((change) => {
    const paths = shownPaths(gate, change);
    if (paths.length === 0) return [];
    const { id, tool, client, timeMs, undone } = change;
    return [
      { change: id, tool, client, time: new Date(timeMs).toISOString(), undone: undone || undefined, paths },
    ];
  });
}

export function undo(gate: Gate, id: string | undefined, { dryRun }: DryRun): Promise<Undone> {
  return gate.exclusive(async (commit) => {
    const change = id === undefined ? latestChange(gate) : changeWithId(gate, id);
    await assertMayUndo(gate, change);
    // A secret that this session's own change brought in is one that it wrote itself.
    const isGuarded = gate.vault.config.hideSecrets && !gate.visit.history?.includes(change.id);
    const made = await commit.undo(change, { dryRun, check: isGuarded ? assertKeepsSecrets : undefined });
    const outcome = dryRun ? { dryRun } : { change: made };
    return { undid: change.id, tool: change.tool, paths: shownPaths(gate, change), ...outcome };
  });
}

function pathsOf({ path, to }: ChangeStep): string[] {
  return to === undefined ? [path] : [path, to];
}

function shownPaths(gate: Gate, { steps }: Change): string[] {
  const { hideSecrets } = gate.vault.config;
  const paths = steps.filter((step) => !(step.silent && hideSecrets)).flatMap(pathsOf);
  return [...new Set(paths)].filter((path) => !gate.policy.isHidden(path)).sort();
}

function latestChange(gate: Gate): Change {
  const { history } = gate.visit;
  if (!history) {
    const message = "Without a session there is no latest change. Give the `change` id; `list` shows them.";
    throw new MynoteError("INVALID_ARGUMENT", message);
  }
  const own = new Set(history);
  for (const change of own.size > 0 ? gate.store.changes() : []) {
    if (own.has(change.id) && !change.undone && change.undoes === undefined) return change;
  }
  throw new MynoteError(
    "INVALID_ARGUMENT",
    "This session has no change left to undo. For an earlier one, give its `change` id; `list` shows them.",
  );
}

function changeWithId(gate: Gate, id: string): Change {
  for (const change of gate.store.changes()) {
    if (change.id !== id || shownPaths(gate, change).length === 0) continue;
    if (change.undone) throw new MynoteError("CONFLICT", `The change ${id} has been undone already.`);
    return change;
  }
  throw new MynoteError(
    "INVALID_ARGUMENT",
    `The journal has no change "${id}". \`list\` shows those it keeps.`,
  );
}

/** Silent steps only repair links, so whoever may undo the rest of a change may undo them. */
async function assertMayUndo(gate: Gate, change: Change): Promise<void> {
  const steps = change.steps.filter((step) => !step.silent);
  const paths = steps.flatMap(pathsOf);
  for (const { kind, path, to = path } of steps) {
    if ((kind !== "move" && kind !== "create") || gate.store.locate(to).kind !== "folder") continue;
    // A folder goes back, or to the trash, with whatever it holds now.
    const { files, folders } = await gate.store.walk(to);
    for (const inner of [...files, ...folders]) paths.push(inner, path + inner.slice(to.length));
  }
  if (paths.some((path) => gate.policy.isHidden(path))) {
    throw new MynoteError("FORBIDDEN", `The change ${change.id} reaches beyond what this client may write.`);
  }
  for (const path of paths) gate.policy.assertWritable(path);
}
