// Turns a plan's steps into a form that can wait, and back into steps for the vault as it is by then.
import { isUtf8 } from "node:buffer";
import { memo } from "../base/collections.ts";
import { hasCode, messageOf, orNothing } from "../base/errors.ts";
import { contentHash } from "../base/hash.ts";
import { MAX_NOTE_BYTES } from "../base/limits.ts";
import { folderOf, isWithin, nameKey } from "../base/paths.ts";
import { awaitEachInSlices } from "../base/slices.ts";
import { mergeTexts } from "../edit/three-way.ts";
import { partsOfSecrets, withoutLinkPaths } from "../markdown/loose-links.ts";
import { maskSecrets } from "../markdown/secrets.ts";
import { linesLost } from "../organize/withheld-lines.ts";
import { evictedPlace } from "../store/disk/evicted.ts";
import { TRASH } from "../store/disk/names.ts";
import { applyDelta, reverseDelta } from "../store/journal/delta.ts";
import { pathsOf } from "../store/journal/operations.ts";
import type { KeptStep, Part } from "../store/pending.ts";
import type { Step } from "../store/types.ts";
import { kindOf, missingFile } from "../vault/files.ts";
import type { OpenVault } from "../vault/open.ts";
import { Transaction } from "../vault/transaction.ts";
import { NOTHING_HIDDEN } from "../vault/view.ts";
import { codeIn, runningPlugins } from "./scripts.ts";

/** What became of one kept step. */
export interface Replayed {
  readonly kept: KeptStep;
  /** A text file's bytes on either side of it, as far as they are known. */
  readonly before?: Buffer | undefined;
  readonly after?: Buffer | undefined;
  /** The files inside a folder that it moves or deletes. */
  readonly inner?: readonly string[] | undefined;
  /** Why it can no longer be taken. */
  readonly conflict?: string;
  /** For `withDownloads`, if the conflict is only that the file is in the cloud. */
  readonly cause?: unknown;
}

const GONE = "It has been moved or deleted since.";
const EMPTY = Buffer.alloc(0);

function masked(path: string, bytes: Buffer): ReturnType<typeof maskSecrets> {
  const kind = kindOf(path);
  return maskSecrets(bytes.toString(), kind === "attachment" ? "note" : kind);
}

function secretsIn(path: string, bytes: Buffer): string[] {
  return [...new Set(partsOfSecrets(masked(path, bytes).secrets))];
}

function kindAt(tx: Transaction, path: string): string {
  return tx.locate(tx.vault.store.locate(path)).kind;
}

/** What a step that moves or deletes would take: the names in a folder and, if they are to go, the contents. */
async function takenBy(
  tx: Transaction,
  { kind, path }: Step | KeptStep,
): Promise<{ seen: string; inner?: string[] }> {
  const contentOf = (file: string): string => {
    if (kind === "move") return "";
    if (kindOf(file) !== "attachment" || tx.hasWritten(file))
      return contentHash(tx.read(file, MAX_NOTE_BYTES).bytes);
    // It may be huge, or in the cloud.
    const { size, mtimeMs } = tx.current(file) ?? {};
    return `${size} ${mtimeMs}`;
  };
  const found = kindAt(tx, path);
  if (found !== "folder")
    return { seen: contentHash(found === "missing" ? found : `file ${contentOf(path)}`) };
  await tx.vault.scanner.ready();
  await tx.verify();
  const inner = tx
    .view(NOTHING_HIDDEN)
    .files()
    .flatMap((file) => (isWithin(file.path, path) ? file.path : []))
    .sort();
  const contents: unknown[] = [];
  await awaitEachInSlices(inner, (file) => void contents.push(file, contentOf(file)));
  return { seen: contentHash(JSON.stringify(contents)), inner };
}

function takesFiles({ kind, path }: Step | KeptStep): boolean {
  return (kind === "move" || kind === "trash" || kind === "remove") && !isWithin(path, TRASH);
}

/** `earlier` are the pending steps that the plan was made on top of. */
export async function keptSteps(
  shared: OpenVault,
  earlier: readonly Step[],
  steps: readonly Step[],
): Promise<KeptStep[]> {
  const tx = new Transaction(shared, undefined);
  tx.stage(earlier);
  const kept: KeptStep[] = [];
  await awaitEachInSlices(steps, async (step) => {
    const { kind, path } = step;
    if (step.kind === "create") kept.push({ kind, path, data: step.bytes });
    else if (step.kind === "replace") {
      const { before, bytes, silent } = step;
      const secrets = shared.config.hideSecrets
        ? secretsIn(path, before).map((each) => Buffer.from(each))
        : [];
      const { pieces, literals } = reverseDelta(bytes, before, secrets);
      const base =
        secrets.length > 0
          ? { base: Buffer.from(masked(path, before).text), masked: true as const }
          : { base: before };
      const edit = { pieces: pieces as KeptStep["pieces"], data: Buffer.concat(literals) };
      kept.push({ kind, path, silent, seen: contentHash(before), ...base, ...edit });
    } else {
      const { to, ifEmpty } = step as KeptStep;
      const seen = takesFiles(step) ? (await takenBy(tx, step)).seen : undefined;
      kept.push({ kind, path, to, ifEmpty, seen });
    }
    tx.stage([step]);
  });
  tx.end();
  return kept;
}

/** Fits kept steps to the files as they are now. `steps` leaves out those that conflict. */
export async function replay(
  shared: OpenVault,
  parts: readonly Part[],
): Promise<{ steps: Step[]; each: Replayed[] }> {
  const tx = new Transaction(shared, undefined);
  const each: Replayed[] = [];
  // A link in a folder's place could lead anywhere.
  const isReal = memo(
    (folder) =>
      !folder || isWithin(folder, TRASH) || nameKey(shared.store.locate(folder).path) === nameKey(folder),
  );
  const kept = parts.flatMap(({ steps }) => steps);
  await awaitEachInSlices(kept, async (step) => {
    try {
      if (!pathsOf(step).map(folderOf).every(isReal)) throw missingFile(step.path);
      each.push({ kept: step, ...(await replayStep(tx, step)) });
    } catch (error) {
      const cause = evictedPlace(error) === undefined ? undefined : error;
      each.push({
        kept: step,
        conflict: hasCode(error, "FILE_NOT_FOUND") ? GONE : `It cannot be read: ${messageOf(error)}`,
        cause,
      });
    }
  });
  tx.end();
  return { steps: tx.steps, each };
}

async function replayStep(tx: Transaction, kept: KeptStep): Promise<Omit<Replayed, "kept">> {
  const { kind, path, to, ifEmpty, data = EMPTY } = kept;
  if (kind === "replace") return replayEdit(tx, kept);
  const isText = kindOf(path) !== "attachment";
  const found = isWithin(path, TRASH) ? "file" : kindAt(tx, path);
  if (kind === "create") {
    if (found !== "missing") return { after: data, conflict: "Another file has taken this name." };
    tx.stage([{ kind, path, bytes: data }]);
    return { after: data };
  }
  if (kind === "mkdir" && found === "folder") return {};
  if (kind !== "mkdir" && found === "missing") return { conflict: GONE };

  const { seen, inner } = takesFiles(kept) ? await takenBy(tx, kept) : {};
  const before =
    isText && found === "file" && kind !== "move" ? tx.read(path, MAX_NOTE_BYTES).bytes : undefined;
  if (seen !== kept.seen) return { before, conflict: "It has changed since." };
  // A new spelling of the same name finds the file itself.
  if (to !== undefined && to.toLowerCase() !== path.toLowerCase() && kindAt(tx, to) !== "missing")
    return { conflict: `Another file has taken the name ${to}.` };
  tx.stage([{ kind, path, to, ifEmpty } as Step]);
  return { before, inner };
}

function replayEdit(tx: Transaction, kept: KeptStep): Omit<Replayed, "kept"> {
  const { path, silent, pieces = [], data = EMPTY } = kept;
  const current = tx.read(path, MAX_NOTE_BYTES).bytes;
  const base = baseOf(kept, current);
  if (!base) return { conflict: "Its secrets have changed since." };
  const planned = applyDelta(base, pieces, data);
  const bytes = base.equals(current) ? planned : merged(tx.vault, path, current, base, planned);
  if (!bytes)
    return { before: base, after: planned, conflict: "It has been edited since, in the same place." };
  const secrets = kept.masked || tx.vault.config.hideSecrets ? secretsIn(path, current) : undefined;
  tx.stage([{ kind: "replace", path, before: current, bytes, secrets, silent }]);
  return { before: current, after: bytes };
}

/** The text that an edit was planned on. Its secrets were not kept, so they come from the file as it is now. */
function baseOf(
  { path, seen, base = EMPTY, masked: isMasked }: KeptStep,
  current: Buffer,
): Buffer | undefined {
  if (contentHash(current) === seen) return current;
  const bytes = isMasked
    ? orNothing(() => Buffer.from(masked(path, current).restore(base.toString())))
    : base;
  return bytes && contentHash(bytes) === seen ? bytes : undefined;
}

/** Two edits that are apart can still make code, or unmask a secret, that neither did alone. */
function merged(
  { store, config }: OpenVault,
  path: string,
  ...versions: [Buffer, Buffer, Buffer]
): Buffer | undefined {
  const kind = kindOf(path);
  const [current, base, planned] = versions;
  if (kind === "attachment" || !versions.every((each) => isUtf8(each))) return undefined;
  const [now, old] = [current.toString(), base.toString()];
  const text = mergeTexts(now, old, planned.toString(), kind);
  // With none of its lines left, it may be another note that has taken the name.
  const lost = linesLost(old, now).length;
  if (text === undefined || (lost > 0 && lost === linesLost(old, "").length)) return undefined;
  const bytes = Buffer.from(text);
  const plugins = runningPlugins(store);
  const [code, ...known] = [bytes, current, planned].map((each) => codeIn(path, each, plugins));
  if ([...code!].some((piece) => !known.some((own) => own.has(piece)))) return undefined;
  const secrets = (each: Buffer): string => masked(path, each).secrets.map(withoutLinkPaths).sort().join();
  return config.hideSecrets && secrets(bytes) !== secrets(current) ? undefined : bytes;
}
