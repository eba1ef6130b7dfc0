import { basename } from "node:path";
import type { Config } from "../config/schema.ts";
import { createApp, type ObsidianApp } from "../host/app/app.ts";
import { openStore } from "../store/store.ts";
import type { Store } from "../store/types.ts";
import { Catalogue } from "./catalogue.ts";
import type { PathPolicy } from "./policy.ts";
import { Scanner } from "./scanner.ts";
import { View } from "./view.ts";

/** What all the clients of one vault share. Making it touches no file. */
export class OpenVault {
  readonly name: string;
  readonly config: Config;
  readonly store: Store;
  readonly catalogue: Catalogue;
  readonly scanner: Scanner;
  readonly app: ObsidianApp;
  readonly #views = new Map<string, View>();
  readonly #warn: (message: string) => void;

  constructor(name: string, config: Config, warn: (message: string) => void) {
    this.name = name;
    this.config = config;
    this.#warn = warn;
    this.store = openStore({ root: config.vaults[name]!, stateDir: config.stateDir, warn });
    const { root } = this.store;
    this.app = createApp({ vaultName: basename(root), vaultPath: root, ...config.obsidian });
    this.catalogue = new Catalogue(this.store, config.hideSecrets);
    this.scanner = new Scanner(this.store, this.catalogue, warn);
  }

  view({ viewKey, isHidden }: Pick<PathPolicy, "viewKey" | "isHidden">): View {
    let view = this.#views.get(viewKey);
    if (!view) this.#views.set(viewKey, (view = new View(this.catalogue, isHidden, this.#warn)));
    return view;
  }

  async close(): Promise<void> {
    this.scanner.close();
    for (const view of this.#views.values()) view.close();
    await this.store.close();
  }
}
