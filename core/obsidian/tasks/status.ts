export const TASK_STATUSES = ["open", "in_progress", "done", "cancelled"] as const;
export type TaskStatus = (typeof TASK_STATUSES)[number];

export const MARKS: Readonly<Record<TaskStatus, string>> = {
  open: " ",
  in_progress: "/",
  done: "x",
  cancelled: "-",
};

/** As in the Tasks plugin, a mark that it does not know leaves the task open. */
export function statusOf(mark: string): TaskStatus {
  return TASK_STATUSES.find((status) => MARKS[status] === mark.toLowerCase()) ?? "open";
}
