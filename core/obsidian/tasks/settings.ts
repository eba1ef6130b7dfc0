import type { VaultFiles } from "../../vault/vault.ts";
import { pluginData } from "../settings.ts";

/** In the order in which the plugin sorts them. */
export const STATUS_TYPES = ["IN_PROGRESS", "TODO", "ON_HOLD", "DONE", "CANCELLED", "NON_TASK"] as const;
export type StatusType = (typeof STATUS_TYPES)[number];

export interface Status {
  readonly symbol: string;
  readonly name: string;
  readonly nextStatusSymbol: string;
  readonly type: StatusType;
}

const TODO: Status = { symbol: " ", name: "Todo", nextStatusSymbol: "x", type: "TODO" };
const DONE: Status = { symbol: "x", name: "Done", nextStatusSymbol: " ", type: "DONE" };
const USUAL_STATUSES: readonly Status[] = [
  TODO,
  DONE,
  { symbol: "/", name: "In Progress", nextStatusSymbol: "x", type: "IN_PROGRESS" },
  { symbol: "-", name: "Cancelled", nextStatusSymbol: " ", type: "CANCELLED" },
];

export interface TasksSettings {
  /** The one format that the plugin reads and writes. Undefined in a vault without the plugin. */
  readonly format: "emoji" | "dataview" | undefined;
  readonly statuses: readonly Status[];
  readonly globalFilter: string;
  readonly globalQuery: string;
  readonly presets: Readonly<Record<string, string>> | undefined;
  readonly setCreatedDate: boolean;
  readonly setDoneDate: boolean;
  readonly setCancelledDate: boolean;
  readonly recurrenceOnNextLine: boolean;
  readonly removeScheduledDateOnRecurrence: boolean;
  readonly useFilenameAsScheduledDate: boolean;
  readonly filenameAsScheduledDateFormat: string;
  readonly filenameAsDateFolders: readonly string[];
}

/** `saved` is the plugin's `data.json`, or undefined for a vault without the plugin. */
export function settingsFrom(saved: object | undefined): TasksSettings {
  const data: Record<string, unknown> = { ...saved };
  const text = (value: unknown): string => (typeof value === "string" ? value : "");
  const { coreStatuses = [], customStatuses = [] } = Object(data.statusSettings);
  const own = [coreStatuses, customStatuses].flat().map((status): Status => {
    const { symbol, name, nextStatusSymbol: next, type } = Object(status);
    const known = STATUS_TYPES.find((each) => each === type) ?? "TODO";
    return { symbol: text(symbol), name: text(name), nextStatusSymbol: text(next), type: known };
  });
  // Obsidian itself ticks `X` too, but the plugin knows only the marks in its settings.
  const usual = saved ? USUAL_STATUSES : [...USUAL_STATUSES, { ...DONE, symbol: "X" }];
  // Presets were once called includes.
  const presets = data.presets ?? data.includes;
  return {
    format: saved && (data.taskFormat === "dataview" ? "dataview" : "emoji"),
    statuses: own.length > 0 ? own : usual,
    globalFilter: text(data.globalFilter),
    globalQuery: text(data.globalQuery),
    presets: presets
      ? Object.fromEntries(Object.entries(presets).map(([name, lines]) => [name, text(lines)]))
      : undefined,
    setCreatedDate: data.setCreatedDate === true,
    setDoneDate: data.setDoneDate !== false,
    setCancelledDate: data.setCancelledDate !== false,
    recurrenceOnNextLine: data.recurrenceOnNextLine === true,
    removeScheduledDateOnRecurrence: data.removeScheduledDateOnRecurrence === true,
    useFilenameAsScheduledDate: data.useFilenameAsScheduledDate === true,
    filenameAsScheduledDateFormat: text(data.filenameAsScheduledDateFormat),
    filenameAsDateFolders: [data.filenameAsDateFolders ?? []].flat().map(text),
  };
}

export async function tasksSettings(vault: VaultFiles): Promise<TasksSettings> {
  return settingsFrom(await pluginData(vault, "obsidian-tasks-plugin"));
}

/** As in the plugin, a mark that it does not know leaves the task open. */
export function statusOf(mark: string, { statuses }: TasksSettings): Status {
  return statuses.find(({ symbol }) => symbol === mark) ?? { ...TODO, symbol: mark, name: "Unknown" };
}

/** The mark that stands for a type: the usual one, unless the vault gave that another meaning. */
export function markOf(type: StatusType, settings: TasksSettings): string | undefined {
  return [...USUAL_STATUSES, ...settings.statuses]
    .map(({ symbol }) => symbol)
    .find((symbol) => symbol !== "" && statusOf(symbol, settings).type === type);
}

/** A next occurrence takes the first open status among those that follow the finished one. */
export function markAfter(finished: string, settings: TasksSettings): string {
  let status = statusOf(finished, settings);
  const chain = settings.statuses.map(() => (status = statusOf(status.nextStatusSymbol, settings)));
  const first = (wanted: StatusType): Status | undefined => chain.find(({ type }) => type === wanted);
  return (first("TODO") ?? first("IN_PROGRESS"))?.symbol || TODO.symbol;
}
