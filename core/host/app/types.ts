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
