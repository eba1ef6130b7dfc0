import { unlessEmpty } from "../base/collections.ts";
import { localDateTime } from "../base/dates.ts";
import { jsonBytes, within } from "../base/json.ts";
import { PAGE_BYTES } from "../base/limits.ts";
import { page, type Page } from "../base/page.ts";
import { folderOf, isWithin } from "../base/paths.ts";
import { clip, compareText } from "../base/text.ts";
import { type Descriptions, readDescriptions } from "../vault/descriptions.ts";
import { matchGlob } from "../vault/glob.ts";
import type { VaultFile } from "../vault/types.ts";
import type { Vault } from "../vault/vault.ts";
import { createdMs, FileOrder, type Sort } from "./file-order.ts";

export const FILE_KINDS = ["note", "attachment", "canvas", "base", "all"] as const;

const DEFAULT_LIMIT = 50;
const FOLDERS_BYTES = 6000;
const DESCRIPTION_LENGTH = 300;

export interface ListRequest {
  readonly folder?: string;
  /** Matched against the path below `folder`. */
  readonly glob?: string;
  readonly kind?: (typeof FILE_KINDS)[number];
  readonly sort?: Sort;
  readonly modifiedSince?: Date;
  readonly includeExcluded?: boolean;
  readonly offset?: number;
  readonly limit?: number;
}

export interface ListedFile {
  readonly path: string;
  readonly modified: string;
  readonly created?: string;
  readonly size: number;
}

export interface FolderSummary {
  /** Ends in `/`. */
  readonly path: string;
  readonly notes: number;
  readonly description?: string;
}

export interface NoteList extends Omit<Page<ListedFile>, "items"> {
  /** The folder's own. */
  readonly description?: string;
  readonly notes: ListedFile[];
  readonly folders?: FolderSummary[];
  readonly totalFolders?: number;
  /** How many more files match but are held back by the vault's "Excluded files" setting. */
  readonly excluded?: number;
}

/** One page of a folder's files. The first page of an unfiltered listing also names its subfolders. */
export async function listNotes(vault: Vault, request: ListRequest): Promise<NoteList> {
  const { sort = "modified", kind = "note", glob, modifiedSince, offset, limit = DEFAULT_LIMIT } = request;
  const folder = await vault.folder(request.folder);
  const order = await vault.index(FileOrder);
  await order.prepare(sort);
  const { files, excluded } = await matching(order.sorted(sort), {
    ...request,
    folder,
    sort,
  });

  const descriptions = await readDescriptions(vault);
  const isBrowsing = !offset && !glob && !modifiedSince && (kind === "note" || kind === "all");
  const inside = isBrowsing ? await subfolders(vault, folder, descriptions, DESCRIPTION_LENGTH) : [];
  const folders = unlessEmpty(within(inside, FOLDERS_BYTES));
  const maxBytes = PAGE_BYTES - jsonBytes(folders);
  const { total, items, ...rest } = page(files, { offset, limit, maxBytes }, (file) => ({
    path: file.path,
    modified: localDateTime(file.mtimeMs),
    created: sort === "created" ? localDateTime(createdMs(file)) : undefined,
    size: file.size,
  }));
  return {
    description: clip(descriptions(folder) ?? "", DESCRIPTION_LENGTH) || undefined,
    total,
    notes: items,
    ...rest,
    folders,
    totalFolders: inside.length || undefined,
    excluded: excluded || undefined,
  };
}

/** The folders directly inside `parent`, the fullest first. Descriptions are cut to `descriptionLength`. */
export async function subfolders(
  vault: Vault,
  parent: string,
  descriptions: Descriptions,
  descriptionLength: number,
): Promise<FolderSummary[]> {
  const order = await vault.index(FileOrder);
  return (await vault.folders())
    .filter((folder) => folderOf(folder) === parent)
    .map((folder) => {
      const description = clip(descriptions(folder) ?? "", descriptionLength) || undefined;
      return { path: `${folder}/`, notes: order.noteCount(folder), description };
    })
    .sort((a, b) => b.notes - a.notes || compareText(a.path, b.path));
}

async function matching(
  sorted: readonly VaultFile[],
  { folder = "", glob, kind = "note", sort, modifiedSince, includeExcluded }: ListRequest,
): Promise<{ files: VaultFile[]; excluded: number }> {
  const since = modifiedSince?.getTime();
  const candidates: VaultFile[] = [];
  for (const file of sorted) {
    if (since !== undefined && file.mtimeMs < since) {
      if (sort === "modified") break;
      continue;
    }
    if ((kind === "all" || file.kind === kind) && isWithin(file.path, folder)) candidates.push(file);
  }
  const matches = glob ? await matchGlob(candidates, glob, folder) : candidates;
  const files = includeExcluded ? matches : matches.filter((file) => !file.excluded);
  return { files, excluded: matches.length - files.length };
}
