import { z } from "zod";
import type { Config } from "../config/schema.ts";
import { messageOf, MynoteError } from "../errors.ts";
import { prepareSearch } from "../search/search-index.ts";
import { OpenVault } from "../vault/open.ts";
import { Parameters } from "./arguments.ts";
import { Drafts } from "./drafts.ts";
import { type Builtins, Plugins } from "./plugins.ts";
import { ClientSession } from "./session.ts";
import type { Logger, Tool } from "./tool.ts";
import type { Caller, Runtime, Session } from "./types.ts";

/** All the state of one running copy of the product. */
export class Instance implements Runtime {
  readonly config: Config;
  readonly log: Logger;
  readonly plugins: Plugins;
  readonly drafts = new Drafts();
  readonly #vaults = new Map<string, OpenVault>();
  readonly #parameters = new WeakMap<Tool, Parameters>();
  readonly #toolListeners = new Set<() => void>();
  readonly #calls = new Set<Promise<unknown>>();
  #closing: Promise<void> | undefined;

  constructor(config: Config, builtins: Builtins, log: Logger) {
    this.config = config;
    this.log = log;
    this.plugins = new Plugins(builtins, config, log);
    for (const name of Object.keys(config.vaults)) {
      this.#vaults.set(name, new OpenVault(name, config, (message) => log.warn(message)));
    }
  }

  connect(caller: Caller): Session {
    return new ClientSession(this, caller);
  }

  warm(session: Session = this.connect({ local: true })): void {
    for (const name of this.#vaults.keys()) {
      prepareSearch(session.vault(name)).catch((error: unknown) => {
        if (!this.#closing) this.log.warn(messageOf(error));
      });
    }
  }

  watchPlugins(): void {
    this.plugins.watch(() => this.#toolListeners.forEach((listener) => listener()));
  }

  onToolsChanged(listener: () => void): () => void {
    this.#toolListeners.add(listener);
    return () => this.#toolListeners.delete(listener);
  }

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
      this.#parameters.set(tool, (parameters = new Parameters(tool, added)));
    }
    return parameters;
  }

  /** Counts a call as in flight, so that closing waits for it. */
  async track<Result>(start: () => Promise<Result>): Promise<Result> {
    if (this.#closing) throw new MynoteError("CANCELLED", "The server is shutting down.");
    const call = start();
    this.#calls.add(call);
    try {
      return await call;
    } finally {
      this.#calls.delete(call);
    }
  }

  async #close(): Promise<void> {
    this.plugins.close();
    await Promise.allSettled(this.#calls);
    await Promise.all([...this.#vaults.values()].map((vault) => vault.close()));
  }
}
