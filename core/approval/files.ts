// Shows what a pending change would do to each file.
import { isWithin } from "../base/paths.ts";
import { forEachInSlices } from "../base/slices.ts";
import { TRASH } from "../store/disk/names.ts";
import type { Part } from "../store/pending.ts";
import { unifiedDiff } from "../vault/diffs.ts";
import { decodeVersion, kindOf } from "../vault/files.ts";
import type { Gate } from "../vault/gate.ts";
import type { FileDiff } from "../vault/types.ts";
import { replay, type Replayed } from "./replay.ts";

export interface FileFacts extends Pick<FileDiff, "path" | "action" | "to"> {
  /** For a folder, how many files go with it. */
  readonly files?: number | undefined;
  /** The plugin that would run the code that it gains. */
  readonly script?: string | undefined;
  /** Why it cannot be approved. */
  readonly conflict?: string | undefined;
}

export interface PendingFile extends FileFacts {
  /** The text as it is and as it would be, with secrets masked. With a `conflict`, as the agent saw and left it. */
  readonly texts: () => [before: string | undefined, after: string | undefined];
  readonly diff: () => FileFacts & FileDiff;
}

/** One entry for each thing done to a file. Several edits of one file show as one. */
export async function filesOf(gate: Gate, parts: readonly Part[]): Promise<PendingFile[]> {
  const { each } = await replay(gate.shared, parts);
  const scripts = new Map(parts.flatMap((part) => Object.entries(part.scripts)));
  const files: (FileFacts & Pick<Replayed, "before" | "after">)[] = [];
  const written = new Map<string, number>();
  await forEachInSlices(each, ({ kept: { kind, path, to, silent }, conflict, before, after, inner }) => {
    if (gate.isUnseen({ kind, path, silent }) || gate.policy.isHidden(path)) return;
    const index = kind === "replace" ? written.get(path) : undefined;
    if (index !== undefined)
      files[index] = { ...files[index]!, after, conflict: files[index]!.conflict ?? conflict };
    else if (isWithin(path, TRASH)) files.push({ path: to!, action: "create", conflict });
    else {
      const count = inner?.filter((file) => !gate.policy.isHidden(file)).length;
      const script = scripts.get(path);
      files.push({ path, action: kind, to, files: count, script, conflict, before, after });
    }
    if (kind === "create" || kind === "replace") written.set(path, index ?? files.length - 1);
    else if (!inner) written.delete(path);
    else for (const file of inner) written.delete(file);
  });
  // What a conflicting edit was planned on, or took to another file, may have been concealed from this client since.
  const mayConceal = !gate.visit.isOwner && gate.concealed.length > 0;
  const isStuck = parts.some(({ isWhole }) => isWhole) && files.some(({ conflict }) => conflict);
  return files.map(({ before, after, ...facts }) => {
    const isWithheld = mayConceal && (isStuck || facts.conflict);
    const texts: PendingFile["texts"] = () =>
      isWithheld ? [undefined, undefined] : [textOf(gate, facts, before), textOf(gate, facts, after)];
    const diff: PendingFile["diff"] = () => {
      const [older, newer] = texts();
      return (older ?? newer) === undefined ? facts : { ...facts, ...unifiedDiff(facts.path, older, newer) };
    };
    return { ...facts, texts, diff };
  });
}

function textOf(gate: Gate, { path, script }: FileFacts, bytes: Buffer | undefined): string | undefined {
  if (!bytes) return undefined;
  const kind = kindOf(path);
  if (kind === "attachment") return script && bytes.toString();
  return gate.policy.shown(decodeVersion(path, kind, bytes, gate.shared.config.hideSecrets).file).text;
}
