import { addCount } from "../base/collections.ts";
import { clip, sharedEnds } from "../base/text.ts";
import { opensFrontmatter } from "../markdown/head.ts";
import { countNewlines, lineEnd, lineStart, trimBlankLines } from "../markdown/lines.ts";
import type { ParsedNote, YamlProblem } from "../markdown/types.ts";
import type { Note, Saved } from "../vault/types.ts";
import type { VaultFiles } from "../vault/vault.ts";

/** Saves the `text` that an edit returns, and hands back whatever else it said about the run that was saved. */
export async function editNote<Result extends { readonly text: string }>(
  vault: VaultFiles,
  note: string,
  edit: (parsed: ParsedNote, note: Note) => Result,
  expectedHash?: string,
): Promise<{ saved: Saved; outcome: Omit<Result, "text"> }> {
  let outcome!: Omit<Result, "text">;
  const transform = (current: Note): string => {
    const { text, ...rest } = edit(current.parsed, current);
    outcome = rest;
    return text;
  };
  const saved = await vault.update(note, transform, { expectedHash });
  return { saved, outcome };
}

const SHOWN_LENGTH = 300;
const LEAD_LENGTH = 60;

/** The lines that differ, cut to a few hundred characters a side. A line `…` stands for unchanged ones. */
export interface Difference {
  /** The first of them. */
  readonly line: number;
  readonly removed?: string;
  readonly added?: string;
}

export interface EditReport {
  readonly path: string;
  readonly hash: string;
  readonly change?: string;
  readonly created?: true;
  readonly changed?: false;
  readonly diff?: Difference;
  /** Set when this edit left the frontmatter unreadable. */
  readonly yamlProblem?: YamlProblem;
}

/** What every edit replies with. */
export function describeEdit({ note, before, change }: Saved): EditReport {
  const { path, hash } = note;
  const yamlProblem = newYamlProblem(before?.parsed, note.parsed);
  if (!before) return { path, hash, change, created: true, yamlProblem };
  const diff = describeChange(before.text, note.text);
  return diff ? { path, hash, change, diff, yamlProblem } : { path, hash, changed: false };
}

function newYamlProblem(before: ParsedNote | undefined, after: ParsedNote): YamlProblem | undefined {
  if (before?.frontmatter && !after.frontmatter && opensFrontmatter(after.text))
    return { line: 1, message: "The frontmatter has lost its closing ---, so it is now plain text" };
  return before?.yamlProblem ? undefined : after.yamlProblem;
}

export function describeChange(before: string, after: string): Difference | undefined {
  if (before === after) return undefined;
  const [head, tail] = sharedEnds(before, after);
  const start = lineStart(after, head);
  const linesOf = (text: string): string[] =>
    text.slice(start, lineEnd(text, text.length - tail)).split(/\r?\n/);
  const [oldLines, newLines] = [linesOf(before), linesOf(after)];
  const removed = missingFrom(newLines, oldLines);
  const added = missingFrom(oldLines, newLines);
  const show = (lines: string[], indexes: number[]): string | undefined => {
    const parts = indexes.flatMap((index, place) => {
      // Lines that stand apart in the note must not read as neighbours.
      const between = place > 0 ? lines.slice(indexes[place - 1]! + 1, index) : [];
      return [...(between.some((line) => line.trim()) ? ["…"] : between.slice(0, 1)), lines[index]];
    });
    const text = trimBlankLines(parts.join("\n"));
    // A long first line is shown from just before its change.
    const skip = indexes[0] === 0 && head - start > SHOWN_LENGTH / 2 ? head - start - LEAD_LENGTH : 0;
    return (
      clip(skip ? `…${text.slice(skip).replace(/^[\udc00-\udfff]/, "")}` : text, SHOWN_LENGTH) || undefined
    );
  };
  const first =
    added.find((index) => newLines[index] !== "") ?? removed.find((index) => oldLines[index] !== "");
  return {
    line: countNewlines(after.slice(0, start)) + 1 + (first ?? 0),
    removed: show(oldLines, removed),
    added: show(newLines, added),
  };
}

/** The indexes of the `lines` that have no counterpart among `others`. */
function missingFrom(others: readonly string[], lines: readonly string[]): number[] {
  const unused = new Map<string, number>();
  for (const line of others) addCount(unused, line, 1);
  return [...lines.keys()].filter((index) => {
    const isMissing = !unused.has(lines[index]!);
    addCount(unused, lines[index]!, -1);
    return isMissing;
  });
}
