import { isWithin } from "../base/paths.ts";
import { sortInSlices } from "../base/slices.ts";
import { COMPARE } from "../obsidian/file-order.ts";
import { readDescriptions } from "../vault/descriptions.ts";
import { matchGlob } from "../vault/glob.ts";
import type { Vault } from "../vault/vault.ts";
import { textPage } from "./text-page.ts";

/** The folders that fit, by name and with their descriptions, then the files, newest first. */
export async function globListing(
  vault: Vault,
  { pattern, path, offset }: { pattern: string; path?: string; offset?: number },
): Promise<string> {
  const base = await vault.folder(path);
  const foldersOnly = pattern.endsWith("/");
  const glob = foldersOnly ? pattern.slice(0, -1) : pattern;
  const below = (await vault.folders()).filter((folder) => folder !== base && isWithin(folder, base)).sort();
  const folders = await matchGlob(
    below.map((folder) => ({ path: folder })),
    glob,
    base,
  );
  const found = foldersOnly ? [] : await vault.list({ folder: base, glob, withExcluded: true });
  const files = await sortInSlices(found, COMPARE.modified);
  if (folders.length + files.length === 0) return "No files found";

  const descriptionOf = await readDescriptions(vault);
  const folderLines = folders.map(({ path: folder }) => {
    const description = descriptionOf(folder)?.replaceAll("\n", " ");
    return description ? `${folder}/\t${description}` : `${folder}/`;
  });
  return textPage([...folderLines, ...files.map((file) => file.path)], { offset }, String);
}
