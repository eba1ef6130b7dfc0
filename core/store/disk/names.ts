import { extensionOf, titleOf } from "../../base/paths.ts";
import { fitBytes } from "../../base/text.ts";
import { invalidPath } from "../errors.ts";

export const TRASH = ".trash";

const MAX_NAME_BYTES = 255;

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
  const reserved = /[\\:*"<>|?]/.exec(name);
  if (reserved) throw invalidPath(path, `a name may not hold ${reserved[0]} (nor any of \\ : * " < > | ?)`);
  if (/\p{Cc}/u.test(name)) throw invalidPath(path, "a name may not hold control characters");
  if (!name.isWellFormed()) throw invalidPath(path, "the name is not valid Unicode");
  if (/[. ]$/.test(name)) throw invalidPath(path, "a name may not end with a dot or a space");
  if (/^(?:con|prn|aux|nul|(?:com|lpt)[1-9¹²³]) *(?:\.|$)/i.test(name)) {
    throw invalidPath(path, `"${name}" is the name of a device on Windows`);
  }
  if (Buffer.byteLength(name) > MAX_NAME_BYTES) {
    throw invalidPath(path, `a name may be at most ${MAX_NAME_BYTES} bytes long`);
  }
}
