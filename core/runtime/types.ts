import type { Config, Policy } from "../config/schema.ts";
import type { Vault } from "./handle.ts";
import type { Effect, Logger } from "./tool.ts";

/** One entry of `tools/list`. */
export interface ToolListing {
  readonly name: string;
  readonly description: string;
  readonly inputSchema: { type: "object"; [key: string]: unknown };
  readonly annotations: Record<string, boolean>;
}

export type Content = { type: "text"; text: string } | { type: "image"; data: string; mimeType: string };

/** The result of `tools/call`. */
export interface ToolReply {
  content: Content[];
  isError?: true;
}

export interface CallOptions {
  readonly signal?: AbortSignal;
  readonly onProgress?: (done: number, total?: number, message?: string) => void;
}

export interface Caller {
  /** A name under `clients` in the config. */
  readonly client?: string;
  /** Narrows the policy further. */
  readonly policy?: Policy;
  /** On this machine, and did not come with a token. */
  readonly local: boolean;
  /** Has neither a connection nor an MCP session, so there is no "latest" change or draft. */
  readonly stateless?: boolean;
}

/** One client's use of the product. Cheap to make, and holds nothing that needs closing. */
export interface Session {
  listTools(): ToolListing[];
  /** Much cheaper than `listTools`. */
  toolNames(effect?: Effect): string[];
  /** Reports a tool's failure in the reply. Throws only UNKNOWN_TOOL. */
  callTool(name: string, args: unknown, options?: CallOptions): Promise<ToolReply>;
  /** The tool's own value, uncut. Throws a MynoteError. */
  call(name: string, args: unknown, options?: CallOptions): Promise<unknown>;
  /** A handle under this client's policy; the default vault for no name. */
  vault(name?: string): Vault;
  /** Reports changes to the files of the default vault that this client can see. Returns a way to stop. */
  onFilesChanged(listener: (paths: string[], listChanged: boolean) => void): () => void;
}

/** One instance of the product: its vaults and its tools. */
export interface Runtime {
  readonly config: Config;
  readonly log: Logger;
  connect(caller: Caller): Session;
  /** Starts reading and indexing the vaults, as a session sees them. Without it, the first call that needs to does. */
  warm(session?: Session): void;
  /** The entries of `hiddenPaths`, of any client, that match nothing in any vault. */
  idleHiddenPaths(): Promise<string[]>;
  /** Where the places that an entry of `hiddenPaths` named are now, among the files read so far. */
  renamedHiddenPaths(entry: string): string[];
  /** Reloads plugins whenever their files change. */
  watchPlugins(): void;
  /** Returns a way to stop listening. */
  onToolsChanged(listener: () => void): () => void;
  /** Waits a while for calls in flight, cancels the rest, then lets go of every handle. */
  close(): Promise<void>;
}
