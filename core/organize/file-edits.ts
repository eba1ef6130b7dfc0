import { MynoteError } from "../base/errors.ts";
import { MAX_NOTE_BYTES } from "../base/limits.ts";
import { compareText } from "../base/text.ts";
import { partsOfSecrets } from "../markdown/loose-links.ts";
import type { Step } from "../store/types.ts";
import { type Decoded, notUtf8 } from "../vault/files.ts";
import type { Gate } from "../vault/gate.ts";
import { Instructions } from "../vault/policy.ts";
import type { DryRun, Previewed } from "../vault/types.ts";
import type { View } from "../vault/view.ts";
import type { FileCount, Rewritten } from "./types.ts";

const MAX_NAMED = 20;

interface EditFacts {
  readonly count: number;
  /** It only repairs links that the caller cannot see. No reply may name or count it. */
  readonly silent?: boolean;
  /** The file's path once the change is made. */
  readonly listedAs?: string;
}

/** Collects the steps of one change, and checks each against the policy. */
export class FileEdits {
  /** These are left as they are. */
  readonly instructions: Instructions;
  readonly #gate: Gate;
  readonly #edits: Step[] = [];
  readonly #steps: Step[] = [];
  readonly #updated: FileCount[] = [];
  readonly #notUpdated: FileCount[] = [];
  readonly #forbidden: string[] = [];
  #breaksHiddenLink = false;

  constructor(gate: Gate) {
    this.instructions = new Instructions(gate.store.root);
    this.#gate = gate;
  }

  /** Adds a step that the caller has checked. It runs after every edit. */
  add(step: Step): void {
    this.#steps.push(step);
  }

  /** Replaces a file's real text. `count` is of the links or tags that the caller can see change. */
  edit(
    opened: Decoded,
    text: string,
    { count, silent = false, listedAs = opened.file.path }: EditFacts,
  ): void {
    const { path } = opened.file;
    if (text === opened.raw) return;
    if (this.instructions.includes(path)) {
      this.leave(path, count);
      return;
    }
    if (!opened.isUtf8) {
      if (silent) return;
      throw notUtf8(path);
    }
    const bytes = Buffer.from(text);
    const { policy } = this.#gate;
    if (!policy.isInWritePaths(path)) {
      if (policy.isHidden(path)) this.#breaksHiddenLink = true;
      // Refusing for a link inside a secret would confirm a guess at that secret.
      else if (!silent) this.#forbidden.push(path);
      return;
    }
    if (!silent && bytes.length > MAX_NOTE_BYTES) {
      throw new MynoteError("TOO_LARGE", `${path} would pass the size limit for a note.`, { path });
    }
    if (count > 0) this.#updated.push({ path: listedAs, count });
    const secrets = opened.masked && partsOfSecrets(opened.masked.secrets);
    this.#edits.push({
      kind: "replace",
      path,
      before: opened.bytes,
      bytes,
      secrets,
      ...(silent && { silent }),
    });
  }

  /** Reports links or tags that stay as they are. */
  leave(path: string, count: number): void {
    if (count > 0) this.#notUpdated.push({ path, count });
  }

  get tally(): Omit<Rewritten, keyof Previewed> {
    const byPath = (a: FileCount, b: FileCount): number => compareText(a.path, b.path);
    return {
      count: this.#updated.reduce((sum, { count }) => sum + count, 0),
      updated: this.#updated.toSorted(byPath),
      notUpdated: this.#notUpdated.toSorted(byPath),
    };
  }

  /** Throws unless the policy allows every edit. */
  checkedSteps(): Step[] {
    const [path] = this.#forbidden.sort();
    if (path !== undefined) {
      const allowed = this.#gate.policy.writePaths?.join(", ");
      throw new MynoteError(
        "FORBIDDEN",
        `${path} would have to change too, but this client may write only in: ${allowed}. Nothing was changed.`,
        { path, paths: this.#forbidden.slice(0, MAX_NAMED), total: this.#forbidden.length },
      );
    }
    if (this.#breaksHiddenLink) {
      const message = "Links would have to change where this client may not write. Nothing was changed.";
      throw new MynoteError("FORBIDDEN", message);
    }
    // The edits came in the order in which the files were first read, which differs from run to run.
    return [...this.#edits.toSorted((a, b) => compareText(a.path, b.path)), ...this.#steps];
  }
}

/** Makes one change of the edits that `work` collects, given every file as it is now. */
export async function changeAcrossFiles<Result>(
  gate: Gate,
  { dryRun }: DryRun,
  work: (whole: View, edits: FileEdits) => Promise<Result>,
): Promise<Result & Previewed> {
  gate.policy.assertNotReadOnly();
  // The first reading of a large vault is slow, and needs no lock.
  await gate.view();
  const { result, steps, change } = await gate.runner.change(
    async (tx) => {
      const edits = new FileEdits(gate);
      const report = await work(await gate.wholeView(), edits);
      tx.stage(edits.checkedSteps());
      return report;
    },
    { dryRun },
  );
  if (dryRun) return { ...result, dryRun, ...(await import("../vault/diffs.ts")).diffsOf(gate, steps) };
  return { ...result, ...(change && { change }) };
}

/** Refuses to go on with a file whose text is no longer the one that the change was planned on. */
export function assertUnchanged({ path, text }: Decoded["file"], now: string): void {
  if (now === text) return;
  throw new MynoteError("CONFLICT", `${path} was saved by another program just now. Try again.`, { path });
}
