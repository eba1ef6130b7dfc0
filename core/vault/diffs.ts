import { createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff";
import type { Step } from "../store/types.ts";
import { decode, kindOf } from "./files.ts";
import type { Gate } from "./gate.ts";
import type { Changed, FileDiff } from "./types.ts";

const MAX_DIFFS = 10;
/** Leaves about half of a reply to the tool. */
const MAX_BYTES = 12_000;
/** Other calls wait meanwhile. */
const MAX_MS = 200;

/** The first few steps of a change as this client may see them, and how many more there are. */
export function diffsOf(gate: Gate, steps: readonly Step[]): Pick<Changed<unknown>, "diffs" | "moreDiffs"> {
  const shown = steps.filter(
    (step) => !("silent" in step && step.silent) && !gate.policy.isHidden(step.path),
  );
  const deadline = performance.now() + MAX_MS;
  const diffs: FileDiff[] = [];
  let room = MAX_BYTES;
  for (const step of shown.slice(0, MAX_DIFFS)) {
    const entry = diffOf(gate, step, Math.max(1, deadline - performance.now()));
    const bytes = Buffer.from(entry.diff ?? "");
    if (bytes.length > room) {
      // One that does not fit is left to the count, unless there would be nothing to see.
      const start = bytes.toString("utf8", 0, bytes.lastIndexOf("\n", room) + 1);
      if (diffs.length === 0) diffs.push({ ...entry, diff: start, truncated: true });
      break;
    }
    room -= bytes.length;
    diffs.push(entry);
  }
  return { diffs, moreDiffs: shown.length - diffs.length || undefined };
}

function diffOf(gate: Gate, step: Step, timeout: number): FileDiff {
  const { path, kind: action } = step;
  const kind = kindOf(path);
  if (step.kind === "move") return { path, action, to: step.to };
  const textOf = (bytes: Buffer): string => {
    if (kind === "attachment") return "";
    const snapshot = { bytes, size: bytes.length, mtimeMs: 0, birthtimeMs: 0, version: 0 };
    const options = { hideSecrets: gate.vault.config.hideSecrets, excluded: false };
    return gate.policy.shown(decode(path, kind, snapshot, options).file).text;
  };
  const gone = action === "trash" || action === "remove" ? gate.catalogue.known(path) : undefined;
  if (gone && gone.kind !== "attachment")
    return { path, action, ...unifiedDiff(path, gate.policy.shown(gone).text, undefined, timeout) };
  if (!("bytes" in step) || kind === "attachment") return { path, action };
  const before = step.kind === "replace" ? textOf(step.before) : undefined;
  return { path, action, ...unifiedDiff(path, before, textOf(step.bytes), timeout) };
}

/** A text is undefined where the file does not exist. */
export function unifiedDiff(
  path: string,
  before: string | undefined,
  after: string | undefined,
  timeout = MAX_MS,
): Pick<FileDiff, "diff" | "truncated"> {
  const diff = createTwoFilesPatch(
    before === undefined ? "/dev/null" : `a/${path}`,
    after === undefined ? "/dev/null" : `b/${path}`,
    before ?? "",
    after ?? "",
    undefined,
    undefined,
    { context: 2, timeout, headerOptions: FILE_HEADERS_ONLY },
  );
  return diff === undefined ? { truncated: true } : { diff };
}
