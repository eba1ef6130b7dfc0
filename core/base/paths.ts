/** Vault paths are relative, NFC and joined with `/`. The vault's root is the empty string. */

export function nameOf(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

export function folderOf(path: string): string {
  return path.slice(0, Math.max(path.lastIndexOf("/"), 0));
}

/** Lower case, without the dot; empty when there is none. */
export function extensionOf(path: string): string {
  const dot = path.lastIndexOf(".");
  return dot > path.lastIndexOf("/") + 1 ? path.slice(dot + 1).toLowerCase() : "";
}

/** The name without its extension. */
export function titleOf(path: string): string {
  const extension = extensionOf(path);
  return extension ? nameOf(path).slice(0, -extension.length - 1) : nameOf(path);
}

export function joinPath(folder: string, name: string): string {
  return folder ? `${folder}/${name}` : name;
}

export function withNoteExtension(path: string): string {
  return extensionOf(path) === "md" ? path : `${path}.md`;
}

export function withoutNoteExtension(path: string): string {
  return path.replace(/\.md$/i, "");
}

/** The form in which Obsidian compares names. */
export function nameKey(name: string): string {
  return name.normalize("NFC").toLowerCase();
}

/** True when `path` is `folder` or lies below it. Both must be spelled alike. */
export function isWithin(path: string, folder: string): boolean {
  return (
    folder === "" ||
    (path.startsWith(folder) && (path.length === folder.length || path[folder.length] === "/"))
  );
}

/** Without slashes at either end, or doubled ones. */
export function trimSlashes(folder: string): string {
  return folder.split("/").filter(Boolean).join("/");
}

/** A path as a person may type it, with either slash and with `.` parts, in the vault's form. */
export function tidyPath(path: string): string {
  const segments = path.split(/[\\/]/);
  return segments.filter((segment) => segment !== "" && segment !== ".").join("/");
}

/** Puts `to` in place of the leading parts that `from` stands for, however they are spelled. Fits nested tags too. */
export function rebased(path: string, from: string, to: string): string {
  return [to, ...path.split("/").slice(from.split("/").length)].join("/");
}

/** `name.md` for 1, then `name-2.md`, `name-3.md` and so on. */
export function numberedPath(path: string, number: number): string {
  if (number === 1) return path;
  const end = extensionOf(path) ? path.lastIndexOf(".") : path.length;
  return `${path.slice(0, end)}-${number}${path.slice(end)}`;
}

export const MAX_NAME_BYTES = 255;

/** Why a name would not survive syncing the vault to another system, if it would not. */
export function whyUnportable(name: string): string | undefined {
  const reserved = /[\\:*"<>|?]/.exec(name);
  if (reserved) return `a name may not hold ${reserved[0]} (nor any of \\ : * " < > | ?)`;
  if (/\p{Cc}/u.test(name)) return "a name may not hold control characters";
  if (!name.isWellFormed()) return "the name is not valid Unicode";
  if (/[. ]$/.test(name)) return "a name may not end with a dot or a space";
  if (/^(?:con|prn|aux|nul|(?:com|lpt)[1-9¹²³]) *(?:\.|$)/i.test(name))
    return `"${name}" is the name of a device on Windows`;
  return Buffer.byteLength(name) > MAX_NAME_BYTES
    ? `a name may be at most ${MAX_NAME_BYTES} bytes long`
    : undefined;
}
