import { createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff";
import type { Step } from "../store/types.ts";
import { decode, kindOf } from "./files.ts";
import type { Gate } from "./gate.ts";
import type { Changed, FileDiff } from "./types.ts";

const MAX_DIFFS = 10;
/** Leaves about half of a reply to the tool. */
const MAX_BYTES = 12_000;
const MAX_MS = 1000;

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
  if (!("bytes" in step) || kind === "attachment") return { path, action };
  const textOf = (bytes: Buffer): string => {
    const snapshot = { bytes, size: bytes.length, mtimeMs: 0, birthtimeMs: 0, version: 0 };
    const options = { hideSecrets: gate.vault.config.hideSecrets, excluded: false };
    return gate.policy.shown(decode(path, kind, snapshot, options).file).text;
  };
  const [oldName, before] = step.kind === "replace" ? [`a/${path}`, textOf(step.before)] : ["/dev/null", ""];
  const options = { context: 2, timeout, headerOptions: FILE_HEADERS_ONLY };
  const diff = createTwoFilesPatch(
    oldName,
    `b/${path}`,
    before,
    textOf(step.bytes),
    undefined,
    undefined,
    options,
  );
  return diff === undefined ? { path, action, truncated: true } : { path, action, diff };
}
