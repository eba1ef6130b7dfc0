import { hasCode, MynoteError } from "../base/errors.ts";
import { folderOf, isWithin } from "../base/paths.ts";
import { forEachInSlices } from "../base/slices.ts";
import { missingFolder } from "../vault/files.ts";
import { find } from "../vault/find.ts";
import type { Gate } from "../vault/gate.ts";
import { Instructions } from "../vault/policy.ts";
import type { View } from "../vault/view.ts";

/** The file or folder that is to be moved or deleted. */
export interface Subject {
  readonly path: string;
  readonly isFolder: boolean;
  /** Every file that goes. */
  readonly files: readonly string[];
  /** Every folder that goes, parents first. */
  readonly folders: readonly string[];
  /** The fewest files and folders that hold them. A folder that goes whole takes its dot-files along. */
  readonly parts: readonly string[];
  /** The agent instructions that stay. Hidden files stay too, but are not listed. */
  readonly leftInPlace: readonly string[];
}

export function endsWithSlash(path: string): boolean {
  return /[\\/]$/.test(path);
}

export async function findFile(gate: Gate, name: string): Promise<Subject> {
  const found = await find(gate, name, { anyKind: true, forWrite: true, noLink: true });
  const { path, kind } = gate.locateForWrite(found.path);
  new Instructions(gate.store.root).assertNotLinked(path);
  if (kind === "placeholder") {
    throw new MynoteError("ICLOUD_PLACEHOLDER", `iCloud has not downloaded ${path}. Download it first.`, {
      path,
    });
  }
  const file = gate.catalogue.known(path);
  if (gate.policy.shown(file) !== file) {
    // Under another name, its rows for hidden folders would show.
    throw new MynoteError("FORBIDDEN", `This client cannot move or delete ${path}.`, { path });
  }
  return { path, isFolder: false, files: [path], folders: [], parts: [path], leftInPlace: [] };
}

export async function findFolder(gate: Gate, whole: View, name: string): Promise<Subject> {
  const { path, kind } = gate.locate(name);
  if (kind !== "folder") throw missingFolder(name);
  gate.refuseLink(name, path);
  if (path === "") throw new MynoteError("INVALID_PATH", "The vault's root cannot be moved or deleted.");
  gate.policy.assertWritable(path);

  const instructions = new Instructions(gate.store.root);
  const isInside = (other: string): boolean => isWithin(other, path);
  const stays = (other: string): boolean => gate.policy.isHidden(other) || instructions.includes(other);
  const files = whole
    .files()
    .map((file) => file.path)
    .filter(isInside)
    .sort();
  const folders = whole.folders().filter(isInside).sort();
  const entries = [...files, ...folders];
  const pinned = new Set<string>();
  await forEachInSlices(entries, (entry) => {
    if (!stays(entry)) return;
    for (let part = entry; isInside(part) && !pinned.has(part); part = folderOf(part)) pinned.add(part);
  });
  return {
    path,
    isFolder: true,
    files: files.filter((file) => !pinned.has(file)),
    folders: folders.filter((folder) => !pinned.has(folder)),
    parts: pinned.has(path)
      ? entries.filter((entry) => !pinned.has(entry) && pinned.has(folderOf(entry)))
      : [path],
    leftInPlace: files.filter((file) => instructions.includes(file) && !gate.policy.isHidden(file)),
  };
}

/** The folder that a name leads to, if any. An alias such as `.NET` is not a valid path. */
export function folderAt(gate: Gate, name: string): string | undefined {
  try {
    const { path, kind } = gate.locate(name);
    return kind === "folder" && path !== "" ? path : undefined;
  } catch (error) {
    if (hasCode(error, "INVALID_PATH")) return undefined;
    throw error;
  }
}
