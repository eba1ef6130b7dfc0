import { existsSync, mkdirSync, readdirSync, readFileSync, realpathSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import type { Jiti } from "jiti";
import { messageOf, MynoteError } from "../base/errors.ts";
import { absolutePath } from "../config/folders.ts";

/** Loads the user's TypeScript and JavaScript, in which "mynote-mcp" is this running copy. */
export class ModuleLoader {
  readonly #cacheDir: string;
  readonly #api: object | undefined;
  #jiti: Promise<Jiti> | undefined;

  /** `api` stands in for "mynote-mcp", which is slow to load, where it is known to be enough. */
  constructor(cacheDir: string, api?: object) {
    this.#api = api;
    this.#cacheDir = join(cacheDir, "compiled");
  }

  /** A file's default export, from its text as it is now. */
  async load(file: string): Promise<unknown> {
    const jiti = await this.#compiler();
    try {
      // Always compiled, because Node would keep the first version of a module that it imported itself.
      const options = { filename: file, async: true, forceTranspile: true };
      const exports = (await jiti.evalModule(readFileSync(file, "utf8"), options)) as { default?: unknown };
      return exports.default;
    } catch (error) {
      const cause = messageOf(error).replace(/\s*\n\s*/g, " ");
      throw new MynoteError("INVALID_CONFIG", `${file} could not be loaded: ${cause}`);
    }
  }

  /** Makes Node read a JSON file, or a module that is loaded with `require`, afresh. */
  forget(file: string): void {
    delete createRequire(file).cache[realpathSync(file)];
  }

  /** The path of a plugin given as a file, a folder or an npm package, looked for from `base`. */
  async locate(plugin: string, base: string): Promise<string> {
    const path = absolutePath(plugin, base);
    if (existsSync(path)) return path;
    const jiti = await this.#compiler();
    // The second place finds a package that was installed globally, beside this one.
    for (const parentURL of [pathToFileURL(join(base, "_")).href, import.meta.url]) {
      const url = /^[@\w]/.test(plugin) ? jiti.esmResolve(plugin, { parentURL, try: true }) : undefined;
      if (url?.startsWith("file:")) return fileURLToPath(url);
    }
    throw new MynoteError(
      "INVALID_CONFIG",
      `The plugin "${plugin}" is no file, folder or package in ${base}.`,
    );
  }

  #compiler(): Promise<Jiti> {
    return (this.#jiti ??= this.#createCompiler());
  }

  async #createCompiler(): Promise<Jiti> {
    const [{ createJiti }, virtualModules] = await Promise.all([
      import("jiti"),
      this.#api ? { "mynote-mcp": this.#api } : ownModules(),
    ]);
    let fsCache: string | false = this.#cacheDir;
    try {
      mkdirSync(this.#cacheDir, { recursive: true, mode: 0o700 });
    } catch {
      fsCache = false;
    }
    return createJiti(join(dirname(this.#cacheDir), "_"), {
      fsCache,
      moduleCache: false,
      tryNative: false,
      virtualModules,
    });
  }
}

/** Schemas must come from this copy of zod to be understood, so it is offered under its own names too. */
async function ownModules(): Promise<Record<string, object>> {
  const [api, unstable] = await Promise.all([import("../api.ts"), import("../unstable.ts")]);
  const zod = { ...api.z, z: api.z, default: api.z };
  return { "mynote-mcp": api, "mynote-mcp/unstable": unstable, zod, "zod/v4": zod };
}

const SCRIPT = /^[^._].*(?<!\.d|\.test)\.[cm]?[jt]s$/;

/** The names of the tool files in a folder. Helpers start with `_`. */
export function toolFilesIn(folder: string): string[] {
  return existsSync(folder)
    ? readdirSync(folder)
        .filter((name) => SCRIPT.test(name))
        .sort()
    : [];
}
