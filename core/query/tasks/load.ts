import type { PageRequest, Rest } from "../../base/page.ts";
import type { ListedTask } from "../../obsidian/tasks/facts.ts";
import type { VaultFiles } from "../../vault/vault.ts";

export interface TasksRequest extends PageRequest {
  /** The text of a `tasks` block. */
  readonly query: string;
  /** The note that holds the block, for its placeholders and its `TQ_` properties. */
  readonly this?: string;
  /** Only these tasks may be in the result. */
  readonly among?: readonly { path: string; line?: number }[];
  /** Also takes the tasks of excluded files and of templates. */
  readonly includeExcluded?: boolean;
}

export interface TasksResult extends Rest {
  /** How many tasks the query shows, after its own limits. */
  total: number;
  /** How many passed the filters, when the query's own limits cut them to `total`. */
  matched?: number;
  /** How many entries `tasks` has over all pages, when some tasks stand in several groups. */
  entries?: number;
  /** `group` has one name for each `group by`, joined by ` > `. */
  tasks: (ListedTask & { group?: string; urgency?: number })[];
  explanation?: string[];
  notice?: string;
  warning?: string;
  /** How many more passed the filters in the vault's "Excluded files", and in templates. */
  excluded?: number;
  inTemplates?: number;
}

/** Runs a query in the Tasks plugin's language. The engine is loaded on first use. */
export async function queryTasks(vault: VaultFiles, request: TasksRequest): Promise<TasksResult> {
  const { runTasks } = await import("./query.ts");
  return runTasks(vault, request);
}
