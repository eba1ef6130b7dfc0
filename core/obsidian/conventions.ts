// What a vault's settings say of where new things go, cut to sizes that do not grow with the vault.
import { unlessEmpty } from "../base/collections.ts";
import { hasCode, messageOf } from "../base/errors.ts";
import { type Sample, sample, sampleRecord } from "../base/json.ts";
import { joinPath, nameKey, withNoteExtension } from "../base/paths.ts";
import { cleanPrefix } from "../base/stamped-names.ts";
import { clip } from "../base/text.ts";
import type { VaultFiles } from "../vault/vault.ts";
import { settingsInUse } from "./daily.ts";
import { attachmentFolder, fieldsOf, type Period, PERIODS, templaterSettings } from "./settings.ts";
import { listTemplates } from "./templates.ts";

const BYTES = { templates: 160, folderTemplates: 200, excludedBy: 120, otherPlugins: 4000 };
const SETTING_LENGTH = 100;

/** The plugins whose settings and rules we follow, by id. */
const PLUGINS = new Map([
  ["templater-obsidian", "Templater"],
  ["periodic-notes", "Periodic Notes"],
  ["calendar", "Calendar"],
  ["dataview", "Dataview"],
  ["obsidian-tasks-plugin", "Tasks"],
  ["obsidian-kanban", "Kanban"],
  ["obsidian-excalidraw-plugin", "Excalidraw"],
  ["tasknotes", "TaskNotes"],
  ["obsidian-memos", "Thino"],
  ["quickadd", "QuickAdd (captures)"],
  ["obsidian-admonition", "Admonition"],
  ["folder-notes", "Folder Notes"],
]);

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
  /** The enabled plugins that we follow, by name, and the others by id. */
  readonly plugins?: string[];
  readonly pluginsNotFollowed?: Sample<string[]>;
  /** The entries of the vault's "Excluded files" setting. */
  readonly excludedBy?: Sample<string[]>;
  readonly warning?: string;
}

/** A setting may name a hidden place. Brackets mark the fixed words of a date's format. */
function shownPlace(vault: VaultFiles, path: string): string {
  const isHidden = vault.hides(path) || vault.hides(path.replace(/[[\]]/g, ""));
  return isHidden ? "(closed to this client)" : clip(path, SETTING_LENGTH);
}

/** Where new things go. A broken settings file is reported, and the rest of the overview is still given. */
export async function conventions(vault: VaultFiles): Promise<Conventions> {
  try {
    const paths: Partial<Record<Period, string>> = {};
    for (const period of PERIODS) {
      const settings = await settingsInUse(vault, period);
      if (settings) paths[period] = shownPlace(vault, `${joinPath(settings.folder, settings.format)}.md`);
    }
    const { day = `${cleanPrefix(vault.options.daily.prefix)} YYYY-MM-DD HHmm.md`, ...longer } = paths;
    const templates = await listTemplates(vault);
    const listed = await vault.setting("community-plugins.json");
    const enabled = Array.isArray(listed) ? listed.filter((id) => typeof id === "string") : [];
    const plugins = [...PLUGINS].flatMap(([id, name]) => (enabled.includes(id) ? name : []));
    return {
      daily: day,
      periodic: Object.keys(longer).length > 0 ? longer : undefined,
      templateFolder: templates && clip(templates.folder, SETTING_LENGTH),
      templates: templates && sample(templates.names, BYTES.templates),
      ...(await templater(vault, templates?.folder)),
      attachmentFolder: shownPlace(vault, (await attachmentFolder(vault, ".")) || "/"),
      plugins: unlessEmpty(plugins),
      pluginsNotFollowed: sample(
        enabled.filter((id) => !PLUGINS.has(id)),
        BYTES.otherPlugins,
      ),
      excludedBy: sample(await exclusions(vault), BYTES.excludedBy),
    };
  } catch (error) {
    if (!hasCode(error, "INVALID_CONFIG")) throw error;
    return { warning: clip(messageOf(error), 2 * SETTING_LENGTH) };
  }
}

/** Names only the folders and templates that this client can see. */
async function templater(vault: VaultFiles, templateFolder: string | undefined): Promise<Conventions> {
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
async function exclusions(vault: VaultFiles): Promise<string[]> {
  const { userIgnoreFilters: filters } = fieldsOf(await vault.setting("app.json"));
  const entries = Array.isArray(filters) ? filters.filter((entry) => typeof entry === "string") : [];
  if (!vault.options.hidesFiles) return entries;
  const excluded = (await vault.list({ withExcluded: true })).filter((file) => file.excluded);
  return entries.filter((entry) => excluded.some(({ path }) => nameKey(path).startsWith(nameKey(entry))));
}
