import { join } from "node:path";
import { hiddenPathsOf } from "../config/clients.ts";
import type { Config } from "../config/schema.ts";
import { HiddenRecords } from "../store/disk/hidden-records.ts";
import { PendingFiles } from "../store/pending.ts";
import { Store } from "../store/store.ts";
import { Catalogue } from "./catalogue.ts";
import { Embeddings } from "./embeddings.ts";
import { Extracts } from "./extracts.ts";
import { FileCache } from "./file-cache.ts";
import { HiddenPlaces } from "./hidden-places.ts";
import { Scanner } from "./scanner.ts";
import type { Visibility, View } from "./view.ts";
import { Views } from "./views.ts";

/** What all the clients of one vault share. Making it looks at the hidden places, and at no other file. */
export class OpenVault {
  readonly name: string;
  readonly config: Config;
  readonly store: Store;
  readonly pending: PendingFiles;
  readonly catalogue: Catalogue;
  readonly scanner: Scanner;
  readonly hidden: HiddenPlaces;
  readonly extracts: Extracts;
  readonly embeddings: Embeddings | undefined;
  readonly #views: Views;
  readonly warn: (message: string) => void;

  constructor(name: string, config: Config, warn: (message: string) => void) {
    this.name = name;
    this.config = config;
    this.warn = warn;
    this.store = new Store({
      root: config.vaults[name]!,
      stateDir: config.stateDir,
      warn,
      hideSecrets: config.hideSecrets,
    });
    const { root } = this.store;
    this.pending = new PendingFiles(config.stateDir, root, warn);
    this.catalogue = new Catalogue(this.store, config.hideSecrets);
    this.scanner = new Scanner(this.store, this.catalogue, warn);
    this.extracts = new Extracts(config, root, this.catalogue);
    this.embeddings =
      config.embeddings &&
      new Embeddings(
        config.embeddings,
        new FileCache(join(config.cacheDir, "embeddings"), root, this.catalogue, "note"),
      );
    this.#views = new Views(this.catalogue, warn);
    this.hidden = new HiddenPlaces(
      new HiddenRecords(root, config.stateDir),
      this.store,
      this.catalogue,
      () => this.#views.dropPartialIndexes(),
      warn,
    );
    // Each is recorded now, as it may be renamed before its client first calls.
    this.hidden.hiding(hiddenPathsOf(config));
  }

  view(visibility: Visibility): View {
    this.hidden.assertNoneMissing(visibility.hiddenPaths ?? []);
    void this.extracts.prune();
    void this.embeddings?.prune();
    return this.#views.of(visibility);
  }

  async close(): Promise<void> {
    this.scanner.close();
    this.hidden.reviewTouched();
    this.#views.close();
    this.embeddings?.close();
    await this.extracts.close();
    await this.store.close();
  }
}
