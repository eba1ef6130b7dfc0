import { createTwoFilesPatch, OMIT_HEADERS } from "diff";
import { pageBytes } from "../base/page.ts";
import { compareText } from "../base/text.ts";
import type { Step } from "../store/types.ts";
import { decodeVersion, kindOf } from "./files.ts";
import type { Gate } from "./gate.ts";
import type { Changed, FileDiff } from "./types.ts";

const MAX_DIFFS = 10;
/** Leaves about half of a reply to the tool. */
const PAGE_SHARE = 0.55;
/** Other calls wait meanwhile. */
const MAX_MS = 200;

/** The first few steps of a change as this client may see them, and how many more there are. */
export function diffsOf(gate: Gate, steps: readonly Step[]): Pick<Changed<unknown>, "diffs" | "moreDiffs"> {
  // A folder that holds a hidden file goes in parts, and is not removed. The preview must not show that.
  const shown = [...new Set(steps.map((step) => step.partOf ?? step))].filter(
    (step) => !("silent" in step && step.silent) && !("ifEmpty" in step) && !gate.policy.isHidden(step.path),
  );
  // Writes first and by path: a file's place among the steps may come from a link that this client cannot see.
  shown.sort((a, b) => +("bytes" in b) - +("bytes" in a) || ("bytes" in a ? compareText(a.path, b.path) : 0));
  const diffs: FileDiff[] = [];
  let room = pageBytes() * PAGE_SHARE;
  for (const step of shown.slice(0, MAX_DIFFS)) {
    const entry = diffOf(gate, step);
    const bytes = Buffer.from(entry.diff ?? "");
    if (bytes.length > room) {
      // One that does not fit is left to the count, unless there would be nothing to see.
      const start = bytes.toString("utf8", 0, bytes.lastIndexOf("\n", room) + 1);
      if (diffs.length === 0) diffs.push({ ...entry, diff: start, truncated: true });
      break;
    }
    room -= bytes.length;
    diffs.push(entry);
    if (entry.truncated) break;
  }
  return { diffs, moreDiffs: shown.length - diffs.length || undefined };
}

function diffOf(gate: Gate, step: Step): FileDiff {
  const { path, kind: action } = step;
  const kind = kindOf(path);
  if (step.kind === "move") return { path, action, to: step.to };
  const textOf = (bytes: Buffer): string => {
    if (kind === "attachment") return "";
    return gate.policy.shown(decodeVersion(path, kind, bytes, gate.shared.config.hideSecrets).file).text;
  };
  const gone = action === "trash" || action === "remove" ? gate.catalogue.known(path) : undefined;
  if (gone && gone.kind !== "attachment")
    return { path, action, ...unifiedDiff(path, gate.policy.shown(gone).text, undefined) };
  if (!("bytes" in step) || kind === "attachment") return { path, action };
  const before = step.kind === "replace" ? textOf(step.before) : undefined;
  return { path, action, ...unifiedDiff(path, before, textOf(step.bytes)) };
}

/** A text is undefined where the file does not exist. */
export function unifiedDiff(
  path: string,
  before: string | undefined,
  after: string | undefined,
): Pick<FileDiff, "diff" | "truncated"> {
  const options = { context: 2, timeout: MAX_MS, headerOptions: OMIT_HEADERS };
  const hunks = createTwoFilesPatch("", "", before ?? "", after ?? "", undefined, undefined, options);
  if (hunks === undefined) return { truncated: true };
  // The library would spell a name that is not ASCII in octal.
  const name = (side: string, text: string | undefined): string =>
    text === undefined ? "/dev/null" : `${side}/${path}`;
  return { diff: `--- ${name("a", before)}\n+++ ${name("b", after)}\n${hunks}` };
}
