import { existsSync, type FSWatcher, readdirSync, readFileSync, statSync, watch } from "node:fs";
import { dirname, join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import pLimit from "p-limit";
import { messageOf, MynoteError } from "../base/errors.ts";
import { contentHash } from "../base/hash.ts";
import type { Logger } from "../base/log.ts";
import { nearestExisting } from "../config/folders.ts";
import { type Config, DEFAULT_TOOLSETS } from "../config/schema.ts";
import type { Extractor } from "../media/extractors.ts";
import { packageRoot } from "../package.ts";
import { ModuleLoader, toolFilesIn } from "./modules.ts";
import { extractorsOf, type Plugin, pluginIn, register, type Registered } from "./registry.ts";
import type { Tool } from "./tool.ts";

/** The tools in the bundle, by file name, each with the hash of the source that it was built from. */
export type Builtins = Readonly<Record<string, { readonly hash: string; readonly tool: Tool }>>;

/** The time and size of a tool file, and of the `_` helpers beside it, by path. */
type Stamp = Readonly<Record<string, string>>;

interface Loaded extends Plugin {
  readonly stamp: Stamp;
}

const PACKAGE_TOOLS = join(packageRoot, "tools");
const LOAD_TIMEOUT_MS = 30_000;

/** The tools of one instance: the built-ins, and whatever the tool folders and `plugins` hold. */
export class Plugins {
  tools = new Map<string, Registered>();
  extractors: readonly Extractor[] = [];

  readonly #builtins: Builtins;
  readonly #config: Config;
  readonly #log: Logger;
  readonly #loader: ModuleLoader;
  readonly #given: Plugin[] = [];
  readonly #folders: string[];
  readonly #files: string[] = [];
  #loaded = new Map<string, Loaded>();
  #stopWatching: (() => void) | undefined;

  constructor(builtins: Builtins, config: Config, log: Logger) {
    this.#builtins = builtins;
    this.#config = config;
    this.#log = log;
    this.#loader = new ModuleLoader(config.cacheDir);
    this.#folders = [PACKAGE_TOOLS, ...config.toolFolders];
  }

  /** Throws for the first broken plugin. */
  async load(): Promise<void> {
    for (const [index, plugin] of this.#config.plugins.entries()) {
      if (typeof plugin !== "string") {
        this.#given.push(pluginIn(plugin, `plugins[${index}]`));
        continue;
      }
      const path = await this.#loader.locate(plugin, process.cwd());
      (statSync(path).isDirectory() ? this.#folders : this.#files).push(path);
    }
    for (const file of this.#sources()) this.#loaded.set(file, await this.#loadFile(file));
    [this.tools, this.extractors] = this.#register(this.#loaded);
    this.#checkToolsets();
  }

  /** Every folder that a tool file may load from. */
  get folders(): string[] {
    return [...new Set([...this.#folders, ...this.#files.map(dirname)])];
  }

  watch(onChange: () => void): void {
    this.#stopWatching ??= watchFolders(this.folders, this.#log, async () => {
      if (await this.#reload()) onChange();
    });
  }

  close(): void {
    this.#stopWatching?.();
  }

  /** Each file on its own, so that a broken one keeps its last good version and holds up no other. */
  async #reload(): Promise<boolean> {
    const sources = this.#sources();
    const before = this.#loaded;
    let loaded = new Map([...before].filter(([file]) => sources.includes(file)));
    for (const file of sources) {
      try {
        const known = loaded.get(file)?.stamp;
        if (isDeepStrictEqual(known, stampOf(file))) continue;
        if (known) this.#forgetHelpers(file, known);
        const candidate = new Map(loaded).set(file, await this.#loadFile(file));
        this.#register(candidate);
        loaded = candidate;
        this.#log.info(`Loaded ${file}`);
      } catch (error) {
        this.#log.error(`${messageOf(error)}${loaded.has(file) ? " Its last good version stays." : ""}`);
      }
    }
    this.#loaded = loaded;
    [this.tools, this.extractors] = this.#register(loaded);
    return loaded.size !== before.size || [...loaded].some(([file, entry]) => before.get(file) !== entry);
  }

  #forgetHelpers(file: string, known: Stamp): void {
    for (const [path, stamp] of Object.entries(stampOf(file))) {
      if (path === file || known[path] === undefined || known[path] === stamp) continue;
      this.#loader.forget(path);
      if (/\.[cm]?js$/.test(path)) {
        this.#log.warn(
          `Node may keep the first version of ${path} until a restart. A .ts helper always reloads.`,
        );
      }
    }
  }

  /** Every tool file, except the package's own that the bundle already holds as they are. */
  #sources(): string[] {
    const inFolders = this.#folders.flatMap((folder) =>
      toolFilesIn(folder)
        .filter((name) => {
          const built = folder === PACKAGE_TOOLS ? this.#builtins[name] : undefined;
          return !built || built.hash !== contentHash(readFileSync(join(folder, name)));
        })
        .map((name) => join(folder, name)),
    );
    return [...new Set([...inFolders, ...this.#files.filter(existsSync)])];
  }

  async #loadFile(file: string): Promise<Loaded> {
    const stamp = stampOf(file);
    let timer: NodeJS.Timeout | undefined;
    const stuck = new Promise((_, reject) => {
      const error = new MynoteError(
        "INVALID_CONFIG",
        `${file} did not finish loading in ${LOAD_TIMEOUT_MS / 1000} s.`,
      );
      timer = setTimeout(reject, LOAD_TIMEOUT_MS, error);
    });
    const exported = await Promise.race([this.#loader.load(file), stuck]).finally(() => clearTimeout(timer));
    return { stamp, ...pluginIn(exported, file) };
  }

  #register(loaded: ReadonlyMap<string, Loaded>): [Map<string, Registered>, Extractor[]] {
    const builtIns = Object.entries(this.#builtins).flatMap(([name, { tool }]) => {
      const edited = loaded.get(join(PACKAGE_TOOLS, name))?.tools;
      const tools = edited?.map((entry) => entry.tool) ?? [tool];
      return tools.map((each) => ({ tool: each, source: `the built-in tools/${name}`, isBuiltIn: true }));
    });
    const builtFiles = new Set(Object.keys(this.#builtins).map((name) => join(PACKAGE_TOOLS, name)));
    const others = [...this.#given, ...[...loaded.values()].filter(({ source }) => !builtFiles.has(source))];
    return [
      register(
        builtIns,
        others.flatMap(({ tools }) => tools),
      ),
      extractorsOf(others),
    ];
  }

  #checkToolsets(): void {
    const known = new Set([
      ...DEFAULT_TOOLSETS,
      ...[...this.tools.values()].flatMap(({ tool }) => tool.toolset ?? []),
    ]);
    for (const { toolsets } of [this.#config, ...Object.values(this.#config.clients)]) {
      const unknown = Array.isArray(toolsets) ? toolsets.find((name) => !known.has(name)) : undefined;
      if (unknown === undefined) continue;
      throw new MynoteError(
        "INVALID_CONFIG",
        `Unknown toolset "${unknown}". There are: ${[...known].join(", ")}.`,
      );
    }
  }
}

function stampOf(file: string): Stamp {
  const folder = dirname(file);
  const helpers = readdirSync(folder).filter((name) => name.startsWith("_"));
  return Object.fromEntries(
    [file, ...helpers.map((name) => join(folder, name))].map((path) => {
      const stats = statSync(path, { throwIfNoEntry: false });
      return [path, `${stats?.mtimeMs}:${stats?.size}`];
    }),
  );
}

const SETTLE_MS = 100;

/**
 * Calls `reload`, one call at a time, once changes in some folders have settled. Folders rather than files,
 * as editors save by renaming; for a folder yet to be made, its nearest parent. Returns a way to stop.
 */
function watchFolders(folders: readonly string[], log: Logger, reload: () => Promise<void>): () => void {
  let watchers: FSWatcher[] = [];
  let timer: NodeJS.Timeout | undefined;
  const inTurn = pLimit(1);
  let isStopped = false;

  function schedule(): void {
    clearTimeout(timer);
    timer = setTimeout(() => {
      inTurn(settle).catch((error: unknown) => log.error(messageOf(error)));
    }, SETTLE_MS).unref();
  }

  async function settle(): Promise<void> {
    if (isStopped) return;
    for (const watcher of watchers) watcher.close();
    watchers = folders.flatMap(watchFolder);
    await reload();
  }

  function watchFolder(target: string): FSWatcher[] {
    const folder = nearestExisting(target);
    try {
      const watcher = watch(folder, { persistent: false }, (_, name) => {
        if (folder === target || target.startsWith(join(folder, name ?? ""))) schedule();
      });
      return [watcher.on("error", schedule)];
    } catch (error) {
      log.warn(`Plugins in ${target} will not reload: ${messageOf(error)}`);
      return [];
    }
  }

  watchers = folders.flatMap(watchFolder);
  return () => {
    isStopped = true;
    clearTimeout(timer);
    for (const watcher of watchers) watcher.close();
  };
}
