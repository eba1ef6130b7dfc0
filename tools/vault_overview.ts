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
  nameKey,
  type Period,
  PERIODS,
  readDescriptions,
  settingsInUse,
  templaterSettings,
  unlessEmpty,
  within,
  withNoteExtension,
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
  folderTemplates: 200,
  excludedBy: 120,
};
const DESCRIPTION_LENGTH = 60;
const SETTING_LENGTH = 100;
const RECENT_NOTES = 5;
const NOTES_PER_STEP = 32;

/** The plugins that change how notes are made or read, by id. */
const PLUGINS = new Map([
  ["templater-obsidian", "Templater"],
  ["periodic-notes", "Periodic Notes"],
  ["calendar", "Calendar"],
  ["dataview", "Dataview"],
  ["obsidian-tasks-plugin", "Tasks"],
  ["obsidian-kanban", "Kanban"],
  ["obsidian-excalidraw-plugin", "Excalidraw"],
]);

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
  /** Given when Templater has a folder apart from `templateFolder`. */
  readonly templaterFolder?: string;
  /** The template that Templater gives a new note, by its folder or a pattern for its path. */
  readonly folderTemplates?: Sample<Record<string, string>>;
  readonly attachmentFolder?: string;
  readonly plugins?: string[];
  /** The entries of the vault's "Excluded files" setting. */
  readonly excludedBy?: Sample<string[]>;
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

/** A setting may name a hidden place. Brackets mark the fixed words of a date's format. */
function shownPlace(vault: Vault, path: string): string {
  const isHidden = vault.hides(path) || vault.hides(path.replace(/[[\]]/g, ""));
  return isHidden ? "(closed to this client)" : clip(path, SETTING_LENGTH);
}

/** Where new things go. A broken settings file is reported, and costs nothing else of the overview. */
async function conventions(vault: Vault, excluded: readonly VaultFile[]): Promise<Conventions> {
  try {
    const paths: Partial<Record<Period, string>> = {};
    for (const period of PERIODS) {
      const settings = await settingsInUse(vault, period);
      if (settings) paths[period] = shownPlace(vault, `${joinPath(settings.folder, settings.format)}.md`);
    }
    const { day = `${cleanPrefix(vault.options.daily.prefix)} YYYY-MM-DD HHmm.md`, ...longer } = paths;
    const templates = await listTemplates(vault);
    const enabled = await vault.setting("community-plugins.json");
    const plugins = [...PLUGINS].flatMap(([id, name]) =>
      Array.isArray(enabled) && enabled.includes(id) ? name : [],
    );
    return {
      daily: day,
      periodic: Object.keys(longer).length > 0 ? longer : undefined,
      templateFolder: templates && clip(templates.folder, SETTING_LENGTH),
      templates: templates && sample(templates.names, BYTES.templates),
      ...(await templater(vault, templates?.folder)),
      attachmentFolder: shownPlace(vault, (await attachmentFolder(vault, ".")) || "/"),
      plugins: unlessEmpty(plugins),
      excludedBy: sample(await exclusions(vault, excluded), BYTES.excludedBy),
    };
  } catch (error) {
    if (!hasCode(error, "INVALID_CONFIG")) throw error;
    return { warning: clip(messageOf(error), 2 * SETTING_LENGTH) };
  }
}

/** Names only the folders and templates that this client can see. */
async function templater(vault: Vault, templateFolder: string | undefined): Promise<Conventions> {
  const settings = await templaterSettings(vault);
  if (!settings) return {};
  const shown = (folder: string | undefined): Promise<string | undefined> =>
    vault.folder(folder).catch(() => undefined);
  const rules: [string, string][] = [];
  for (const { folder, pattern, template } of settings.rules) {
    const place =
      folder === undefined ? !vault.options.hidesFiles && pattern : (await shown(folder))?.concat("/");
    const file = await vault.file(withNoteExtension(template)).catch(() => undefined);
    if (place && file) rules.push([place, file.path]);
  }
  const folder = await shown(settings.folder);
  return {
    templaterFolder: folder && folder !== templateFolder ? clip(folder, SETTING_LENGTH) : undefined,
    folderTemplates: sampleRecord(rules, BYTES.folderTemplates),
  };
}

/** Where files are hidden, an entry could name one, so only those that start a visible path are given. */
async function exclusions(vault: Vault, excluded: readonly VaultFile[]): Promise<string[]> {
  const { userIgnoreFilters: filters } = Object(await vault.setting("app.json")) as Record<string, unknown>;
  const entries = Array.isArray(filters) ? filters.filter((entry) => typeof entry === "string") : [];
  if (!vault.options.hidesFiles) return entries;
  return entries.filter((entry) => excluded.some(({ path }) => nameKey(path).startsWith(nameKey(entry))));
}

function sample<Item>(items: readonly Item[], maxBytes: number): Sample<Item[]> | undefined {
  return items.length > 0 ? { total: items.length, top: within(items, maxBytes) } : undefined;
}

function sampleRecord<Value>(
  entries: [string, Value][],
  maxBytes: number,
): Sample<Record<string, Value>> | undefined {
  const some = sample(entries, maxBytes);
  return some && { total: some.total, top: Object.fromEntries(some.top) };
}

export default defineVaultWide({
  name: "vault_overview",
  description:
    "Start here: folders, common tags and properties, templates, plugins, bases, daily notes, recent changes and what you may write.",
  toolset: "explore",
  effect: "read",
  instructions: "vault_overview shows how the vault is laid out.",
  input: {},
  async run(_args, { vault }) {
    const { name, readOnly, writePaths, hideSecrets, notesDir, tagStyle } = vault.options;
    const folders = await subfolders(vault, "", await readDescriptions(vault), DESCRIPTION_LENGTH);
    const tags = (await listTags(vault)).map(({ tag, count }): [string, number] => [tag, count]);
    const properties = (await vault.index(PropertyCounts)).sorted();
    const byKind: Record<VaultFile["kind"], VaultFile[]> = { note: [], attachment: [], canvas: [], base: [] };
    const order = await vault.index(FileOrder);
    await order.prepare("modified");
    const excluded: VaultFile[] = [];
    for (const file of order.sorted("modified")) {
      if (file.excluded) excluded.push(file);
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
      excluded: excluded.length || undefined,
      folders: sample(folders, BYTES.folders),
      tags: sampleRecord(tags, BYTES.tags),
      properties: sampleRecord(properties, BYTES.properties),
      bases: sample(byKind.base.map((base) => base.name).sort(), BYTES.bases),
      notesDir: clip(notesDir, SETTING_LENGTH) || undefined,
      tagStyle,
      ...(await conventions(vault, excluded)),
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
