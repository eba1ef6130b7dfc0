// The text of a file before and after a past step, as far as the caller may see it.
import { setImmediate as nextTurn } from "node:timers/promises";
import { MynoteError, orNothing } from "../base/errors.ts";
import { contentHash } from "../base/hash.ts";
import { MAX_NOTE_BYTES } from "../base/limits.ts";
import { forEachInSlices } from "../base/slices.ts";
import { withoutLinkPaths } from "../markdown/loose-links.ts";
import { unifiedDiff } from "../vault/diffs.ts";
import { type Decoded, decodeVersion, kindOf } from "../vault/files.ts";
import type { Gate } from "../vault/gate.ts";
import type { PastStep } from "./past-steps.ts";
import type { PastFile } from "./types.ts";
import type { TextEdit } from "./withheld-lines.ts";

const NOT_KEPT = "The journal does not hold this version of the file.";
const MAY_BE_SECRET = "The file has gained or changed a secret since, which this version could reveal.";
const SECRETS_UNKNOWN = "The file is gone or unreadable, so nothing tells which of its old text is secret.";
const MAY_BE_HIDDEN = "Another program has moved or deleted the file since, perhaps to a hidden place.";

/** One file through all its names. */
export interface Life {
  /** Where the journal last saw it, and whether it was deleted there. */
  readonly path: string;
  readonly isDeleted: boolean;
  /** It has gone to a hidden place at some time after the step at hand. */
  isHidden: boolean;
  /** Newest first. */
  readonly events: Event[];
  /** For each secret that it has now or had in the first `checked` events, the newest event that shows it. */
  secrets?: { readonly since: Map<string, number>; checked: number };
}

/** One step of a change. */
export interface Event extends PastStep {
  readonly life: Life;
  /** Among the events of its file. */
  readonly index: number;
  readonly isUndone: boolean;
  readonly mayRepairLinks: boolean;
}

interface Versions<Text = Buffer> {
  readonly before?: Text | undefined;
  readonly after?: Text | undefined;
}

export function textsOf(gate: Gate, event: Event): [before: string | undefined, after: string | undefined] {
  const { before, after } = versionsOf(gate, event, currentOf(gate, event.life));
  return [opened(gate, event.step.path, before)?.file.text, opened(gate, event.step.path, after)?.file.text];
}

export async function diffOf(gate: Gate, event: Event): ReturnType<PastFile["diff"]> {
  const { kind: action, path, to } = event.step;
  const isFromTrash = action === "create" && event.record().operation.kind === "move";
  if (kindOf(path) === "attachment" || action === "move" || isFromTrash) return { path, action, to };
  const { before, after, unavailable = NOT_KEPT } = await shownVersions(gate, event);
  const lacksOne =
    (before === undefined && action !== "create") ||
    (after === undefined && (action === "create" || action === "replace"));
  if (lacksOne) return { path, action, unavailable };
  // Each diff may take a while, so other calls get their turn between two.
  await nextTurn();
  return { path, action, ...unifiedDiff(path, before, after) };
}

export async function textBefore(gate: Gate, event: Event): Promise<string> {
  const { kind, path } = event.step;
  if (kindOf(path) === "attachment" || kind === "create") {
    const reason = kind === "create" ? "did not exist before that change" : "is not a note, canvas or base";
    throw new MynoteError("INVALID_ARGUMENT", `${path} ${reason}.`, { path });
  }
  const { before, unavailable = NOT_KEPT } = await shownVersions(gate, event);
  if (before === undefined) throw new MynoteError("UNSUPPORTED", unavailable, { path });
  return before;
}

/** Masking an old text hides what was secret then. This also withholds what may have been concealed since. */
async function shownVersions(gate: Gate, event: Event): Promise<Versions<string> & { unavailable?: string }> {
  const { life, index, step } = event;
  const current = currentOf(gate, life);
  if (!current && !life.isDeleted && gate.policy.viewKey !== "") return { unavailable: MAY_BE_HIDDEN };
  const versions = versionsOf(gate, event, current);
  const [before, after] = [versions.before, versions.after].map((bytes) => opened(gate, step.path, bytes));
  const readable = { before: before?.file.text, after: after?.file.text };
  if (!gate.shared.config.hideSecrets) return readable;

  const secretsOf = (file: Decoded | undefined): string[] =>
    (file?.masked?.secrets ?? []).map(withoutLinkPaths);
  const now = opened(
    gate,
    life.path,
    life.isDeleted ? versionsOf(gate, life.events[0]!, current).before : current,
  );
  if (!now) return { unavailable: SECRETS_UNKNOWN };
  const later = (life.secrets ??= { since: new Map(secretsOf(now).map((each) => [each, -1])), checked: 0 });
  await forEachInSlices(life.events.slice(later.checked, index + 1), (each) => {
    const texts = Object.values(versionsOf(gate, each, current));
    for (const secret of texts.flatMap((bytes) => secretsOf(opened(gate, each.step.path, bytes))))
      if (!later.since.has(secret)) later.since.set(secret, each.index);
    later.checked = each.index + 1;
  });
  // One that this very change took away is masked on one side, and may be plain on the other.
  const masksAll = (file: Decoded | undefined): boolean => {
    const own = new Set(secretsOf(file));
    return !file || [...later.since].every(([secret, newest]) => newest > index || own.has(secret));
  };
  return masksAll(before) && masksAll(after) ? readable : { unavailable: MAY_BE_SECRET };
}

export function textEditOf(gate: Gate, event: Event): TextEdit | undefined {
  const { step, life } = event;
  if (kindOf(step.path) === "attachment") return undefined;
  const current = currentOf(gate, life);
  const { before, after } = versionsOf(gate, event, current);
  const textOf = (path: string, bytes: Buffer | undefined): string =>
    opened(gate, path, bytes)?.file.text ?? "";
  const now = (): string => (gate.policy.isHidden(life.path) ? "" : textOf(life.path, current));
  const old = textOf(step.path, before);
  if (event.record().operation.kind !== "move")
    return { file: life, before: old, after: textOf(step.path, after), now };
  // The journal shows the text of a moved file only if it has a copy, or the file is unchanged.
  return before && { file: life, before: old, after: step.kind === "trash" ? "" : old, now };
}

function versionsOf(gate: Gate, { step, record, life, index }: Event, current: Buffer | undefined): Versions {
  const { operation } = record();
  if (kindOf(step.path) === "attachment") return {};
  if (operation.kind !== "move") {
    const versions = record().versions(current);
    if (versions.after || !gate.shared.config.hideSecrets) return versions;
    // The journal takes an old text's secrets from the file, where a later change may have repaired links in them.
    // Having no text just then would tell that a secret links to the note that moved.
    const repairs = life.events.slice(0, index).filter((later) => later.mayRepairLinks);
    return record().versions(
      repairs.reduce((text, later) => later.record().versions(text).before ?? text, current),
    );
  }
  // Without a copy in the journal, the file may still be as it was, in the trash or where it is now.
  const bytes = step.kind === "trash" ? bytesAt(gate, operation.to.normalize("NFC")) : current;
  if (bytes && contentHash(bytes) === operation.fingerprint) return { before: bytes };
  const copy = operation.copies?.find(({ inner }) => inner === "");
  return { before: copy && record().copy(copy, current) };
}

function currentOf(gate: Gate, { path, isDeleted }: Life): Buffer | undefined {
  return isDeleted ? undefined : bytesAt(gate, path);
}

export function bytesAt(gate: Gate, path: string): Buffer | undefined {
  return orNothing(() => gate.store.read(path, MAX_NOTE_BYTES).bytes);
}

/** Some version of a file as this client may see it; undefined if it cannot be read as text. */
function opened(gate: Gate, path: string, bytes: Buffer | undefined): Decoded | undefined {
  const kind = kindOf(path);
  if (!bytes || kind === "attachment") return undefined;
  return orNothing(() =>
    gate.policy.opened(decodeVersion(path, kind, bytes, gate.shared.config.hideSecrets)),
  );
}
