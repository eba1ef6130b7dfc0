import { extensionOf, MAX_NAME_BYTES, titleOf, whyUnportable } from "../../base/paths.ts";
import { fitBytes } from "../../base/text.ts";
import { invalidPath } from "../errors.ts";

export const TRASH = ".trash";

/** True for a path with no empty part, and no dot-name but the vault's own trash. */
export function isStorable(path: string): boolean {
  return path
    .split(process.platform === "win32" ? /[\\/]/ : "/")
    .every((name, index) => /^[^.\0][^\0]*$/.test(name) || (index === 0 && name === TRASH));
}

/** Puts `suffix` before the extension, shortening the title if the name would grow too long. */
export function withSuffix(name: string, suffix: string): string {
  const title = titleOf(name);
  const ending = suffix + (extensionOf(name) ? name.slice(title.length) : "");
  return fitBytes(title, Math.max(MAX_NAME_BYTES - Buffer.byteLength(ending), 4)) + ending;
}

/** The hidden file that iCloud leaves in place of one that it has not downloaded. */
export function placeholderFor(name: string): string {
  return `.${name}.icloud`;
}

/** The name that a placeholder stands for; undefined for any other name. */
export function behindPlaceholder(name: string): string | undefined {
  return /^\.([^.].*)\.icloud$/s.exec(name)?.[1];
}

/** Refuses a new name that would not survive syncing the vault to another system. */
export function assertPortable(name: string, path: string): void {
  const reason = whyUnportable(name);
  if (reason) throw invalidPath(path, reason);
}
