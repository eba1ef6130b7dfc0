import { listTags, type Note, type Vault, type VaultFile, type VaultIndex } from "mynote-mcp";
import {
  addCount,
  attachmentFolder,
  Backlog,
  cleanPrefix,
  clip,
  compareText,
  hasCode,
  joinPath,
  listTemplates,
  localDateTime,
  messageOf,
  type Period,
  PERIODS,
  readDescriptions,
  settingsInUse,
  unlessEmpty,
  within,
} from "mynote-mcp/unstable";
import { FileOrder, subfolders } from "./_files.ts";
import { defineVaultWide } from "./_lists.ts";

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
const NOTES_PER_STEP = 32;

/** The start of a list that may be far longer. */
export interface Sample<Items> {
  readonly total: number;
  readonly top: Items;
}

export interface Conventions {
  /** A path with Moment tokens for the date. */
  readonly daily?: string;
  readonly periodic?: Partial<Record<Period, string>>;
  readonly templateFolder?: string;
  readonly templates?: Sample<string[]>;
  readonly attachmentFolder?: string;
  readonly warning?: string;
}

/** How many notes have each property. */
class PropertyCounts implements VaultIndex {
  readonly #unread = new Backlog<Note>();
  readonly #counted = new Map<string, Note>();
  readonly #counts = new Map<string, number>();

  set(file: VaultFile): void {
    this.delete(file.path);
    if (file.kind === "note" && !file.excluded) this.#unread.add(file);
  }

  delete(path: string): void {
    this.#unread.delete(path);
    this.#count(this.#counted.get(path), -1);
    this.#counted.delete(path);
  }

  work(): boolean {
    return this.#unread.take(NOTES_PER_STEP, (note) => {
      this.#counted.set(note.path, note);
      this.#count(note, 1);
    });
  }

  /** The most used first. */
  sorted(): [name: string, count: number][] {
    return [...this.#counts].sort(([a, aCount], [b, bCount]) => bCount - aCount || compareText(a, b));
  }

  #count(note: Note | undefined, step: number): void {
    for (const name of Object.keys(note?.properties ?? {})) addCount(this.#counts, name, step);
  }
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

export default defineVaultWide({
  name: "vault_overview",
  description:
    "Start here: folders, common tags and properties, templates, bases, daily notes, recent changes and what you may write.",
  toolset: "explore",
  effect: "read",
  instructions: "vault_overview shows how the vault is laid out.",
  input: {},
  async run(_args, { vault }) {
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
  },
});
