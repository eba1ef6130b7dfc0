import { existsSync, type FSWatcher, readdirSync, readFileSync, statSync, watch } from "node:fs";
import { dirname, join } from "node:path";
import { type Config, DEFAULT_TOOLSETS } from "../config/schema.ts";
import { messageOf, MynoteError } from "../errors.ts";
import { contentHash } from "../hash.ts";
import { packageRoot } from "../package.ts";
import { ModuleLoader } from "./modules.ts";
import { register, type Registered, toolsIn } from "./registry.ts";
import { toolFilesIn } from "./tool-files.ts";
import type { Logger, Tool } from "./tool.ts";

/** The tools in the bundle, by file name, each with the hash of the source that it was built from. */
export type Builtins = Readonly<Record<string, { readonly hash: string; readonly tool: Tool }>>;

interface Loaded {
  readonly stamp: string;
  readonly tools: readonly Registered[];
}

const PACKAGE_TOOLS = join(packageRoot, "tools");
const SETTLE_MS = 100;
const LOAD_TIMEOUT_MS = 30_000;

/** The tools of one instance: the built-ins, and whatever the tool folders and `plugins` hold. */
export class Plugins {
  tools = new Map<string, Registered>();

  readonly #builtins: Builtins;
  readonly #config: Config;
  readonly #log: Logger;
  readonly #loader: ModuleLoader;
  #given: Registered[] = [];
  readonly #folders: string[];
  readonly #files: string[] = [];
  #loaded = new Map<string, Loaded>();
  #watchers: FSWatcher[] = [];
  #timer: NodeJS.Timeout | undefined;
  #reloading: Promise<void> = Promise.resolve();
  #isClosed = false;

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
        this.#given.push(...toolsIn(plugin, `plugins[${index}]`));
        continue;
      }
      const path = await this.#loader.locate(plugin, process.cwd());
      (statSync(path).isDirectory() ? this.#folders : this.#files).push(path);
    }
    for (const file of this.#sources()) this.#loaded.set(file, await this.#loadFile(file));
    this.tools = this.#register(this.#loaded);
    this.#checkToolsets();
  }

  watch(onChange: () => void): void {
    const schedule = (): void => {
      clearTimeout(this.#timer);
      this.#timer = setTimeout(() => {
        this.#reloading = this.#reloading
          .then(reload)
          .catch((error: unknown) => this.#log.error(messageOf(error)));
      }, SETTLE_MS).unref();
    };
    const reload = async (): Promise<void> => {
      if (this.#isClosed) return;
      this.#watchFolders(schedule);
      if (await this.#reload()) onChange();
    };
    this.#watchFolders(schedule);
  }

  close(): void {
    this.#isClosed = true;
    clearTimeout(this.#timer);
    for (const watcher of this.#watchers) watcher.close();
  }

  /** Folders rather than files, as editors save by renaming; for a folder yet to be made, its nearest parent. */
  #watchFolders(onEvent: () => void): void {
    for (const watcher of this.#watchers) watcher.close();
    const wanted = [...this.#folders, ...this.#files.map(dirname)];
    this.#watchers = [...new Set(wanted)].flatMap((target) => {
      let folder = target;
      while (!existsSync(folder) && dirname(folder) !== folder) folder = dirname(folder);
      const matters = (name: string | null): boolean =>
        folder === target || target.startsWith(join(folder, name ?? ""));
      try {
        const watcher = watch(folder, { persistent: false }, (_, name) => {
          if (matters(name)) onEvent();
        });
        return watcher.on("error", onEvent);
      } catch (error) {
        this.#log.warn(`Plugins in ${target} will not reload: ${messageOf(error)}`);
        return [];
      }
    });
  }

  /** Each file on its own, so that a broken one keeps its last good version and holds up no other. */
  async #reload(): Promise<boolean> {
    const sources = this.#sources();
    const before = this.#loaded;
    let loaded = new Map([...before].filter(([file]) => sources.includes(file)));
    for (const file of sources) {
      try {
        if (loaded.get(file)?.stamp === stampOf(file)) continue;
        const candidate = new Map(loaded).set(file, await this.#loadFile(file));
        this.#register(candidate);
        loaded = candidate;
        this.#log.info(`Loaded ${file}`);
      } catch (error) {
        this.#log.error(`${messageOf(error)}${loaded.has(file) ? " Its last good version stays." : ""}`);
      }
    }
    this.#loaded = loaded;
    this.tools = this.#register(loaded);
    return loaded.size !== before.size || [...loaded].some(([file, entry]) => before.get(file) !== entry);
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
    return { stamp, tools: toolsIn(exported, file) };
  }

  #register(loaded: ReadonlyMap<string, Loaded>): Map<string, Registered> {
    const builtIns = Object.entries(this.#builtins).flatMap(([name, { tool }]) => {
      const edited = loaded.get(join(PACKAGE_TOOLS, name))?.tools;
      const tools = edited?.map((entry) => entry.tool) ?? [tool];
      return tools.map((each) => ({ tool: each, source: `the built-in tools/${name}`, isBuiltIn: true }));
    });
    const builtFiles = new Set(Object.keys(this.#builtins).map((name) => join(PACKAGE_TOOLS, name)));
    const others = [...loaded].flatMap(([file, { tools }]) => (builtFiles.has(file) ? [] : tools));
    return register(builtIns, [...this.#given, ...others]);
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

/** Changes when a tool file does, or one of the `_` helpers beside it. */
function stampOf(file: string): string {
  const folder = dirname(file);
  const helpers = readdirSync(folder).filter((name) => name.startsWith("_"));
  const stats = [file, ...helpers.map((name) => join(folder, name))].map((path) => statSync(path));
  return stats.map(({ mtimeMs, size }) => `${mtimeMs}:${size}`).join();
}
