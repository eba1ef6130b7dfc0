import { MynoteError } from "../base/errors.ts";
import { joinWarnings } from "../base/text.ts";
import { describeEdit, editNote } from "../edit/edit-note.ts";
import { addToBody } from "../edit/section.ts";
import { stemKey } from "../links/resolver.ts";
import { trimBlankLines } from "../markdown/lines.ts";
import { parseNote } from "../markdown/parse.ts";
import { isBoard } from "../markdown/plugin-notes.ts";
import { resolveSubpath, subpathKind } from "../markdown/section.ts";
import { applySplices } from "../markdown/spans.ts";
import { definitionsIn, stillCited } from "../markdown/structure.ts";
import { factsOf, shownText } from "../obsidian/tasks/facts.ts";
import { cutTask, placeOf, putTask, statusByLane } from "../obsidian/tasks/move.ts";
import { loadRules } from "../obsidian/tasks/recurrence.ts";
import { tasksSettings } from "../obsidian/tasks/settings.ts";
import { expectedTask, type TaskUpdated, updateTask } from "../obsidian/tasks/update.ts";
import type { Gate } from "../vault/gate.ts";
import type { Note } from "../vault/types.ts";
import { vaultOf } from "../vault/vault.ts";
import { assertUnchanged } from "./file-edits.ts";
import { relocationOf } from "./relink.ts";
import { Renames } from "./renames.ts";
import { definitionsFor, type Follow, inStages, paragraphs, relinkAround } from "./transplant.ts";
import type { MovedTask, TaskMove } from "./types.ts";

export async function moveTask(gate: Gate, name: string, move: TaskMove): Promise<MovedTask> {
  const vault = vaultOf(gate);
  const rules = await loadRules();
  // What is nested in a recurring task goes with it, so the next occurrence must not come between them.
  const settings = { ...(await tasksSettings(vault)), recurrenceOnNextLine: false };
  const { moveTo, toNote = name, expectedHash } = move;
  return inStages(gate, {}, async () => {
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
    const relinked = from === to ? undefined : await carry(gate, source, to, block, rest);
    const put = await editNote(vault, to, (parsed) => {
      if (!relinked) assertUnchanged(source, parsed.text);
      const into = relinked ? parsed : parseNote(rest);
      const edited = putTask(into, placeOf(into, moveTo, to), relinked?.task ?? block);
      if (!relinked?.definitions) return edited;
      return { ...edited, text: addToBody(parseNote(edited.text), "append", relinked.definitions).text };
    });
    const after = await vault.read(from);
    const { task, warning } = put.outcome;
    const { nextTask } = outcome;
    const isAbove = !relinked && nextTask && task.line <= nextTask.line;
    const cited =
      relinked && isBoard(target.parsed) ? stillCited(rest, block).map(({ label }) => `[${label}]`) : [];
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

/**
 * Stages the source without the task. The task takes its footnotes along, its own links keep their meaning, and links
 * to its `^id` follow it.
 */
async function carry(
  gate: Gate,
  source: Note,
  to: string,
  block: string,
  rest: string,
): Promise<Awaited<ReturnType<typeof relinkAround>> & { task: string; definitions: string }> {
  const going = parseNote(block);
  const target = await vaultOf(gate).read(to);
  const taken = going.blocks.find(({ id }) => resolveSubpath(target.parsed, `#^${id}`));
  if (taken) {
    throw new MynoteError(
      "AMBIGUOUS",
      `${to} already has a block ^${taken.id}. Give one of the two another id first.`,
    );
  }
  // The Kanban plugin would drop a footnote's text when it next saves the board.
  const { borrowed, unshared } = definitionsFor(block, isBoard(target.parsed) ? "" : rest);
  const renames = new Renames(parseNote(paragraphs(block, borrowed, source.parsed.eol)), target.parsed);
  const leaving = new Set(unshared.map(({ label }) => `#[${label}]`));
  const follow: Follow = (subpath) =>
    subpath && leaving.has(subpath.toLowerCase())
      ? { goes: true, subpath: renames.anchor(subpath) ?? subpath }
      : {
          goes: !!subpath && subpathKind(subpath) === "block" && resolveSubpath(going, subpath) !== undefined,
          subpath,
        };
  const relocation = await relocationOf(gate, new Map());
  if (going.blocks.length + leaving.size > 0) relocation.stems.add(stemKey(source.path));
  const plan = { source, to, relocation, carried: renames.text, rest: applySplices(rest, unshared) };
  const relinked = await relinkAround(gate, { ...plan, follow: () => follow });
  const { carried } = relinked;
  const end = definitionsIn(carried)[0]?.start ?? carried.length;
  const task = end < carried.length ? trimBlankLines(carried.slice(0, end)) : carried;
  return { ...relinked, task, definitions: carried.slice(end) };
}
