// Reads and replaces the small files, outside any vault, that other programs take their settings from.
import fs from "node:fs";
import { dirname, resolve } from "node:path";
import { hasCode, MynoteError } from "../core/base/errors.ts";
import { replaceFile } from "../core/store/disk/replace-file.ts";

/** The text with any BOM; undefined when there is no such file. */
export function readUserFile(file: string): string | undefined {
  try {
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(fs.readFileSync(file));
  } catch (error) {
    if (hasCode(error, "ENOENT")) return undefined;
    if (!hasCode(error, "ERR_ENCODING_INVALID_ENCODED_DATA")) throw error;
    throw new MynoteError("INVALID_CONFIG", `${file} is not UTF-8. Save it as UTF-8.`);
  }
}

/** Replaces a file in one step, behind any link. It keeps its owner and, unless one is given, its mode. */
export function writeUserFile(file: string, text: string, mode?: number): void {
  const target = behindLinks(file);
  const before = fs.statSync(target, { throwIfNoEntry: false });
  // A rename would get past a file that its owner made read-only.
  if (before) fs.accessSync(target, fs.constants.W_OK);
  fs.mkdirSync(dirname(target), { recursive: true });
  replaceFile(target, text, { mode: mode ?? before?.mode, owner: before });
}

/** Saves a text beside the file that held it, for the owner alone and over no earlier copy. Gives the path. */
export function backUp(file: string, text: string): string {
  for (let number = 1; ; number++) {
    const backup = `${file}.mynote-backup${number === 1 ? "" : `-${number}`}`;
    try {
      fs.writeFileSync(backup, text, { mode: 0o600, flag: "wx", flush: true });
      return backup;
    } catch (error) {
      if (!hasCode(error, "EEXIST")) throw error;
    }
  }
}

/** Unlike `realpath`, follows a link whose target is yet to be made. */
function behindLinks(file: string): string {
  if (fs.statSync(file, { throwIfNoEntry: false })) return fs.realpathSync(file);
  if (!fs.lstatSync(file, { throwIfNoEntry: false })) return file;
  return behindLinks(resolve(fs.realpathSync(dirname(file)), fs.readlinkSync(file)));
}
