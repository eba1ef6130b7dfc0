import { defineTool, MynoteError, z } from "mynote-mcp";
import { TASK_STATUSES } from "mynote-mcp/unstable";
import { expectedHash, note } from "./_arguments.ts";

export default defineTool({
  name: "update_task",
  description:
    "Complete (tick off), reopen or cancel a task, or move it or a Kanban card with its sub-items. Dates and recurrence follow Tasks and TaskNotes.",
  toolset: "explore",
  effect: "write",
  input: {
    note,
    line: z.int().min(1).optional().describe("None for a TaskNotes note"),
    status: z.enum(TASK_STATUSES).optional(),
    date: z.string().optional().describe("Which day of a recurring note"),
    moveTo: z.string().optional().describe("Heading or Kanban lane"),
    toNote: z.string().optional(),
    expectedText: z.string().optional().describe("Its text from list_tasks; fail if it changed"),
    expectedHash,
  },
  async run({ note, expectedHash, moveTo, toNote, status, line, date, ...task }, { vault, memory }) {
    const isRepeatOn = ({ path, hash }: { path: string; hash: string }): boolean =>
      memory.edit?.path === path &&
      memory.edit.hash === hash &&
      Object.entries({ line, date, status, moveTo, toNote }).every(
        ([key, value]) => memory.edit?.args[key] === value,
      );

    if (moveTo !== undefined || toNote !== undefined) {
      if (line === undefined || date !== undefined)
        throw new MynoteError(
          "INVALID_ARGUMENT",
          "moveTo and toNote move a checkbox: give its line, and no date.",
        );
      if (
        task.expectedText === undefined &&
        expectedHash === undefined &&
        isRepeatOn(await vault.read(note))
      ) {
        throw new MynoteError(
          "CONFLICT",
          `The task on line ${line} was already moved. To move the one that stands there now, give its text as expectedText.`,
        );
      }
      return vault.moveTask(note, { ...task, line, status, moveTo, toNote, expectedHash });
    }
    if (status === undefined) throw new MynoteError("INVALID_ARGUMENT", "Give status, moveTo or toNote.");
    return vault.setTaskStatus(note, { ...task, line, date, status, expectedHash, isRepeatOn });
  },
});
