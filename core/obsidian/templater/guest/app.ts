// The parts of Obsidian's API that only read.
import moment from "moment/min/moment-with-locales.js";
import { extensionOf, folderOf, nameOf, tidyPath, titleOf } from "../../../base/paths.ts";
import type { FileRow } from "../protocol.ts";
import { ask, job, only, pass, refuse, skip, VAULT_ROOT } from "./host.ts";

class TAbstractFile {
  readonly path: string;
  readonly name: string;

  constructor(path: string) {
    this.path = path || "/";
    this.name = nameOf(path);
  }

  get parent(): TFolder | null {
    return this.path === "/" ? null : (folderAt(folderOf(this.path)) ?? new TFolder(folderOf(this.path)));
  }
}

export class TFile extends TAbstractFile {
  readonly basename = titleOf(this.path);
  readonly extension = extensionOf(this.path);
  readonly stat: { ctime: number; mtime: number; size: number };

  constructor([path, ctime, mtime, size]: FileRow) {
    super(path);
    this.stat = { ctime: Math.round(ctime), mtime: Math.round(mtime), size };
  }
}

class TFolder extends TAbstractFile {
  get children(): TAbstractFile[] {
    return [...tree().values()].filter(({ path }) => path !== "/" && (folderOf(path) || "/") === this.path);
  }

  isRoot(): boolean {
    return this.path === "/";
  }
}

const madeAt = Date.now() + job.clockShiftMs;
export const target = new TFile([job.path, madeAt, madeAt, 0]);

let entries: Map<string, TAbstractFile> | undefined;

/** Fetched on first use, as most templates never look at the vault. It holds the new note too, as in the app. */
function tree(): Map<string, TAbstractFile> {
  if (entries) return entries;
  const { files, folders } = ask("files");
  const all = [
    ...["", folderOf(job.path), ...folders].map((path) => new TFolder(path)),
    ...files.map((row) => new TFile(row)),
    target,
  ];
  return (entries = new Map(all.map((entry) => [entry.path, entry])));
}

export function entryAt(path: string): TAbstractFile | null {
  return tree().get(normalizePath(path)) ?? null;
}

function fileAt(path: string): TFile | null {
  const entry = entryAt(path);
  return entry instanceof TFile ? entry : null;
}

function folderAt(path: string): TFolder | null {
  const entry = entryAt(path);
  return entry instanceof TFolder ? entry : null;
}

export function linkedFile(link: string, from = job.path): TFile | null {
  if ([target.basename, target.name, job.path, job.path.slice(0, -3)].includes(link)) return target;
  const path = ask("resolve", link, from);
  return path === undefined ? null : fileAt(path);
}

export function normalizePath(path: string): string {
  return tidyPath(path.normalize("NFC")) || "/";
}

interface Metadata {
  readonly frontmatter?: { readonly tags?: unknown };
  readonly tags?: readonly { tag: string }[];
}

const files = (): TFile[] => [...tree().values()].filter((entry) => entry instanceof TFile);
const read = async (path: string): Promise<string> => (path === job.path ? "" : ask("read", path));
const metadata = (path: string): Metadata | null =>
  path === job.path ? { frontmatter: job.properties } : (ask("metadata", path) ?? null);

export const app = only("app", {
  isMobile: false,
  vault: only("app.vault", {
    getName: () => job.vaultName,
    getRoot: () => folderAt("/"),
    getFiles: files,
    getMarkdownFiles: () => files().filter(({ extension }) => extension === "md"),
    getAllLoadedFiles: () => [...tree().values()],
    getAllFolders: (withRoot = false) =>
      [...tree().values()].filter((entry) => entry instanceof TFolder && (withRoot || !entry.isRoot())),
    getAbstractFileByPath: entryAt,
    getFileByPath: fileAt,
    getFolderByPath: folderAt,
    read: (file: TFile) => read(file.path),
    cachedRead: (file: TFile) => read(file.path),
    createFolder: skip("Making a folder"),
    adapter: only("app.vault.adapter", {
      basePath: VAULT_ROOT,
      getBasePath: () => VAULT_ROOT,
      exists: async (path: string) => entryAt(path) !== null,
      read,
    }),
  }),
  metadataCache: only("app.metadataCache", {
    getFileCache: (file: TFile) => metadata(file.path),
    getCache: metadata,
    getFirstLinkpathDest: linkedFile,
    fileToLinktext: (file: TFile, from = job.path) => ask("linkText", file.path, from),
    getTags: () => ask("tagCounts"),
  }),
  fileManager: only("app.fileManager", {
    generateMarkdownLink: (file: TFile, from = job.path, subpath = "", alias = "") =>
      `[[${ask("linkText", file.path, from)}${subpath}${alias && `|${alias}`}]]`,
    async processFrontMatter(file: TFile, edit: (properties: Record<string, unknown>) => unknown) {
      if (file.path !== job.path) refuse("Changing another note");
      pass.propertyEdits.push(edit);
    },
  }),
  workspace: only("app.workspace", { getActiveFile: () => target, openLinkText: skip("Opening a note") }),
  commands: only("app.commands", { executeCommandById: skip("An Obsidian command") }),
});

export class Notice {
  hide(): void {}
}

export const obsidian = only("obsidian", {
  moment,
  Notice,
  TAbstractFile,
  TFile,
  TFolder,
  normalizePath,
  Platform: { isDesktop: true, isDesktopApp: true, isMobile: false, isMobileApp: false },
  parseYaml: (yaml: string) => ask("properties", `---\n${yaml}\n---\n`),
  stringifyYaml: (value: Record<string, unknown>) => ask("setProperties", "", value, []).slice(4, -4),
  getAllTags: ({ frontmatter, tags = [] }: Metadata) => [
    ...[frontmatter?.tags ?? []].flat().map((tag) => `#${String(tag as string).replace(/^#/, "")}`),
    ...tags.map(({ tag }) => tag),
  ],
});
