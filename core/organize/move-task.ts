import { MynoteError } from "../base/errors.ts";
import { joinWarnings } from "../base/text.ts";
import { describeEdit, editNote } from "../edit/edit-note.ts";
import { stemKey } from "../links/resolver.ts";
import { parseNote } from "../markdown/parse.ts";
import { resolveSubpath } from "../markdown/section.ts";
import { stillCited } from "../markdown/structure.ts";
import { factsOf, shownText } from "../obsidian/tasks/facts.ts";
import { cutTask, placeOf, putTask, statusByLane } from "../obsidian/tasks/move.ts";
import { loadRules } from "../obsidian/tasks/recurrence.ts";
import { tasksSettings } from "../obsidian/tasks/settings.ts";
import { expectedTask, type TaskUpdated, updateTask } from "../obsidian/tasks/update.ts";
import type { Gate } from "../vault/gate.ts";
import type { Note, VaultFile } from "../vault/types.ts";
import { vaultOf } from "../vault/vault.ts";
import { assertUnchanged } from "./file-edits.ts";
import { relocationOf } from "./relink.ts";
import { type Follow, inStages, relinkAround } from "./transplant.ts";
import type { MovedTask, TaskMove } from "./types.ts";

export async function moveTask(gate: Gate, name: string, move: TaskMove): Promise<MovedTask> {
  const vault = vaultOf(gate);
  const rules = await loadRules();
  // What is nested in a recurring task goes with it, so the next occurrence must not come between them.
  const settings = { ...(await tasksSettings(vault)), recurrenceOnNextLine: false };
  const { moveTo, toNote = name, expectedHash } = move;
  return inStages(gate, {}, async (files) => {
    const before = await vault.read((await vault.find(name, { forWrite: true })).path);
    const target = await vault.read((await vault.find(toNote, { forWrite: true })).path);
    const [from, to] = [before.path, target.path];
    const place = placeOf(target.parsed, moveTo, to);

    const { saved, outcome } = await editNote(
      vault,
      from,
      (parsed): TaskUpdated => {
        const task = expectedTask(parsed, move);
        const status = move.status ?? statusByLane(parsed, task, target.parsed, place);
        if (!status) return { text: parsed.text, task: factsOf(task, settings) };
        return updateTask(
          parsed,
          { ...move, status, isCurrent: expectedHash !== undefined },
          settings,
          rules,
        );
      },
      expectedHash,
    );
    if (!outcome.task) return { ...describeEdit(saved), ...outcome };

    const source = saved.note;
    const { block, rest } = cutTask(source.parsed, expectedTask(source.parsed, { line: outcome.task.line }));
    const relinked = from === to ? undefined : await carry(gate, files, source, to, block, rest);
    const put = await editNote(vault, to, (parsed) => {
      if (!relinked) assertUnchanged(source, parsed.text);
      const into = relinked ? parsed : parseNote(rest);
      return putTask(into, placeOf(into, moveTo, to), relinked?.carried ?? block);
    });
    const after = await vault.read(from);
    const { task, warning } = put.outcome;
    const { nextTask } = outcome;
    const isAbove = !relinked && nextTask && task.line <= nextTask.line;
    const cited = relinked ? stillCited(rest, block).map(({ label }) => `[${label}]`) : [];
    return {
      ...describeEdit({ before, note: after }),
      task: { path: to, ...factsOf(task, settings), heading: place && shownText(place.text) },
      toHash: relinked && put.saved.note.hash,
      nextTask: isAbove
        ? { ...nextTask, line: nextTask.line + after.parsed.lineCount - parseNote(rest).lineCount }
        : nextTask,
      linksRewritten: relinked?.tally.count || undefined,
      warning: joinWarnings(
        outcome.warning,
        warning,
        cited.length > 0
          ? `The task cites ${shownText(cited.join(", "))}, whose definitions stay in ${from}.`
          : undefined,
        relinked?.tally.notUpdated.length
          ? `Links to the task could not be changed in ${shownText(relinked.tally.notUpdated.map(({ path }) => path).join(", "))}.`
          : undefined,
      ),
    };
  });
}

/** Stages the source without the task. The task's own links keep their meaning, and links to its `^id` follow it. */
async function carry(
  gate: Gate,
  files: readonly VaultFile[],
  source: Note,
  to: string,
  carried: string,
  rest: string,
): ReturnType<typeof relinkAround> {
  const going = parseNote(carried);
  const target = await vaultOf(gate).read(to);
  const taken = going.blocks.find(({ id }) => resolveSubpath(target.parsed, `#^${id}`));
  if (taken) {
    throw new MynoteError(
      "AMBIGUOUS",
      `${to} already has a block ^${taken.id}. Give one of the two another id first.`,
    );
  }
  const follow: Follow = (subpath) => ({
    goes: subpath?.startsWith("#^") === true && resolveSubpath(going, subpath) !== undefined,
    subpath,
  });
  const relocation = await relocationOf(
    gate,
    files.map(({ path }) => path),
    new Map(),
  );
  if (going.blocks.length > 0) relocation.stems.add(stemKey(source.path));
  return relinkAround(gate, { source, to, relocation, carried, rest, follow: () => follow });
}
