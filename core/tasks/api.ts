export { PRIORITIES } from "./fields.ts";
export { listTasks } from "./list.ts";
export { loadRules } from "./recurrence.ts";
export { TASK_STATUSES } from "./status.ts";
export { updateTask } from "./update.ts";
