// Decides whether a plan must wait for the owner, and keeps it if so.
import { randomBytes } from "node:crypto";
import { MynoteError } from "../base/errors.ts";
import { folderOf, isWithin, nameKey, rebased, titleOf } from "../base/paths.ts";
import { carriesText } from "../organize/withheld-lines.ts";
import { pathsOf } from "../store/journal/operations.ts";
import type { KeptStep, Part, Pending, Reason } from "../store/pending.ts";
import type { ChangePart, Step, StepSummary } from "../store/types.ts";
import { DESCRIPTIONS_PATH } from "../vault/descriptions.ts";
import { kindOf } from "../vault/files.ts";
import type { Gate } from "../vault/gate.ts";
import type { Held, Holding, Plan } from "../vault/runner.ts";
import { stillWaiting } from "./decisions.ts";
import { keptSteps, replay } from "./replay.ts";
import { addedScripts, runningPlugins, type Texts } from "./scripts.ts";

/** This client's pending changes that its later writes build on, which an undo is not. */
function joinable(gate: Gate): Pending[] {
  return stillWaiting(gate, gate.author).filter(({ parts }) => !parts[0]!.tookBack);
}

/** A call asks again under the lock, and before each of its writes. */
const replayed = new WeakMap<Gate, { version: string; steps: Step[] }>();

function versionOf(parts: readonly Part[]): string {
  return parts.map(({ revision, steps }) => `${revision}:${steps.length}`).join();
}

/** The steps of this client's pending changes, fitted to the vault as it was when the call last looked. */
export async function waitingSteps(gate: Gate, isStale: boolean): Promise<Step[]> {
  const parts = joinable(gate).flatMap((pending) => pending.parts);
  const version = versionOf(parts);
  const known = replayed.get(gate);
  if (known?.version === version && !isStale) return known.steps;
  const { steps } = await replay(gate.shared, parts);
  replayed.set(gate, { version, steps });
  return steps;
}

export async function hold(
  gate: Gate,
  plan: Plan,
  { saved, waiting, held, check, dryRun, restored = [] }: Holding,
): Promise<Held | undefined> {
  const { origin, steps, tookBack } = plan;
  let scripts = gate.policy.approval.scripts ? await scriptsIn(gate, steps, []) : {};
  // An undo may bring the owner's code back, but not code that an undo has taken out.
  if (tookBack && Object.keys(scripts).length > 0 && !isRedo(gate, tookBack))
    scripts = await scriptsIn(gate, steps, restored);
  const reasons = reasonsFor(gate, steps, saved, scripts);
  const touches = touchedBy(steps);
  // Plans join where a link that the client cannot see might be mended, so that joining reveals none.
  const own = { steps, mendsLinks: (gate.mendsLinks && gate.concealed.length > 0) || undefined };
  const conceals = ({ steps, mendsLinks }: typeof own | Part): boolean =>
    !!mendsLinks || steps.some((step) => mayConceal(gate, step));
  const mayTouch = ({ parts }: Pending): boolean =>
    own.mendsLinks ? parts.some(conceals) : parts.some(({ mendsLinks }) => mendsLinks) && conceals(own);
  const joined = joinable(gate).filter(
    (each) => !tookBack && (each.id === held?.id || mayTouch(each) || touches(each)),
  );
  if (reasons.length === 0 && joined.length === 0) return undefined;
  if (dryRun)
    return { id: origin.id, call: origin.id, reasons, plugins: [...new Set(Object.values(scripts))] };

  await refuseConflicting(gate, joined, steps);
  await check?.();
  const part: Part = {
    revision: randomBytes(6).toString("hex"),
    call: origin.id,
    tool: origin.tool,
    timeMs: Date.now(),
    reasons,
    scripts,
    isWhole: !!tookBack || dependOnEachOther(steps) || undefined,
    mendsLinks: own.mendsLinks,
    tookBack,
    steps: await keptSteps(gate.shared, waiting, steps),
  };
  // What the call has saved already has its id.
  const id = saved.length > 0 || held ? part.revision : origin.id;
  const { client, agent, concealed } = origin;
  const [first = { id, author: gate.author, client, agent, concealed, decisions: [] }, ...others] = joined;
  const pending = { ...first, parts: [...joined.flatMap(({ parts }) => parts), part] };
  gate.shared.pending.assertRoomFor(pending);
  gate.shared.pending.save(pending);
  for (const other of others) {
    const decision = { verdict: "joined" as const, timeMs: part.timeMs, paths: [], change: pending.id };
    gate.shared.pending.save({ ...other, parts: [], decisions: [...other.decisions, decision] });
  }
  if (!tookBack)
    replayed.set(gate, {
      version: versionOf(joinable(gate).flatMap((each) => each.parts)),
      steps: [...waiting, ...steps],
    });
  const all = [...new Set(pending.parts.flatMap((each) => each.reasons))];
  const plugins = [...new Set(pending.parts.flatMap((each) => Object.values(each.scripts)))];
  return { id: pending.id, call: origin.id, reasons: all, plugins };
}

/** Whether a step is on a file that the client sees only in part. */
function mayConceal({ policy }: Gate, step: Step | KeptStep): boolean {
  if (step.path === DESCRIPTIONS_PATH && policy.viewKey !== "") return true;
  return "masked" in step || ("secrets" in step && !!step.secrets?.length);
}

/** To save only the half that takes text out of a note would lose that text. */
function dependOnEachOther(steps: readonly Step[]): boolean {
  if (steps.some((step) => step.kind === "move" || step.kind === "rmdir" || "carried" in step)) return true;
  const edits = steps.flatMap((step) =>
    "bytes" in step && !("silent" in step && step.silent) && kindOf(step.path) !== "attachment"
      ? [[step.kind === "replace" ? step.before.toString() : "", step.bytes.toString()] as const]
      : [],
  );
  return edits.length > 1 && carriesText(edits, edits);
}

/** Code that the client cannot see vouches for nothing that it writes, or the outcome would confirm a guess at it. */
async function scriptsIn(
  gate: Gate,
  steps: readonly Step[],
  restored: Texts,
): Promise<Record<string, string>> {
  const { store, asked, shared } = gate;
  const plugins = runningPlugins(store);
  if (plugins.length === 0) return {};
  const isSilent = (step: StepSummary): boolean => step.silent === true;
  const shown = steps.filter((step) => !isSilent(step));
  const own = { plugins, sources: asked, restored };
  return {
    ...(await addedScripts(store, steps.filter(isSilent), { ...own, sources: [] })),
    ...(await addedScripts(store, shown, own)),
    ...(shared.config.hideSecrets && (await addedScripts(store, shown, { ...own, isMasked: true }))),
  };
}

function isRedo({ store }: Gate, tookBack: readonly ChangePart[]): boolean {
  return [...store.changes()].some(({ id, undoes }) => undoes && tookBack.some((part) => part.id === id));
}

function reasonsFor(
  gate: Gate,
  steps: readonly StepSummary[],
  saved: readonly StepSummary[],
  scripts: object,
): Reason[] {
  const { covers, over } = gate.policy.approval;
  const { files, folders } = gate.shared.catalogue;
  // To wait for a link that is mended in a secret or a hidden file would reveal that link.
  const counts = (step: StepSummary): boolean => !step.silent;
  /** Each file of the steps, by the paths that it has before and after. */
  const filesOf = (all: readonly StepSummary[]): string[][] =>
    all.filter(counts).flatMap((step) => {
      const [path, to = path] = pathsOf(step) as [string, string?];
      if (step.kind === "mkdir" || step.kind === "rmdir") return [];
      const taken = folders.has(path) ? [...files.keys()].filter((file) => isWithin(file, path)) : [path];
      return taken.map((file) => [file, rebased(file, path, to)]);
    });
  const reasons: Reason[] = [];
  if (covers && [...steps.filter(counts).flatMap(pathsOf), ...filesOf(steps).flat()].some(covers))
    reasons.push("approvePaths");
  if (over < Infinity) {
    const paths = filesOf([...saved, ...steps]).map(([path]) => path!);
    if (new Set(paths.filter((path) => !gate.policy.isHidden(path))).size > over) reasons.push("approveOver");
  }
  if (Object.keys(scripts).length > 0) reasons.push("script");
  return reasons;
}

/** Gives a test for "the steps cannot be saved apart from this pending change". */
function touchedBy(steps: readonly Step[]): (pending: Pending) => boolean {
  const withFolders = (paths: readonly string[]): Set<string> => {
    const all = new Set<string>();
    for (let path of paths) for (; path && !all.has(path); path = folderOf(path)) all.add(path);
    return all;
  };
  const own = steps.flatMap(pathsOf).map(nameKey);
  const around = withFolders(own);
  const moved = steps.flatMap(({ kind, path }) => (kind === "move" ? nameKey(titleOf(path)) : []));
  return ({ parts }) => {
    const kept = parts.flatMap((part) => part.steps);
    const theirs = kept.flatMap(pathsOf).map(nameKey);
    const aroundTheirs = withFolders(theirs);
    if (own.some((path) => aroundTheirs.has(path)) || theirs.some((path) => around.has(path))) return true;
    // The move has not mended links that the pending change would take out, or has in a note that it would delete.
    return moved.some((title) =>
      kept.some(
        ({ kind, base }) =>
          kind === "trash" || kind === "remove" || nameKey(String(base ?? "")).includes(title),
      ),
    );
  };
}

/** A write that joined a change which can no longer be approved would be lost with it. */
async function refuseConflicting(
  gate: Gate,
  joined: readonly Pending[],
  steps: readonly Step[],
): Promise<void> {
  const paths = new Set(steps.flatMap(pathsOf));
  for (const { id, parts } of joined) {
    if (!parts.some((part) => part.steps.some(({ path }) => paths.has(path)))) continue;
    const { each } = await replay(gate.shared, parts);
    const { kept, conflict } =
      each.find((step) => step.conflict && paths.has(step.kept.path) && !step.kept.silent) ?? {};
    if (!kept) continue;
    const message = `Nothing was saved. Your pending change ${id} to ${kept.path} no longer fits. ${conflict} Undo ${id}, then write it again.`;
    throw new MynoteError("CONFLICT", message, { path: kept.path });
  }
}
