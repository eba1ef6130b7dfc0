import { isWithin, nameKey } from "../../paths.ts";
import type { Gate } from "../gate.ts";

const SETTINGS_WITH_PATHS = [
  "app.json",
  "daily-notes.json",
  "templates.json",
  "plugins/periodic-notes/data.json",
];
const PATH_SETTING = /"\w*(?:folder|template)\w*"\s*:\s*"\/?([^"]+)"/gi;

/** Obsidian's settings files that name a path which is moving. They are never written, so a person must. */
export function staleSettings(gate: Gate, from: string): string[] {
  const moving = nameKey(from).replace(/\.md$/, "");
  return SETTINGS_WITH_PATHS.filter((name) =>
    [...(gate.store.readSetting(name) ?? "").matchAll(PATH_SETTING)].some(([, path]) =>
      isWithin(nameKey(path!).replace(/\.md$/, ""), moving),
    ),
  ).map((name) => `.obsidian/${name}`);
}
