import {
  clip,
  isWithin,
  jsonBytes,
  localDateTime,
  page,
  pageBytes,
  parseDateArgument,
  type VaultFile,
  within,
  z,
} from "mynote-mcp";
import { matchGlob, unlessEmpty } from "mynote-mcp/unstable";
import { folder, limit, offset } from "./_arguments.ts";
import { excludedPart, includeExcluded } from "./_excluded.ts";
import { createdMs, FILE_SORTS, FileOrder, subfolders } from "./_files.ts";
import { defineVaultWide } from "./_lists.ts";

const DEFAULT_LIMIT = 50;
const FOLDERS_SHARE = 0.28;
const DESCRIPTION_LENGTH = 300;

const input = {
  folder,
  glob: z.string().optional().describe("Below folder, e.g. **/2027-*"),
  kind: z.enum(["note", "attachment", "canvas", "base", "all"]).optional(),
  sort: z.enum(FILE_SORTS).optional(),
  modifiedSince: z.string().optional().describe("YYYY-MM-DD"),
  includeExcluded,
  limit,
  offset,
};

type ListRequest = z.output<z.ZodObject<typeof input>>;

/** A note that is in the cloud has no text yet, but is a note all the same. */
function listedKind(file: VaultFile): VaultFile["kind"] {
  return file.kind === "attachment" && file.evicted && /\.md$/i.test(file.path) ? "note" : file.kind;
}

async function matching(
  sorted: readonly VaultFile[],
  { folder = "", glob, kind = "note", sort, includeExcluded }: ListRequest,
  since: number | undefined,
): Promise<{ files: VaultFile[]; excluded: number }> {
  const candidates: VaultFile[] = [];
  for (const file of sorted) {
    if (since !== undefined && file.mtimeMs < since) {
      if (sort === "modified") break;
      continue;
    }
    if ((kind === "all" || listedKind(file) === kind) && isWithin(file.path, folder)) candidates.push(file);
  }
  const matches = glob ? await matchGlob(candidates, glob, folder) : candidates;
  const files = includeExcluded ? matches : matches.filter((file) => !file.excluded);
  return { files, excluded: matches.length - files.length };
}

export default defineVaultWide({
  name: "list_notes",
  description:
    "List or browse the notes or other files in a folder, most recently edited first, and its subfolders.",
  toolset: "explore",
  effect: "read",
  input,
  async run(request, { vault }) {
    const { sort = "modified", kind = "note", glob, modifiedSince, offset, limit = DEFAULT_LIMIT } = request;
    const since = modifiedSince
      ? parseDateArgument(modifiedSince, "modifiedSince").date.getTime()
      : undefined;
    const folder = await vault.folder(request.folder);
    const order = await vault.index(FileOrder);
    await order.prepare(sort);
    const { files, excluded } = await matching(order.sorted(sort), { ...request, folder, sort }, since);

    const descriptions = await vault.descriptions();
    // The first page of an unfiltered listing also names the subfolders.
    const isBrowsing = !offset && !glob && !modifiedSince && (kind === "note" || kind === "all");
    const inside = isBrowsing ? await subfolders(vault, folder, descriptions, DESCRIPTION_LENGTH) : [];
    const folders = unlessEmpty(within(inside, pageBytes() * FOLDERS_SHARE));
    const maxBytes = pageBytes() - jsonBytes(folders);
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
      ...excludedPart(excluded),
    };
  },
});
