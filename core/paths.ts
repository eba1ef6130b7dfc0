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
