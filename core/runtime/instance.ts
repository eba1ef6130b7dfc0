import { existsSync } from "node:fs";
import { join, relative } from "node:path";
import { z } from "zod";
import { withinGrace } from "../base/deadline.ts";
import { MynoteError } from "../base/errors.ts";
import type { Logger } from "../base/log.ts";
import { hiddenPathsOf } from "../config/clients.ts";
import { isInFolder } from "../config/folders.ts";
import { hiding } from "../config/path-entries.ts";
import type { Config } from "../config/schema.ts";
import { realPath } from "../store/disk/drive.ts";
import { OpenVault } from "../vault/open.ts";
import { Parameters } from "./arguments.ts";
import { Drafts, ShownLog } from "./memory.ts";
import { type Builtins, Plugins } from "./plugins.ts";
import type { Tool } from "./tool.ts";

/** All the state of one running copy of the product. */
export class Instance {
  readonly config: Config;
  readonly log: Logger;
  readonly plugins: Plugins;
  readonly drafts = new Drafts();
  readonly shown = new ShownLog();
  readonly #vaults = new Map<string, OpenVault>();
  readonly #parameters = new WeakMap<Tool, Parameters>();
  readonly #toolListeners = new Set<() => void>();
  readonly #calls = new Map<Promise<unknown>, () => void>();
  /** The folders, as vault paths, that plugins load from. A file saved there would be run. */
  pluginFolders: readonly string[] = [];
  #closing: Promise<void> | undefined;

  constructor(config: Config, builtins: Builtins, log: Logger) {
    this.config = config;
    this.log = log;
    this.plugins = new Plugins(builtins, config, log);
    for (const name of Object.keys(config.vaults)) {
      this.#vaults.set(name, new OpenVault(name, config, (message) => log.warn(message)));
    }
  }

  /** Throws for the first broken plugin. */
  async load(): Promise<void> {
    await this.plugins.load();
    const shareExtractors = (): void => {
      for (const { extracts } of this.#vaults.values()) extracts.usePlugins(this.plugins.extractors);
    };
    shareExtractors();
    this.onToolsChanged(shareExtractors);
    const folders = this.plugins.folders.map((folder) => (existsSync(folder) ? realPath(folder) : folder));
    this.pluginFolders = Object.values(this.config.vaults).flatMap((root) =>
      folders.filter((folder) => isInFolder(folder, root)).map((folder) => relative(root, folder)),
    );
  }

  get isClosing(): boolean {
    return this.#closing !== undefined;
  }

  /** The entries of `hiddenPaths`, of any client, that match nothing in any vault. */
  async idleHiddenPaths(): Promise<string[]> {
    const entries = hiddenPathsOf(this.config);
    if (entries.length === 0) return [];
    const vaults = [...this.#vaults.values()];
    await Promise.all(vaults.map(({ scanner }) => scanner.ready()));
    const paths = vaults.flatMap(({ catalogue }) => [...catalogue.folders, ...catalogue.files.keys()]);
    // A link is in no catalogue, and a dot-folder is closed anyway.
    const exists = (entry: string): boolean =>
      vaults.some(({ store }) => existsSync(join(store.root, entry)));
    return entries.filter(
      (entry) =>
        !exists(entry) && this.renamedHiddenPaths(entry).length === 0 && !paths.some(hiding([entry])),
    );
  }

  /** Where the places that an entry of `hiddenPaths` named are now, among the files read so far. */
  renamedHiddenPaths(entry: string): string[] {
    return [...this.#vaults.values()].flatMap(({ hidden }) => hidden.renamed(entry));
  }

  /** Reloads plugins whenever their files change. */
  watchPlugins(): void {
    this.plugins.watch(() => this.#toolListeners.forEach((listener) => listener()));
  }

  /** Returns a way to stop listening. */
  onToolsChanged(listener: () => void): () => void {
    this.#toolListeners.add(listener);
    return () => this.#toolListeners.delete(listener);
  }

  /** Waits a while for calls in flight, cancels the rest, then lets go of every handle. */
  close(): Promise<void> {
    return (this.#closing ??= this.#close());
  }

  vault(name: string = this.config.defaultVault): OpenVault {
    const vault = this.#vaults.get(name);
    if (vault) return vault;
    throw new MynoteError(
      "INVALID_ARGUMENT",
      `Unknown vault "${name}". There are: ${[...this.#vaults.keys()].join(", ")}.`,
    );
  }

  parametersOf(tool: Tool): Parameters {
    let parameters = this.#parameters.get(tool);
    if (!parameters) {
      const added: Record<string, z.ZodType> = {};
      if (tool.draft)
        added.draft = z.string().optional().describe(`A failed call's draft id, for ${tool.draft}`);
      if (this.#vaults.size > 1 && !("vault" in tool.input)) {
        added.vault = z
          .enum([...this.#vaults.keys()])
          .optional()
          .describe(`Default: ${this.config.defaultVault}`);
      }
      const onlyVault = this.#vaults.size === 1 ? this.config.defaultVault : undefined;
      this.#parameters.set(tool, (parameters = new Parameters(tool, added, onlyVault)));
    }
    return parameters;
  }

  /** Runs a call, and counts it as in flight so that closing waits for it. */
  async run(start: () => Promise<unknown>, cancel: () => void): Promise<unknown> {
    if (this.#closing) throw new MynoteError("CANCELLED", "The server is shutting down.");
    const result = start();
    this.#calls.set(result, cancel);
    try {
      return await result;
    } finally {
      this.#calls.delete(result);
    }
  }

  async #close(): Promise<void> {
    this.plugins.close();
    const settled = Promise.allSettled(this.#calls.keys());
    if (!(await withinGrace(settled))) for (const cancel of this.#calls.values()) cancel();
    await settled;
    await Promise.all([...this.#vaults.values()].map((vault) => vault.close()));
  }
}
