import { matchAt } from "../markdown/spans.ts";
import type { ParsedNote } from "../markdown/types.ts";

/** The property that marks a plugin's notes, and how the data that must end them begins. */
const DATA_STARTS = [
  ["kanban-plugin", /^%% kanban:settings/gm],
  ["excalidraw-plugin", /^(?:%%[ \t\r\n]+)?#{1,2} (?:Excalidraw Data|Text Elements|Drawing)[ \t]*$/gm],
] as const;

/** Where a Kanban board's settings or an Excalidraw drawing's data start; else the note's end. */
export function pluginDataStart({ text, properties, bodyStart }: ParsedNote): number {
  const start = DATA_STARTS.find(([property]) => Object.hasOwn(properties, property))?.[1];
  return (start && matchAt(start, text, bodyStart)?.index) ?? text.length;
}

export function isPluginNote({ properties }: ParsedNote): boolean {
  return DATA_STARTS.some(([property]) => Object.hasOwn(properties, property));
}
