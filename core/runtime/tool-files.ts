import { existsSync, readdirSync } from "node:fs";

const SCRIPT = /^[^._].*(?<!\.d|\.test)\.[cm]?[jt]s$/;

/** The names of the tool files in a folder. Helpers start with `_`. */
export function toolFilesIn(folder: string): string[] {
  return existsSync(folder)
    ? readdirSync(folder)
        .filter((name) => SCRIPT.test(name))
        .sort()
    : [];
}
