import { invalidPath } from "./errors.ts";

export const MAX_NAME_BYTES = 255;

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
