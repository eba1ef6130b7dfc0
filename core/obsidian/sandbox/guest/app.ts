// The parts of Obsidian's API that only read.
import type moment from "moment";
import { extensionOf, folderOf, nameOf, tidyPath, titleOf } from "../../../base/paths.ts";
import type { FileRow } from "../protocol.ts";
import { ask, job, only, refuse, skip, VAULT_ROOT } from "./host.ts";

declare const scriptNamed: (name: string) => string;
declare const loadedMoment: typeof moment | undefined;

export function loadMoment(): typeof moment {
  if (typeof loadedMoment === "function") return loadedMoment;
  // oxlint-disable-next-line typescript/no-implied-eval -- this is the sandbox
  new Function(scriptNamed("moment"))();
  loadedMoment!.locale(job.locale);
  loadedMoment!.updateLocale(job.locale, { week: { dow: job.firstWeekday } });
  return loadedMoment!;
}

class TAbstractFile {
  /** It follows a rename, as in the app. */
  path: string;

  constructor(path: string) {
    this.path = path || "/";
  }

  get name(): string {
    return nameOf(this.path);
  }

  get parent(): TFolder | null {
    return this.path === "/" ? null : (folderAt(folderOf(this.path)) ?? new TFolder(folderOf(this.path)));
  }
}

export class TFile extends TAbstractFile {
  readonly extension = extensionOf(this.path);
  readonly stat: { ctime: number; mtime: number; size: number };

  constructor([path, ctime, mtime, size]: FileRow) {
    super(path);
    this.stat = { ctime: Math.round(ctime), mtime: Math.round(mtime), size };
  }

  get basename(): string {
    return titleOf(this.path);
  }
}

class TFolder extends TAbstractFile {
  readonly children: TAbstractFile[] = [];

  isRoot(): boolean {
    return this.path === "/";
  }
}

const madeAt = Date.now() + job.clockShiftMs;
export const newNote = job.properties && new TFile([job.path, madeAt, madeAt, 0]);

let entries: Map<string, TAbstractFile> | undefined;

/** Fetched on first use, as most code never looks at the vault. It holds the new note too, as in the app. */
function tree(): Map<string, TAbstractFile> {
  if (entries) return entries;
  const { files, folders } = ask("files");
  const all = [
    ...["", folderOf(job.path), ...folders].map((path) => new TFolder(path)),
    ...files.map((row) => new TFile(row)),
    ...(newNote ? [newNote] : []),
  ];
  entries = new Map(all.map((entry) => [entry.path, entry]));
  for (const entry of entries.values())
    if (entry.path !== "/")
      (entries.get(folderOf(entry.path) || "/") as TFolder | undefined)?.children.push(entry);
  return entries;
}

export function entryAt(path: string): TAbstractFile | null {
  const wanted = normalizePath(path);
  const entry = wanted === newNote?.path ? newNote : tree().get(wanted);
  return entry?.path === wanted ? entry : null;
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
  if (newNote && [newNote.name, newNote.path].includes(link.replace(/(?:\.md)?$/, ".md"))) return newNote;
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

async function read(path: string): Promise<string> {
  if (/^\.\w/.test(path)) refuse(`The file ${path}`);
  return path === newNote?.path ? "" : ask("read", path);
}

function metadata(path: string): Metadata | null {
  const known = path === newNote?.path ? { frontmatter: job.properties } : ask("metadata", path);
  return known ? Object.setPrototypeOf(known, UNKNOWN_METADATA) : null;
}

const UNKNOWN_METADATA = {};
for (const key of ["sections", "listItems", "blocks", "frontmatterLinks", "frontmatterPosition"])
  Object.defineProperty(UNKNOWN_METADATA, key, { get: () => refuse(`A note's cached ${key}`) });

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
    getResourcePath: (file: TFile) => file.path,
    createFolder: skip("Making a folder"),
    adapter: only("app.vault.adapter", {
      basePath: VAULT_ROOT,
      getBasePath: () => VAULT_ROOT,
      getResourcePath: (path: string) => path,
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
  }),
  workspace: only("app.workspace", {
    getActiveFile: () => fileAt(newNote?.path ?? job.path),
    openLinkText: skip("Opening a note"),
  }),
  commands: only("app.commands", { executeCommandById: skip("An Obsidian command") }),
});

export class Notice {
  hide(): void {}
}

export const obsidian = only("obsidian", {
  get moment() {
    return loadMoment();
  },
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
