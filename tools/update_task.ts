import { defineTool, describeEdit, editNote, z } from "mynote-mcp";
import { loadRules, TASK_STATUSES, updateTask } from "mynote-mcp/unstable";
import { expectedHash, note } from "./_arguments.ts";

export default defineTool({
  name: "update_task",
  description: "Set a task's status. Done dates and recurrence follow the Tasks plugin.",
  toolset: "explore",
  effect: "write",
  input: {
    note,
    line: z.int().min(1),
    status: z.enum(TASK_STATUSES),
    expectedText: z.string().optional().describe("Its text from list_tasks; fail if it changed"),
    expectedHash,
  },
  async run({ note, expectedHash, ...change }, { vault, memory }) {
    const rules = await loadRules();
    const { saved, outcome } = await editNote(
      vault,
      note,
      (parsed, { path, hash }) => {
        const { edit } = memory;
        const isRepeat =
          edit?.path === path &&
          edit.hash === hash &&
          edit.args.line === change.line &&
          edit.args.status === change.status;
        return updateTask(parsed, { ...change, isRepeat, isCurrent: expectedHash !== undefined }, rules);
      },
      expectedHash,
    );
    return { ...describeEdit(saved), ...outcome };
  },
});
