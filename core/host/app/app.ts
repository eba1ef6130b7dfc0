import { hasCode, MynoteError } from "../../base/errors.ts";
import type { VaultFile } from "../../vault/types.ts";
import type { VaultFiles } from "../../vault/vault.ts";

export interface AppOptions {
  /** The name that Obsidian knows the vault by, which is its folder's. */
  readonly vaultName: string;
  /** The vault's real path, to tell it from another of the same name. */
  readonly vaultPath: string;
  /** With a key the Local REST API is used; without, the `obsidian` command. */
  readonly apiKey?: string;
  readonly apiUrl?: string;
}

export interface AppCommand {
  readonly id: string;
  /** Only the Local REST API gives names. */
  readonly name?: string;
}

export interface FileOnDisk {
  readonly path: string;
  readonly size: number;
  readonly mtimeMs: number;
}

interface ActiveFile {
  readonly path: string;
  /** Whether the app means this very file, and not its namesake in another vault. */
  readonly is: (file: FileOnDisk) => boolean;
}

/** One way of reaching the app. */
export interface AppDriver {
  open(file: FileOnDisk, newTab: boolean, signal: AbortSignal): Promise<void>;
  active(signal: AbortSignal): Promise<ActiveFile | undefined>;
  commands(signal: AbortSignal): Promise<AppCommand[]>;
}

/** The running Obsidian app. It never gives out its key, or the name of a file that the caller cannot see. */
export interface ObsidianApp {
  /** The obsidian:// link to a file, or to the vault. It needs no running app. */
  uri(path?: string): string;
  open(file: VaultFile, options: { newTab?: boolean; signal: AbortSignal }): Promise<void>;
  /** The file in the app's active pane, as `vault` has it. */
  activeFile(vault: VaultFiles, signal: AbortSignal): Promise<VaultFile>;
  commands(signal: AbortSignal): Promise<AppCommand[]>;
}

export function createApp({ vaultName, vaultPath, apiKey, apiUrl }: AppOptions): ObsidianApp {
  const uri = (path?: string): string =>
    `obsidian://open?vault=${encode(vaultName)}${path === undefined ? "" : `&file=${encode(path)}`}`;

  /** A failure carries the link, which the user can still follow by hand. */
  async function drive<T>(link: string, work: (driver: AppDriver) => Promise<T>): Promise<T> {
    try {
      if (apiKey === undefined) return await work((await import("./cli.ts")).cliDriver(vaultName, vaultPath));
      return await work((await import("./rest.ts")).restDriver(apiKey, apiUrl));
    } catch (error) {
      if (!(error instanceof MynoteError)) throw error;
      throw new MynoteError(error.code, error.message, { ...error.details, uri: link });
    }
  }

  return {
    uri,
    open: (file, { newTab = false, signal }) =>
      drive(uri(file.path), (app) => app.open(file, newTab, signal)),
    activeFile: (vault, signal) => drive(uri(), (app) => activeFile(app, vault, signal)),
    commands: (signal) => drive(uri(), (app) => app.commands(signal)),
  };
}

/** A bare bracket would end the link when it is put in Markdown. */
function encode(text: string): string {
  return encodeURIComponent(text).replaceAll("(", "%28").replaceAll(")", "%29");
}

async function activeFile(app: AppDriver, vault: VaultFiles, signal: AbortSignal): Promise<VaultFile> {
  // The user may be typing, so the file can be saved between the app's answer and the look at the disk.
  for (let attempt = 0; attempt < 2; attempt++) {
    const active = await app.active(signal);
    if (!active) break;
    const file = await vault.file(active.path.normalize("NFC")).catch((error: unknown) => {
      // These errors would name the file.
      if (hasCode(error, "INVALID_PATH", "FORBIDDEN", "FILE_NOT_FOUND")) return undefined;
      throw error;
    });
    if (file && active.is(file)) return file;
  }
  // One answer for every cause, so that a hidden note cannot be told from none.
  throw new MynoteError(
    "NO_ACTIVE_NOTE",
    "Obsidian has no active file that this client can see in this vault. Ask the user which note they mean.",
  );
}
