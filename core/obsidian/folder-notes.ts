// The Folder Notes plugin: a note that stands for a folder, and is named after it.
import { folderOf, joinPath, nameOf } from "../base/paths.ts";
import type { VaultFiles } from "../vault/vault.ts";
import { pluginData } from "./settings.ts";

const EXTENSIONS = ["md", "canvas", "base"];

/** A folder's note, and where the plugin would have it once the folder is at `to`. Undefined if it has none. */
export async function folderNoteMove(
  vault: VaultFiles,
  from: string,
  to: string,
): Promise<{ from: string; to: string } | undefined> {
  const settings = await pluginData(vault, "folder-notes");
  if (!settings) return undefined;
  const { folderNoteName, storageLocation = "insideFolder", syncFolderName, syncMove } = settings;
  const isBeside = storageLocation === "parentFolder";
  if (syncFolderName === false || !(isBeside || storageLocation === "insideFolder")) return undefined;
  if (isBeside && syncMove === false && folderOf(from) !== folderOf(to)) return undefined;
  const pattern = typeof folderNoteName === "string" && folderNoteName ? folderNoteName : "{{folder_name}}";
  // A fixed name beside the folder would stand for its neighbours too.
  if (!pattern.includes("{{folder_name}}")) return undefined;
  const pathFor = (folder: string, extension: string): string =>
    joinPath(
      isBeside ? folderOf(folder) : folder,
      `${pattern.replace("{{folder_name}}", () => nameOf(folder))}.${extension}`,
    );
  for (const extension of EXTENSIONS) {
    const path = pathFor(from, extension);
    const file = vault.hides(path) ? undefined : await vault.file(path);
    if (file)
      return isBeside || nameOf(from) !== nameOf(to)
        ? { from: file.path, to: pathFor(to, extension) }
        : undefined;
  }
  return undefined;
}
