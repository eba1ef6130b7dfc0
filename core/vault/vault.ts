import picomatch from "picomatch";
import { MynoteError } from "../base/errors.ts";
import { MAX_ATTACHMENT_BYTES } from "../base/limits.ts";
import { isWithin } from "../base/paths.ts";
import { guardRegexOver } from "../base/regex.ts";
import { withDownloads } from "../store/disk/evicted.ts";
import { type Attachments, attachmentsOf } from "./attachments.ts";
import type { Embeddings } from "./embeddings.ts";
import { kindOf, missingFile, missingFolder } from "./files.ts";
import { find } from "./find.ts";
import type { Gate } from "./gate.ts";
import { habitsOf, notesDirOf, tagStyleOf } from "./habits.ts";
import { parseSetting } from "./settings.ts";
import type { FileFilter, Note, VaultFile, VaultOptions, VaultReader, VaultWriter } from "./types.ts";
import { writer } from "./writer.ts";

const INTERRUPTED =
  "An interrupted change could not be rolled back in full, so some notes or links may be half changed. " +
  "Ask the owner to run `mynote-mcp doctor`, which lists them and their earlier versions.";

/** A vault's files as one client may use them. Containment, the client's policy and secret masking are applied. */
export interface VaultFiles extends VaultReader, VaultWriter {
  readonly options: VaultOptions;
  /** The text of PDFs and other attachments. */
  readonly attachments: Attachments;
  /** Given when the owner has set up an embedding server. */
  readonly embeddings?: Embeddings;
}

/** The handle holds the gate in closures alone, so a tool cannot reach past it by accident. */
export function vaultOf(gate: Gate): VaultFiles {
  const { name, config } = gate.shared;
  const { hideSecrets, scan, attachmentsDir, daily } = config;
  const { readOnly, writePaths } = gate.policy;
  const hidesFiles = gate.policy.viewKey !== "";
  const options = {
    name,
    readOnly,
    writePaths,
    hideSecrets,
    hidesFiles,
    scan,
    get tagStyle() {
      return tagStyleOf(gate);
    },
    get notesDir() {
      return notesDirOf(gate);
    },
    get namesByTitle() {
      return habitsOf(gate).namesByTitle;
    },
    get filesByFolder() {
      return habitsOf(gate).filesByFolder;
    },
    attachmentsDir,
    daily,
  };
  return {
    options,
    attachments: attachmentsOf(gate),
    embeddings: gate.shared.embeddings,
    ...reader(gate),
    ...writer(gate),
  };
}

export function reader(gate: Gate): VaultReader {
  const folder = async (name: string | undefined): Promise<string> => {
    if (!name || name === "/" || name === ".") return "";
    const { path, kind } = gate.locate(name);
    if (kind === "folder") return path;
    throw missingFolder(name);
  };

  const list = async (filter: FileFilter = {}): Promise<VaultFile[]> => {
    const base = await folder(filter.folder);
    const files = (await gate.view())
      .files()
      .filter(({ path, excluded }) => (filter.withExcluded || !excluded) && isWithin(path, base));
    return filter.glob ? matchGlob(files, filter.glob, base) : files;
  };

  return {
    find: (name, options) => find(gate, name, options),
    async read(note) {
      const { path } = await find(gate, note);
      const file = kindOf(path) === "note" ? await gate.current(path) : undefined;
      if (file?.kind !== "note") throw missingFile(path);
      return gate.policy.shown(file);
    },
    async file(request) {
      const { path, kind } = gate.locate(request);
      return kind === "file" || kind === "placeholder"
        ? gate.policy.shown(await gate.current(path))
        : undefined;
    },
    async readBytes(request) {
      const { path, kind } = gate.locate(request);
      if (kind === "missing" || kind === "folder") throw missingFile(path);
      if (kindOf(path) !== "attachment") {
        throw new MynoteError("INVALID_PATH", `${path} is a text file of the vault. Read it as text.`, {
          path,
        });
      }
      return withDownloads(() => gate.catalogue.read(path, MAX_ATTACHMENT_BYTES).bytes);
    },
    setting: (name) => withDownloads(() => parseSetting(name, gate.store.readSetting(name))),
    pluginSettings: (id) =>
      withDownloads(() => parseSetting(`plugins/${id}/data.json`, gate.store.readPluginSettings(id))),
    list,
    notes: async (filter) => (await list(filter)).filter((file): file is Note => file.kind === "note"),
    folders: async () => (await gate.view()).folders(),
    folder,
    hides: (path) => gate.policy.hidesRequest(path),
    skipped: async () => (await gate.view()).problems().length || undefined,
    unreadable: async () => (await gate.view()).problems().map(([path, reason]) => ({ path, reason })),
    interrupted: () => (gate.store.unrestored().length > 0 ? INTERRUPTED : undefined),
    index: async (type, options) => gate.whileIndexing((await gate.view()).index(type, options?.wait)),
  };
}

const MAX_GLOB_LENGTH = 1000;

/** The items whose path below `folder` fits a caller's glob. Letter case is ignored, as in links. */
export async function matchGlob<Item extends { readonly path: string }>(
  items: readonly Item[],
  glob: string,
  folder: string,
): Promise<Item[]> {
  if (glob === "" || glob.length > MAX_GLOB_LENGTH) {
    throw new MynoteError("INVALID_ARGUMENT", `A glob must have 1 to ${MAX_GLOB_LENGTH} characters.`);
  }
  const regex = picomatch.makeRe(glob.normalize("NFC").replace(/^\.?\/(?=.)/, ""), { nocase: true });
  const paths = items.map(({ path }) => (folder ? path.slice(folder.length + 1) : path));
  const fits = await guardRegexOver(regex, paths, (path) => regex.test(path));
  return items.filter((_, index) => fits[index]);
}
