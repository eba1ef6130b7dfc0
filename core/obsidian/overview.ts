import { unlessEmpty } from "../base/collections.ts";
import { localDateTime } from "../base/dates.ts";
import { hasCode, messageOf } from "../base/errors.ts";
import { within } from "../base/json.ts";
import { joinPath } from "../base/paths.ts";
import { cleanPrefix } from "../base/stamped-names.ts";
import { clip } from "../base/text.ts";
import { listTags } from "../search/tags.ts";
import { readDescriptions } from "../vault/descriptions.ts";
import type { VaultFile } from "../vault/types.ts";
import type { Vault } from "../vault/vault.ts";
import { settingsInUse } from "./daily.ts";
import { FileOrder } from "./file-order.ts";
import { type FolderSummary, subfolders } from "./list.ts";
import { PropertyCounts } from "./property-counts.ts";
import { attachmentFolder, type Period, PERIODS } from "./settings.ts";
import { listTemplates } from "./templates.ts";

/** Each list has its own share of the reply, so the size of the vault does not matter. */
const BYTES = {
  folders: 520,
  tags: 220,
  properties: 180,
  templates: 160,
  bases: 130,
  recent: 330,
  writable: 200,
};
const DESCRIPTION_LENGTH = 60;
const SETTING_LENGTH = 100;
const RECENT_NOTES = 5;

/** The start of a list that may be far longer. */
export interface Sample<Items> {
  readonly total: number;
  readonly top: Items;
}

interface Conventions {
  /** A path with Moment tokens for the date. */
  readonly daily?: string;
  readonly periodic?: Partial<Record<Period, string>>;
  readonly templateFolder?: string;
  readonly templates?: Sample<string[]>;
  readonly attachmentFolder?: string;
  readonly warning?: string;
}

export interface Overview extends Conventions {
  readonly vault: string;
  readonly notes: number;
  readonly attachments?: number;
  readonly canvases?: number;
  /** How many files the vault's "Excluded files" setting keeps out of these counts. */
  readonly excluded?: number;
  readonly folders?: Sample<FolderSummary[]>;
  readonly tags?: Sample<Record<string, number>>;
  readonly properties?: Sample<Record<string, number>>;
  readonly bases?: Sample<string[]>;
  readonly recent?: { path: string; modified: string }[];
  readonly writable: "everything" | "nothing" | Sample<string[]>;
  readonly secretsHidden?: true;
}

/** What an agent needs to find its way in a vault, in about 2 KB. */
export async function vaultOverview(vault: Vault): Promise<Overview> {
  const { name, readOnly, writePaths, hideSecrets } = vault.options;
  const folders = await subfolders(vault, "", await readDescriptions(vault), DESCRIPTION_LENGTH);
  const tags = (await listTags(vault)).map(({ tag, count }): [string, number] => [tag, count]);
  const properties = (await vault.index(PropertyCounts)).sorted();
  const byKind: Record<VaultFile["kind"], VaultFile[]> = { note: [], attachment: [], canvas: [], base: [] };
  const order = await vault.index(FileOrder);
  await order.prepare("modified");
  let excluded = 0;
  for (const file of order.sorted("modified")) {
    if (file.excluded) excluded++;
    else byKind[file.kind].push(file);
  }
  const recent = byKind.note
    .slice(0, RECENT_NOTES)
    .map(({ path, mtimeMs }) => ({ path, modified: localDateTime(mtimeMs) }));
  return {
    vault: name,
    notes: byKind.note.length,
    attachments: byKind.attachment.length || undefined,
    canvases: byKind.canvas.length || undefined,
    excluded: excluded || undefined,
    folders: sample(folders, BYTES.folders),
    tags: sampleCounts(tags, BYTES.tags),
    properties: sampleCounts(properties, BYTES.properties),
    bases: sample(byKind.base.map((base) => base.name).sort(), BYTES.bases),
    ...(await conventions(vault)),
    recent: unlessEmpty(within(recent, BYTES.recent)),
    writable: readOnly
      ? "nothing"
      : writePaths
        ? (sample(writePaths, BYTES.writable) ?? "nothing")
        : "everything",
    secretsHidden: hideSecrets || undefined,
  };
}

/** Where new things go. A broken settings file is reported, and costs nothing else of the overview. */
async function conventions(vault: Vault): Promise<Conventions> {
  try {
    const paths: Partial<Record<Period, string>> = {};
    for (const period of PERIODS) {
      const settings = await settingsInUse(vault, period);
      if (settings) paths[period] = clip(`${joinPath(settings.folder, settings.format)}.md`, SETTING_LENGTH);
    }
    const { day = `${cleanPrefix(vault.options.daily.prefix)} YYYY-MM-DD HHmm.md`, ...longer } = paths;
    const templates = await listTemplates(vault);
    return {
      daily: day,
      periodic: Object.keys(longer).length > 0 ? longer : undefined,
      templateFolder: templates && clip(templates.folder, SETTING_LENGTH),
      templates: templates && sample(templates.names, BYTES.templates),
      attachmentFolder: clip((await attachmentFolder(vault, ".")) || "/", SETTING_LENGTH),
    };
  } catch (error) {
    if (!hasCode(error, "INVALID_CONFIG")) throw error;
    return { warning: clip(messageOf(error), 2 * SETTING_LENGTH) };
  }
}

function sample<Item>(items: readonly Item[], maxBytes: number): Sample<Item[]> | undefined {
  return items.length > 0 ? { total: items.length, top: within(items, maxBytes) } : undefined;
}

function sampleCounts(
  counts: [string, number][],
  maxBytes: number,
): Sample<Record<string, number>> | undefined {
  const some = sample(counts, maxBytes);
  return some && { total: some.total, top: Object.fromEntries(some.top) };
}
